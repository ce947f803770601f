"""This words and draws the AUCs of a table of scores."""

from typing import Any

import numpy as np

from sonocadx.engine.core.wording import count_of, listed
from sonocadx.engine.render.chart import Chart
from sonocadx.engine.render.citations import cited_in
from sonocadx.engine.render.json_values import nan_to_null
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.table import TextTable, explained, interval, number, whole
from sonocadx.engine.results import aucs
from sonocadx.engine.results.subgroups import Breakdown, Subgroup, with_breakdown
from sonocadx.engine.roc.run import Areas, RocStudy
from sonocadx.engine.stats.delong import roc_curve
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import patient_numbers

_MOST_NAMED = 3
_MOST_CURVES = 10


def roc_outcome(study: RocStudy) -> Outcome:
    areas, table = study.overall, study.overall.table
    patients = patient_numbers(table.patients)
    methods = aucs.auc_method(patients)
    outcome = Outcome(
        title="ROC analysis",
        summary=_summary(areas),
        methods=methods,
        tables=[shown for shown in (_auc_table(areas), _comparison_table(areas)) if shown.rows],
        charts=[_chart(areas)],
        document=_document(areas),
        simulated=table.simulated,
        notes=[*table.notes, *aucs.patient_notes(patients)],
        references=cited_in(methods),
        scores=[
            aucs.scores_of(name, values, table.cases, table.malignant, patients)
            for name, values in table.columns.items()
        ],
    )
    return with_breakdown(outcome, _breakdown(study))


def _summary(areas: Areas) -> str:
    malignant = areas.table.malignant
    size = f"{count_of(len(malignant), 'case')} ({malignant.sum()} malignant)"
    ranked = sorted(areas.aucs, key=lambda name: -np.nan_to_num(areas.aucs[name].value))
    named = [f"{interval(areas.aucs[name])} for “{name}”" for name in ranked[:_MOST_NAMED]]
    subject = "the AUC is" if len(ranked) <= _MOST_NAMED else f"the highest of {len(ranked)} AUCs are"
    return f"Over {size}, {subject} {listed(named)}."


def _auc_table(areas: Areas) -> TextTable:
    rows = []
    for name, auc in areas.aucs.items():
        n = int(np.count_nonzero(~np.isnan(areas.table.columns[name])))
        rows.append([name, whole(n), interval(auc), number(auc.se), aucs.binomial_interval(auc, n)])
    note = f"A higher score means more suspicious. {aucs.BINOMIAL_NOTE}"
    header = ["Score", "n", "AUC (95 %)", "SE", aucs.BINOMIAL_HEADER]
    return TextTable(
        "Area under the ROC curve",
        header,
        rows,
        explained(note, map(aucs.why_undefined, areas.aucs.values())),
    )


def _comparison_table(areas: Areas) -> TextTable:
    tests = areas.comparisons
    return TextTable(
        "Paired tests, first minus second",
        ["First", "Second", *aucs.COMPARISON_HEADER],
        [[*names, *aucs.comparison_cells(test)] for names, test in tests.items()],
        explained("p is not adjusted for the number of pairs.", (test.reason for test in tests.values())),
    )


def _chart(areas: Areas) -> Chart:
    defined = [name for name, auc in areas.aucs.items() if not auc.reason]
    series = []
    for place, name in enumerate(defined[:_MOST_CURVES]):
        curve = roc_curve(areas.table.columns[name], areas.table.malignant)
        series.append(aucs.roc_series(curve.false_positive_rate, curve.sensitivity, name, place))
    which = "each score" if len(defined) <= _MOST_CURVES else f"each of the first {_MOST_CURVES} scores"
    return Chart("ROC curves", f"An empirical curve for {which}.", [aucs.roc_panel("", series)])


def _document(areas: Areas) -> dict[str, Any]:
    comparisons = []
    for (first, second), test in areas.comparisons.items():
        entry = {
            "first": first,
            "second": second,
            "n": test.n,
            "difference": test.difference.value,
            "p": test.p,
        }
        entry["auc_difference"] = test.difference.as_json()
        if test.reason:
            entry["reason"] = test.reason
        comparisons.append(entry)
    return nan_to_null(
        {"scores": {name: auc.as_json() for name, auc in areas.aucs.items()}, "comparisons": comparisons}
    )


def _breakdown(study: RocStudy) -> Breakdown | None:
    def measures(areas: Areas) -> dict[str, Measure]:
        return {f"AUC of {name}": auc for name, auc in areas.aucs.items()}

    subgroups = [
        Subgroup(
            level, len(areas.table.cases), int(areas.table.malignant.sum()), measures(areas), _document(areas)
        )
        for level, areas in study.subgroups.items()
    ]
    return Breakdown(study.variable, subgroups, measures(study.overall)) if study.variable else None
