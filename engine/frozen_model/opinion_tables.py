"""A frozen model and its opinions, in words, figures and JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.frozen_model.opinion import Opinion, at_prevalence
from sonocadx.engine.frozen_model.score_image import Scored
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone
from sonocadx.engine.render.probability import chance, stated
from sonocadx.engine.render.table import TextTable, percent
from sonocadx.engine.study.frozen import FrozenModel
from sonocadx.imaging.features.sets import FEATURES

MISMATCH = "The model was trained on simulated lesions, so it says nothing about a real one."
INTERVAL_MEANING = (
    "Each member is the same classifier, trained on another sample of the lesions. The interval holds "
    "95 % of them: it shows how far retraining would move this probability. "
    "Another click or view moves it further."
)
_BINS = 25


def span(opinion: Opinion) -> str:
    return f"{chance(opinion.low)} to {chance(opinion.high)}"


def sides(opinion: Opinion) -> tuple[int, int]:
    """How many members are at or above the threshold, and how many below."""
    above = round(opinion.above * len(opinion.members))
    return above, len(opinion.members) - above


def sides_sentence(model: FrozenModel, opinion: Opinion) -> str:
    above, below = sides(opinion)
    return (
        f"Of {len(opinion.members):,} members, {above:,} ({percent(opinion.above)}) are at or above the "
        f"threshold and {below:,} below. The threshold, {chance(opinion.threshold)}, was set for "
        f"{stated(model.recipe.sensitivity)} sensitivity."
    )


def seen_sentence(opinion: Opinion) -> str:
    if not opinion.seen:
        return ""
    return f"In the training set as {some(opinion.seen)}: scored only by the members that did not see it."


def _in_words(feature: str) -> str:
    return FEATURES[feature].title.lower() if feature in FEATURES else feature


def warnings(model: FrozenModel, scored: Scored) -> list[str]:
    outside = [
        f"{_in_words(one.feature)} {one.value:.4g} (trained on {one.low:.4g} to {one.high:.4g})"
        for one in scored.opinion.outside
    ]
    return [
        *[MISMATCH] * (model.simulated and not scored.simulated),
        *[f"Outside the training range, so the model extrapolates: {some(outside, 3)}."] * bool(outside),
        *scored.cautions,
    ]


def members_chart(opinion: Opinion) -> Chart:
    members, threshold = 100 * opinion.members, 100 * opinion.threshold
    edges = np.linspace(0, 100, _BINS + 1)
    below, above = (
        np.histogram(part, edges)[0] for part in (members[members < threshold], members[members >= threshold])
    )
    middles, width = (edges[1:] + edges[:-1]) / 2, 100 / _BINS
    series = [
        Series(Kind.SPAN, [100 * opinion.low, 100 * opinion.high], tone=Tone.MUTED),
        Series(Kind.BARS, middles, below, tone=Tone.BENIGN, width=width),
        Series(Kind.BARS, middles, below + above, tone=Tone.MALIGNANT, low=below, width=width),
        Series(Kind.UPRIGHT, [threshold], tone=Tone.MUTED),
    ]
    caption = "Dashed: the threshold. Shaded: the repeatability interval."
    return Chart(
        "What each member says",
        caption,
        [Panel("", "Probability of malignancy (%)", "Members", series, (0, 100))],
    )


def opinions_table(model: FrozenModel, lesions: Sequence[Scored], prevalence: float) -> TextTable:
    threshold = chance(at_prevalence(model.thresholds.at_sensitivity, prevalence))
    rows = [
        [
            one.name,
            chance(one.opinion.probability),
            span(one.opinion),
            "{} / {}".format(*sides(one.opinion)),
            "yes" if one.opinion.seen else "no",
            ", ".join(f"{near.name} ({near.label})" for near in one.opinion.neighbours[:2]),
        ]
        for one in lesions
    ]
    return TextTable(
        f"Probability of malignancy at a prevalence of {stated(prevalence)}",
        ["Lesion", "Probability", "Repeatability interval", "Above / below", "Trained on", "Most similar"],
        rows,
        f"Above / below: members on each side of {threshold}, the threshold for "
        f"{stated(model.recipe.sensitivity)} sensitivity. A lesion that the model was trained on is scored "
        "only by the members that did not see it.",
    )


def scored_document(model: FrozenModel, scored: Scored) -> dict[str, Any]:
    opinion = scored.opinion
    return {
        "case": scored.name,
        "views": opinion.views,
        "simulated": scored.simulated,
        "probability": {"value": opinion.probability, "low": opinion.low, "high": opinion.high},
        "members": len(opinion.members),
        "above": opinion.above,
        "below": 1 - opinion.above,
        "in_training_set": bool(opinion.seen),
        "similar": [
            {"case": one.name, "label": one.label, "distance": one.distance} for one in opinion.neighbours
        ],
        "outside_range": [one._asdict() for one in opinion.outside],
        "warnings": warnings(model, scored),
    }


def model_table(model: FrozenModel) -> TextTable:
    recipe, made = model.recipe, model.provenance
    outlines = ", ".join(f"{method} {count:,}" for method, count in made.outlines.items())
    features = some([_in_words(name) for name in model.table.names], 4)
    thresholds = (chance(at_prevalence(one, model.prevalence)) for one in model.thresholds)
    rows = {
        "Frozen by": str(made.stamp),
        "Training set": f"{count_of(len(model.table.values), 'view')}; prevalence {stated(model.prevalence)}",
        "Draws": f"{'patients' if recipe.by_patient else 'lesions'}, seed {recipe.seed}",
        "Outlines": f"{outlines or 'not known'}; new images get the {made.method} method",
        "Features": features + f"; each member chose {recipe.select}" * bool(recipe.select),
        f"Threshold for {stated(recipe.sensitivity)} sensitivity": next(thresholds),
        f"Threshold for {stated(recipe.specificity)} specificity": next(thresholds),
        "Versions": ", ".join(f"{name} {version}" for name, version in made.versions.items()),
        "Hash of the inputs": made.inputs_hash[:16],
    }
    return TextTable(
        str(model), ["Item", "Value"], list(rows.items()), " ".join(f"{one}." for one in made.credits)
    )


def model_document(model: FrozenModel, prevalence: float | None = None) -> dict[str, Any]:
    made, prevalence = model.provenance, prevalence or model.prevalence
    return {
        "id": model.digest,
        "simulated": model.simulated,
        "settings": asdict(model.recipe),
        "members": len(model.weights),
        "lesions": len(model.table.cases),
        "malignant": int(model.table.malignant.sum()),
        "features": list(model.table.names),
        "method": str(made.method),
        "outlines": dict(made.outlines),
        "prevalence": prevalence,
        "thresholds": {
            name: at_prevalence(one, prevalence) for name, one in model.thresholds._asdict().items()
        },
        "frozen": made.stamp.time,
        "versions": dict(made.versions),
        "inputs_hash": made.inputs_hash,
        "credits": list(made.credits),
    }
