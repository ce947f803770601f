"""This module words the variance of the output by source."""

from collections.abc import Mapping, Sequence
from math import isnan, nan, sqrt
from typing import Any

from sonocadx.engine.core.wording import count_of, listed
from sonocadx.engine.render.table import TextTable, interval, number, percent, whole
from sonocadx.engine.results.subgroups import subgroup_summary, subgroup_table
from sonocadx.engine.stats.components import RESAMPLES, Pooled
from sonocadx.engine.study.frozen import FREEZABLE
from sonocadx.engine.variability.hard_cases import correlations_table
from sonocadx.engine.variability.results import SOURCES, Sources
from sonocadx.engine.variability.settings import Settings

OUTPUTS = {"bnn": "probability", "lda": "log-likelihood ratio"}
_LISTED = 10


def all_tables(found: Sources, document: Mapping[str, Any]) -> list[TextTable]:
    """The lesions come last, so that the command can print them all in their place."""
    tables = [_overall_table(found.settings, found.pooled)]
    if found.has_readers:
        tables.append(correlations_table(found.correlations))
    if found.breakdown:
        tables.append(subgroup_table(found.breakdown))
    return [*tables, lesions_table(document, _LISTED)]


def finding(found: Sources) -> str:
    sentences = [_summary(found.settings, found.pooled, len(found.lesions), found.dice)]
    about = {"disagreement": "disagreement", "difficulty": "rating of difficulty"}
    related = [
        f"{interval(rho, 2)} with the readers' {words}"
        for name, words in about.items()
        if not (rho := found.correlations[name].rho).reason
    ]
    if related:
        sentences.append(f"The computer's spread has a rank correlation of {listed(related)}.")
    if found.breakdown:
        sentences.append(subgroup_summary(found.breakdown))
    return " ".join(sentences)


def notes(found: Sources) -> list[str]:
    if found.has_readers:
        return list(found.notes)
    return [
        *found.notes,
        "No lesion was read twice or rated for difficulty, so σ is not set against readers.",
    ]


def clicks_in_words(settings: Settings) -> str:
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
        f"Over {count_of(lesions, 'lesion')} and {clicks_in_words(settings)}, the variance of the "
        f"computer's score for one view divides into: {shares or 'nothing'}. Outlines "
        f"from two clicks overlap by a mean Dice of {dice:.2f}."
    )


def _sd(variance: float | None) -> str:
    return number(nan if variance is None else sqrt(max(variance, 0)))


def _overall_table(settings: Settings, pooled: Sequence[Pooled]) -> TextTable:
    rows = [
        [
            name,
            whole(source.lesions),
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
        f"Variance of the output ({OUTPUTS[settings.classifier]}) by source",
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
    mean = number(lesion["mean"])
    return f"{lesion['label'].capitalize()}; mean output {mean}. SD by source: {', '.join(parts)}."


def methods(found: Sources) -> str:
    settings, method, cases = found.settings, found.method, len(found.table.cases)
    starts = f", each from {settings.starts} random starts" if settings.classifier == "bnn" else ""
    selected = f" ({settings.select} selected in each training set)" if settings.select else ""
    readers = (
        " Each lesion's σ over training sets was compared with the readers' disagreement and rating of "
        "difficulty by Spearman's rank correlation."
    )
    return (
        f"A {FREEZABLE[settings.classifier]} was trained on {settings.training_sets:,} bootstrap samples of "
        f"{'the patients of ' if settings.by_patient else ''}{cases:,} lesions{starts}, with the "
        f"{settings.feature_set} features{selected}. Outline ({method} method), features and output were "
        f"repeated from {clicks_in_words(settings)}. "
        "Every model that had left a lesion out scored each of its "
        "clicks, so that starts were nested in training sets, clicks in views, and the two were crossed. "
        "The variance of the output for one click in one view was split by the law of total variance, with "
        "unbiased moment estimators: training set and random start for a given click, including their "
        "interactions with click and view; click and view from the models' mean output. Components were "
        "averaged over lesions without truncating negative estimates, and 95 % intervals came from "
        f"{RESAMPLES:,} resamples of the patients.{readers if found.has_readers else ''}"
    )
