"""Two modalities compared over readers and cases, with the decisions that changed between them."""

from collections.abc import Sequence
from math import isfinite
from typing import Any, NamedTuple

import numpy as np

from sonocadx.engine.agreement.roc import estimate, explained, with_interval
from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.mrmc.scores import Crossed
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone, tone
from sonocadx.engine.render.json_values import nan_to_null
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.table import TextTable, number, p_value, percent
from sonocadx.engine.stats.delong import roc_curve
from sonocadx.engine.stats.mrmc import Mrmc, compare_modalities

_REFERENCES = (
    "Obuchowski NA, Rockette HE. Hypothesis testing of diagnostic accuracy for multiple readers and multiple "
    "tests: an ANOVA approach with dependent observations. Commun Stat Simul Comput 1995;24:285–308.",
    "Hillis SL. A comparison of denominator degrees of freedom methods for multiple observer ROC analysis. "
    "Stat Med 2007;26:596–619.",
)


class Decisions(NamedTuple):
    positive: Flags
    """Before and after × readers × cases."""
    rule: str
    """What counts as positive."""
    titles: Sequence[str]
    """Of the modalities before and after."""


def mrmc_outcome(
    title: str,
    crossed: Crossed,
    scores: Floats,
    decisions: Decisions | None,
    simulated: bool,
    method: str = "",
) -> Outcome:
    found = compare_modalities(scores, crossed.malignant)
    first, second = crossed.modalities
    size = (
        f"{count_of(len(crossed.readers), 'reader')} and {count_of(len(crossed.cases), 'case')} "
        f"({crossed.malignant.sum()} malignant)"
    )
    test = f"p is undefined: {found.reason}" if found.reason else f"p {p_value(found.p, '= ')}"
    summary = (
        f"Over {size}, the mean AUC is {number(found.modalities[0].value)} for “{first}” and "
        f"{number(found.modalities[1].value)} for “{second}”. The difference is "
        f"{with_interval(found.difference)}; {test}."
    )
    methods = (
        f"{method}The empirical AUCs of “{first}” and “{second}” were compared over {size} by the method of "
        "Obuchowski and Rockette (1995), with readers and cases both random, jackknife covariances and the "
        "degrees of freedom of Hillis (2007)."
    )
    tables, document = [_auc_table(crossed, found)], _document(crossed, found)
    if decisions:
        counts = _changed(decisions.positive, crossed.malignant)
        totals = {name: int(each.sum()) for name, each in counts.items()}
        better, worse = totals["caught"] + totals["cleared"], totals["missed"] + totals["alarmed"]
        summary += f" Of the decisions, {better:,} changed for the better and {worse:,} for the worse."
        methods += f" A decision counted as positive at {decisions.rule}."
        tables += [_decision_table(crossed, decisions, counts), _accuracy_table(crossed, decisions)]
        document["decisions"] = {"rule": decisions.rule, "better": better, "worse": worse, **totals}
        for place, reader in enumerate(document["readers"]):
            reader["decisions"] = {name: int(each[place]) for name, each in counts.items()}
    charts = [_chart(crossed, scores, found)]
    document = nan_to_null(document)
    return Outcome(title, summary, methods, tables, charts, document, simulated, crossed.notes, _REFERENCES)


def _document(crossed: Crossed, found: Mrmc) -> dict[str, Any]:
    return {
        "difference": estimate(found.difference),
        "f": found.f,
        "df": found.df if isfinite(found.df) else None,
        "p": found.p,
        **({"reason": found.reason} if found.reason else {}),
        "cases": len(crossed.cases),
        "malignant": int(crossed.malignant.sum()),
        "modalities": [
            {"modality": name, "auc": estimate(auc)}
            for name, auc in zip(crossed.modalities, found.modalities, strict=True)
        ],
        "readers": [
            {"reader": name, "auc": aucs}
            for name, aucs in zip(crossed.readers, found.aucs.T.tolist(), strict=True)
        ],
    }


def _auc_table(crossed: Crossed, found: Mrmc) -> TextTable:
    rows = [
        [reader, number(first), number(second), number(first - second)]
        for reader, (first, second) in zip(crossed.readers, found.aucs.T, strict=True)
    ]
    rows.append(["Mean (95 %)", *map(with_interval, (*found.modalities, found.difference))])
    test = f"F(1, {number(found.df, 2)}) = {number(found.f)}, p {p_value(found.p, '= ')}." * (
        not found.reason
    )
    return TextTable(
        "AUC by reader and modality",
        ["Reader", *(f"AUC, {name}" for name in crossed.modalities), "ΔAUC"],
        rows,
        explained(f"The difference is the first minus the second. {test}".strip(), [found.reason]),
    )


def _changed(positive: Flags, malignant: Flags) -> dict[str, Any]:
    """For each reader."""
    raised, lowered = positive[1] & ~positive[0], positive[0] & ~positive[1]
    kinds = {
        "caught": raised & malignant,
        "cleared": lowered & ~malignant,
        "missed": lowered & malignant,
        "alarmed": raised & ~malignant,
    }
    return {name: chosen.sum(axis=1) for name, chosen in kinds.items()}


def _decision_table(crossed: Crossed, decisions: Decisions, counts: dict[str, Any]) -> TextTable:
    columns = np.column_stack(list(counts.values()))
    return TextTable(
        f"Decisions changed from “{decisions.titles[0]}” to “{decisions.titles[1]}”",
        [
            "Reader",
            "Better: cancer caught",
            "Better: benign cleared",
            "Worse: cancer missed",
            "Worse: false alarm",
        ],
        [
            [name, *map(str, cells)]
            for name, cells in zip([*crossed.readers, "All"], [*columns, columns.sum(axis=0)], strict=True)
        ],
        f"Positive is {decisions.rule}.",
    )


def _accuracy_table(crossed: Crossed, decisions: Decisions) -> TextTable:
    right = decisions.positive == crossed.malignant
    shares = np.concatenate(
        [right[..., group].mean(axis=2) for group in (crossed.malignant, ~crossed.malignant)]
    )
    return TextTable(
        "Sensitivity and specificity of the decisions",
        [
            "Reader",
            *(f"{one}, {title}" for one in ("Sensitivity", "Specificity") for title in decisions.titles),
        ],
        [
            [name, *map(percent, cells)]
            for name, cells in zip([*crossed.readers, "Mean"], [*shares.T, shares.mean(axis=1)], strict=True)
        ],
    )


def _chart(crossed: Crossed, scores: Floats, found: Mrmc) -> Chart:
    places, grid = np.arange(len(crossed.readers) + 1), np.linspace(0, 1, 201)
    aucs, curves = [], [Series(Kind.DASHED, [0, 1], [0, 1], tone=Tone.MUTED)]
    for place, (name, mean) in enumerate(zip(crossed.modalities, found.modalities, strict=True)):
        gaps = [np.nan] * len(crossed.readers)
        at, values = places + 0.2 * place - 0.1, [*found.aucs[place], mean.value]
        aucs.append(Series(Kind.POINTS, at, values, name, tone(place), [*gaps, mean.low], [*gaps, mean.high]))
        each = [np.interp(grid, *roc_curve(one, crossed.malignant)[1:]) for one in scores[place]]
        kind = Kind.DASHED if place else Kind.LINE
        curves.append(Series(kind, [0, *grid], [0, *np.mean(each, axis=0)], name, tone(place)))
    unit = (-0.02, 1.02)
    return Chart(
        "Readers' accuracy in each modality",
        "Left: each reader's AUC, and their mean with its 95 % interval. Right: the readers' ROC curves, "
        "averaged at each specificity.",
        [
            Panel("", "Reader", "AUC", aucs, (-0.5, places[-1] + 0.5), x_names=[*crossed.readers, "Mean"]),
            Panel("", "1 − specificity", "Sensitivity", curves, unit, unit, square=True),
        ],
    )
