"""This module words the variance of the output by source."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from math import isnan, nan, sqrt
from typing import Any

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.core.wording import count_of, listed
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone, tone
from sonocadx.engine.render.json_values import left_out, nan_to_null
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.table import TextTable, interval, number, percent
from sonocadx.engine.stats.components import RESAMPLES, Components, Pooled, pool
from sonocadx.engine.stats.rank_correlation import rank_correlation
from sonocadx.engine.study.frozen import FREEZABLE
from sonocadx.engine.study.marks import Method
from sonocadx.engine.variability.clicks import Overlay
from sonocadx.engine.variability.hard_cases import correlations_table, trouble_chart
from sonocadx.engine.variability.results import LesionVariance, Sources
from sonocadx.engine.variability.settings import Settings

SOURCES = ("Training set", "Random start", "Click", "View")
_OUTPUTS = {"bnn": "probability", "lda": "log-likelihood ratio"}
_LISTED, _BARS, _CORNERS = 10, 60, 150


def variability_outcome(found: Sources) -> Outcome:
    settings, method, table, lesions = found.settings, found.method, found.table, found.lesions
    troubles, overlays, notes = found.troubles, found.overlays, found.notes
    components = np.array([lesion.components for lesion in lesions])
    pooled, dice = pool(components, settings.seed), float(np.mean([lesion.dice for lesion in lesions]))
    sigma, malignant = (
        np.array([lesion.sigma for lesion in lesions]),
        np.array([lesion.label == "malignant" for lesion in lesions]),
    )
    correlations = {name: rank_correlation(sigma, values) for name, values in troubles.items()}
    document: dict[str, Any] = {
        "settings": asdict(settings),
        "clicks": "jittered" if settings.jitter_mm else "readers",
        "method": str(method),
        "dice": dice,
        "overall": {
            name: {
                "variance": source.variance.as_json(),
                "share": source.share.as_json(),
                "lesions": source.lesions,
            }
            for name, source in zip(Components._fields, pooled, strict=True)
        },
        "correlations": {
            name: {"n": correlation.n, "rho": correlation.rho.as_json(), "p": correlation.p}
            for name, correlation in correlations.items()
        },
        "left_out": left_out(table),
        "lesions": [
            _lesion_document(lesion) | {name: float(values[place]) for name, values in troubles.items()}
            for place, lesion in enumerate(lesions)
        ],
    }
    document = nan_to_null(document)
    tables = [_overall_table(settings, pooled), lesions_table(document, _LISTED)]
    charts = [_sources_chart(settings, pooled, components), _outlines_chart(overlays)]
    summary = _summary(settings, pooled, len(lesions), dice)
    if any(correlation.n for correlation in correlations.values()):
        tables.insert(1, correlations_table(correlations))
        charts.insert(1, trouble_chart(sigma, malignant, troubles, correlations))
        about = {"disagreement": "disagreement", "difficulty": "rating of difficulty"}
        found = [
            f"{interval(rho, 2)} with the readers' {words}"
            for name, words in about.items()
            if not (rho := correlations[name].rho).reason
        ]
        summary += f" The computer's σ has a rank correlation of {listed(found)}." * bool(found)
    else:
        notes = [*notes, "No lesion was read twice or rated for difficulty, so σ is not set against readers."]
    methods = _methods(settings, method, len(table.cases), len(tables) > 2)
    return Outcome(
        "Sources of variability", summary, methods, tables, charts, document, table.simulated, notes
    )


def _lesion_document(lesion: LesionVariance) -> dict[str, Any]:
    return {
        "case": lesion.name,
        "label": lesion.label,
        "training_sets": lesion.training_sets,
        "mean": lesion.mean,
        "sigma": lesion.sigma,
        "variance": lesion.components._asdict(),
        "dice": lesion.dice,
        "clicks": [
            {
                "view": click.view,
                "by": click.by,
                "x": click.point.column,
                "y": click.point.row,
                "output": click.output,
            }
            for click in lesion.clicks
        ],
    }


def _clicks(settings: Settings) -> str:
    if settings.jitter_mm:
        return f"{settings.clicks} clicks a view, jittered by {settings.jitter_mm:g} mm"
    return "the readers' own clicks"


def _summary(settings: Settings, pooled: Sequence[Pooled], lesions: int, dice: float) -> str:
    known = [
        (source.share.value, name)
        for name, source in zip(SOURCES, pooled, strict=True)
        if not isnan(source.share.value)
    ]
    shares = ", ".join(f"{name.lower()} {percent(share)}" for share, name in sorted(known, reverse=True))
    return (
        f"Over {count_of(lesions, 'lesion')} and {_clicks(settings)}, the variance of the "
        f"{settings.classifier.upper()}'s output for one view divides into: {shares or 'nothing'}. Outlines "
        f"from two clicks overlap by a mean Dice of {dice:.2f}."
    )


def _sd(variance: float | None) -> str:
    return number(nan if variance is None else sqrt(max(variance, 0)))


def _overall_table(settings: Settings, pooled: Sequence[Pooled]) -> TextTable:
    rows = [
        [
            name,
            str(source.lesions),
            interval(source.variance, 4),
            _sd(source.variance.value),
            interval(source.share[:3], 0, 100),
        ]
        for name, source in zip(SOURCES, pooled, strict=True)
    ]
    remarks = {
        "What a model and a click or view do only together counts under training set and random start.": True,
        "LDA has no random start.": settings.classifier == "lda",
        "The view's part is undefined: no lesion has two views.": not pooled[-1].lesions,
    }
    return TextTable(
        f"Variance of the output ({_OUTPUTS[settings.classifier]}) by source",
        ["Source", "Lesions", "Variance (95 % CI)", "SD", "Share, % (95 % CI)"],
        rows,
        " ".join(remark for remark, holds in remarks.items() if holds),
    )


def most_variable_first(document: Mapping[str, Any]) -> list[dict[str, Any]]:
    return sorted(
        document["lesions"], key=lambda lesion: -sum(max(v or 0, 0) for v in lesion["variance"].values())
    )


def lesions_table(document: Mapping[str, Any], most: int | None = None) -> TextTable:
    lesions = most_variable_first(document)[:most]
    return TextTable(
        f"Standard deviation by source in {'the most variable lesions' if most else 'each lesion'}",
        ["Lesion", "Pathology", "Mean output", *SOURCES, "Dice"],
        [
            [
                lesion["case"],
                lesion["label"],
                number(lesion["mean"]),
                *map(_sd, lesion["variance"].values()),
                number(lesion["dice"], 2),
            ]
            for lesion in lesions
        ],
        "A negative estimate of a variance is shown as 0. The view's part is undefined for a lesion with "
        "one view.",
    )


def lesion_sentence(document: Mapping[str, Any], name: str) -> str:
    lesion = next(entry for entry in document["lesions"] if entry["case"] == name)
    parts = (
        f"{source.lower()} {_sd(part)}"
        for source, part in zip(SOURCES, lesion["variance"].values(), strict=True)
    )
    return f"{lesion['label'].capitalize()}; mean output {number(lesion['mean'])}. SD by source: {', '.join(parts)}."


def _sources_chart(settings: Settings, pooled: Sequence[Pooled], components: Floats) -> Chart:
    shares = []
    for place, source in enumerate(pooled):
        value, low, high = 100 * np.array(source.share[:3])
        shares.append(Series(Kind.BARS, [place], [value], tone=tone(place), width=0.6))
        shares.append(Series(Kind.LINE, [place, place], [low, high], tone=Tone.MUTED))
    tops = np.cumsum(np.nan_to_num(components).clip(0), axis=1)
    tops = tops[np.argsort(-tops[:, -1], kind="stable")[:_BARS]]
    bottoms, ranks = np.column_stack([np.zeros(len(tops)), tops[:, :-1]]), range(1, len(tops) + 1)
    stacks = [
        Series(Kind.BARS, ranks, tops[:, at], name, tone(at), bottoms[:, at])
        for at, name in enumerate(SOURCES)
    ]
    each = "Each lesion" if len(components) <= _BARS else f"The {_BARS} most variable lesions"
    return Chart(
        "Where the variability comes from",
        f"Variance of the {_OUTPUTS[settings.classifier]} for one view, from {_clicks(settings)}. Lines are "
        "95 % intervals over lesions.",
        [
            Panel("Overall", "", "Share of the variance (%)", shares, x_names=SOURCES),
            Panel(each, "Lesions, most variable first", "Variance", stacks),
        ],
    )


def _outlines_chart(overlays: Mapping[str, Overlay]) -> Chart:
    panels = []
    for name, (_, scan, clicks, outlines) in overlays.items():
        middle = np.mean([click.point for click in clicks], axis=0)
        # Up is towards the skin, as in the scan.
        scale = np.multiply(scan.spacing_at(clicks[0].point), (-1, 1))
        series = []
        for place, (click, curves) in enumerate(zip(clicks, outlines, strict=True)):
            for curve in curves:
                corners = np.vstack([curve[:: 1 + len(curve) // _CORNERS], curve[:1]])
                up, across = ((corners - middle) * scale).round(2).T
                series.append(Series(Kind.LINE, across, up, tone=tone(place)))
            up, across = ((np.array([click.point]) - middle) * scale).T
            series.append(Series(Kind.POINTS, across, up, tone=tone(place)))
        panels.append(Panel(name, "Across (mm)", "Towards the skin (mm)", series, square=True))
    caption = "The lesions whose output depends most on the click: each click, with its outline, in one view."
    return Chart("Outlines from each click", caption, panels)


def _methods(settings: Settings, method: Method, cases: int, read: bool) -> str:
    starts = f", each from {settings.starts} random starts" * (settings.classifier == "bnn")
    selected = f" ({settings.select} selected in each training set)" * bool(settings.select)
    readers = (
        " Each lesion's σ over training sets was compared with the readers' disagreement and rating of "
        "difficulty by Spearman's rank correlation."
    )
    return (
        f"A {FREEZABLE[settings.classifier]} was trained on {settings.training_sets:,} bootstrap samples of "
        f"{'the patients of ' * settings.by_patient}{cases:,} lesions{starts}, with the "
        f"{settings.feature_set} features{selected}. Outline ({method} method), features and output were "
        f"repeated from {_clicks(settings)}. Every model that had left a lesion out scored each of its "
        "clicks, so that starts were nested in training sets, clicks in views, and the two were crossed. "
        "The variance of the output for one click in one view was split by the law of total variance, with "
        "unbiased moment estimators: training set and random start for a given click, including their "
        "interactions with click and view; click and view from the models' mean output. Components were "
        "averaged over lesions without truncating negative estimates, and 95 % intervals came from "
        f"{RESAMPLES:,} resamples of the lesions.{readers * read}"
    )
