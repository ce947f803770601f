"""These are the tables and the figure of two modalities, compared over readers and cases."""

import numpy as np

from sonocadx.engine.mrmc.inputs import Decisions
from sonocadx.engine.mrmc.run import DecisionResults, MrmcStudy
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, tone
from sonocadx.engine.render.table import (
    TextTable,
    explained,
    interval,
    number,
    p_value,
    percent,
    percent_interval,
    whole,
)
from sonocadx.engine.results.aucs import roc_panel
from sonocadx.engine.stats.delong import mean_roc, roc_curve


def auc_table(study: MrmcStudy) -> TextTable:
    crossed, found = study.design.crossed, study.aucs
    rows = [
        [reader, number(first), number(second), number(first - second)]
        for reader, (first, second) in zip(crossed.readers, found.aucs.T, strict=True)
    ]
    rows.append(["Mean (95 %)", *map(interval, (*found.modalities, found.difference))])
    note = "The difference is the first minus the second."
    if not found.reason:
        note += f" F(1, {number(found.df, 2)}) = {number(found.f)}, p {p_value(found.p, '= ')}."
    header = ["Reader", *(f"AUC, {name}" for name in crossed.modalities), "ΔAUC"]
    return TextTable("AUC by reader and modality", header, rows, explained(note, [found.reason]))


def decision_table(study: MrmcStudy, decisions: Decisions, found: DecisionResults) -> TextTable:
    before, after = decisions.modalities
    names, counts = [*study.design.crossed.readers, "All"], [*found.of_readers, found.total]
    return TextTable(
        f"Decisions changed from “{before}” to “{after}”",
        [
            "Reader",
            "Better: cancer caught",
            "Better: benign cleared",
            "Worse: cancer missed",
            "Worse: false alarm",
        ],
        [[name, *map(whole, changed)] for name, changed in zip(names, counts, strict=True)],
        f"Positive is {decisions.rule}.",
    )


def accuracy_table(study: MrmcStudy, decisions: Decisions, found: DecisionResults) -> TextTable:
    measures = {"Sensitivity": found.sensitivity, "Specificity": found.specificity}
    of_readers = np.concatenate([shares.of_readers for shares in measures.values()]).T
    rows = [
        [reader, *map(percent, cells)]
        for reader, cells in zip(study.design.crossed.readers, of_readers, strict=True)
    ]
    rows.append(
        ["Mean (95 %)", *(percent_interval(mean) for shares in measures.values() for mean in shares.means)]
    )
    gains = [
        f"{name} changed by {interval(shares.gain.estimate, 1, 100)} points, p "
        f"{p_value(shares.gain.p, '= ')}."
        for name, shares in measures.items()
        if not shares.gain.reason
    ]
    header = ["Reader", *(f"{name}, {modality}" for name in measures for modality in decisions.modalities)]
    return TextTable("Sensitivity and specificity of the decisions", header, rows, " ".join(gains))


def accuracy_chart(study: MrmcStudy) -> Chart:
    crossed, found = study.design.crossed, study.aucs
    places, gaps = np.arange(len(crossed.readers) + 1), [np.nan] * len(crossed.readers)
    aucs, curves = [], []
    for place, (name, mean) in enumerate(zip(crossed.modalities, found.modalities, strict=True)):
        aucs.append(
            Series(
                kind=Kind.POINTS,
                x=places + 0.2 * place - 0.1,
                y=[*found.aucs[place], mean.value],
                label=name,
                tone=tone(place),
                low=[*gaps, mean.low],
                high=[*gaps, mean.high],
            )
        )
        x, y = mean_roc([roc_curve(scores, crossed.malignant) for scores in study.design.scores[place]])
        curves.append(Series(Kind.DASHED if place else Kind.LINE, x, y, name, tone(place)))
    return Chart(
        "Readers' accuracy in each modality",
        "Left: each reader's AUC, and their mean with its 95 % interval. Right: the readers' ROC curves, "
        "averaged at each specificity.",
        [Panel("", "Reader", "AUC", aucs, x_names=[*crossed.readers, "Mean"]), roc_panel("", curves)],
    )
