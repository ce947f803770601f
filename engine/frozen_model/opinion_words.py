"""This module words an opinion. The window, the command and the PDF all use these sentences."""

from collections.abc import Sequence

from sonocadx.engine.core.wording import NOTICE, SIMULATED, count_of, listed, some
from sonocadx.engine.frozen_model.category import MEANINGS, Category
from sonocadx.engine.frozen_model.model import Model
from sonocadx.engine.frozen_model.model_words import (
    UNKNOWN_OUTLINES,
    feature_words,
    model_description,
    model_warnings,
)
from sonocadx.engine.frozen_model.opinion import Opinion, ScoredLesion, at_prevalence
from sonocadx.engine.frozen_model.saved import SavedModel
from sonocadx.engine.render.probability import chance, stated
from sonocadx.engine.render.table import TextTable
from sonocadx.imaging.features.size import Size
from sonocadx.imaging.opinion.descriptors import CIRCUMSCRIBED

CANNOT_JUDGE = "I can't judge this"
RETRAINING_MEANING = (
    "The model was trained several times, each on other patients. The range shows how far that moves "
    "the answer. Another click or view can move it further."
)
EVIDENCE_MEANING = "Orange pushed the score towards malignant, and blue towards benign. The map is coarse."
_DESCRIPTOR_TITLES = {
    "shape": "Shape",
    "orientation": "Orientation",
    "margin": "Margin",
    "echo_pattern": "Echo pattern",
    "posterior": "Posterior features",
}


def refusal_sentence(lesion: ScoredLesion) -> str:
    return f"{CANNOT_JUDGE}: {lesion.refusal.removesuffix('.')}."


def retraining_span(category: Category) -> str:
    if category.low == category.high:
        return "retraining gives the same"
    return f"retraining gives {category.low} to {category.high}"


def category_sentence(category: Category) -> str:
    return f"{MEANINGS[category.value].capitalize()}; {retraining_span(category)}."


def probability_span(opinion: Opinion) -> str:
    return f"{chance(opinion.low)} to {chance(opinion.high)}"


def probability_sentence(opinion: Opinion) -> str:
    return f"Probability of malignancy {chance(opinion.probability)} ({probability_span(opinion)})"


def basis_sentence(lesion: ScoredLesion, opinion: Opinion) -> str:
    views = count_of(lesion.views, "simulated view" if lesion.simulated else "view")
    return f"From {views}, at a prevalence of {stated(opinion.prevalence)}."


def sides(opinion: Opinion) -> tuple[int, int]:
    """Count the members that are at or above the threshold, and those below."""
    members = len(opinion.scores.members)
    above = round(opinion.above * members)
    return above, members - above


def threshold_sentence(model: Model, opinion: Opinion) -> str:
    above, below = sides(opinion)
    side, agreeing = ("At or above", above) if opinion.positive else ("Below", below)
    return (
        f"{side} the threshold of {chance(opinion.threshold)}, which was set to find "
        f"{stated(model.facts.targets.sensitivity)} of cancers. "
        f"Retrainings that agree: {agreeing:,} of {above + below:,}."
    )


def seen_sentence(model: Model, opinion: Opinion) -> str:
    seen = opinion.scores.seen
    if not seen:
        return ""
    known = f"as {some(seen)}" if isinstance(model.base, SavedModel) else f"({listed(seen)})"
    return f"In the training set {known}: scored only by the retrainings that did not see it."


def size_words(size: Size | None) -> str:
    if size is None:
        return "not known without a scale"
    return f"{size.width_mm:.1f} × {size.depth_mm:.1f} mm; longest {size.longest_mm:.1f} mm"


def description_rows(lesion: ScoredLesion) -> list[tuple[str, str, str]]:
    """List the size and each descriptor as a title, the computer's words, and its confidence."""
    described = [
        (_DESCRIPTOR_TITLES[name], _terms_words(name, description.terms), chance(description.probability))
        for name, description in lesion.descriptors.items()
    ]
    return [("Size", size_words(lesion.size), ""), *described]


def _terms_words(descriptor: str, terms: Sequence[str]) -> str:
    if descriptor == "margin" and CIRCUMSCRIBED not in terms:
        return f"not circumscribed ({', '.join(terms)})"
    return terms[0]


def lesion_warnings(model: Model, lesion: ScoredLesion) -> list[str]:
    """List what limits this opinion, apart from the model's own faults."""
    warnings = []
    if lesion.opinion is None:
        warnings.append(refusal_sentence(lesion))
    elif outside := lesion.opinion.scores.outside:
        values = [
            f"{feature_words(feature.feature)} {feature.value:.4g} "
            f"(trained on {feature.low:.4g} to {feature.high:.4g})"
            for feature in outside
        ]
        warnings.append(f"Outside the training range, so the model extrapolates: {some(values, 3)}.")
    if lesion.opinion and lesion.opinion.scores.recalibrated_on:
        warnings.append("The model was recalibrated on this lesion, so the probability is in-sample.")
    return [*warnings, *lesion.cautions]


def image_model_warnings(model: Model) -> list[str]:
    """List the model's own faults, as they bear on scoring images."""
    warnings = model_warnings(model)
    if isinstance(model.base, SavedModel) and not model.base.frozen.provenance.outlines:
        warnings.append(UNKNOWN_OUTLINES)
    return warnings


def opinions_text(model: Model, lesions: Sequence[ScoredLesion], prevalence: float | None) -> str:
    heading = model_description(model)
    if any(lesion.simulated for lesion in lesions):
        heading += f" · {SIMULATED}"
    parts = [heading, str(_opinions_table(model, lesions, prevalence or model.facts.prevalence))]
    if len(lesions) == 1 and lesions[0].opinion:
        rows = description_rows(lesions[0])
        parts.append(str(TextTable("", ["Descriptor", "The computer's", "Confidence"], rows)))
    elif len(lesions) == 1:
        parts[1] = refusal_sentence(lesions[0])
    return "\n\n".join([*parts, NOTICE])


def _opinions_table(model: Model, lesions: Sequence[ScoredLesion], prevalence: float) -> TextTable:
    threshold = chance(at_prevalence(model.facts.thresholds.at_sensitivity, prevalence))
    columns = {
        "Lesion": [lesion.name for lesion in lesions],
        "BI-RADS": [_category_cell(lesion.opinion) for lesion in lesions],
    }
    cells = [_opinion_cells(lesion) for lesion in lesions]
    for heading in dict.fromkeys(heading for row in cells for heading, cell in row.items() if cell):
        columns[heading] = [row.get(heading, "") for row in cells]
    return TextTable(
        f"The computer's opinion at a prevalence of {stated(prevalence)}",
        list(columns),
        list(zip(*columns.values(), strict=True)),
        f"Above / below: retrainings on each side of {threshold}, the threshold for "
        f"{stated(model.facts.targets.sensitivity)} sensitivity. A lesion that the model was trained on is "
        "scored only by those that did not see it.",
    )


def _category_cell(opinion: Opinion | None) -> str:
    return f"{opinion.category.value}; {retraining_span(opinion.category)}" if opinion else CANNOT_JUDGE


def _opinion_cells(lesion: ScoredLesion) -> dict[str, str]:
    if (opinion := lesion.opinion) is None:
        return {}
    similar = [f"{neighbour.name} ({neighbour.label})" for neighbour in opinion.scores.neighbours[:2]]
    return {
        "Probability": chance(opinion.probability),
        "Repeatability interval": probability_span(opinion),
        "Above / below": "{} / {}".format(*sides(opinion)),
        "Trained on": "yes" if opinion.scores.seen else "no",
        "Size, mm": f"{lesion.size.longest_mm:.1f}" if lesion.size else "",
        "Most similar": ", ".join(similar),
    }
