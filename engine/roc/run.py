"""This computes the AUC of each score in a table, and the paired tests between them."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sonocadx.engine.cohort.levels import levels
from sonocadx.engine.cohort.of_tables import TableVariables
from sonocadx.engine.core.arrays import Flags
from sonocadx.engine.stats.delong import Comparison, auc_measure, compare_aucs
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import patient_numbers
from sonocadx.engine.tables.scores import ScoreTable, read_scores


@dataclass(frozen=True)
class Settings:
    where: str = ""
    by: str = ""


class Areas(NamedTuple):
    table: ScoreTable
    aucs: dict[str, Measure]
    comparisons: dict[tuple[str, str], Comparison]


class RocStudy(NamedTuple):
    overall: Areas
    variable: str
    subgroups: dict[str, Areas]


def analyse(path: Path, settings: Settings) -> RocStudy:
    variables = TableVariables(path)
    table = read_scores(path, [variables.heading(settings.by)] if settings.by else [])
    selection = variables.select(table.cases, settings.where)
    table = _only(table, np.array([case not in selection.left_out for case in table.cases], bool))
    table = table._replace(notes=[*table.notes, *selection.notes])
    if not settings.by:
        return RocStudy(_measure(table), "", {})
    variable = variables.variable(settings.by)
    subgroups = {level.name: _measure(_only(table, level.members)) for level in levels(variable, table.cases)}
    return RocStudy(_measure(table), variable.name, subgroups)


def _only(table: ScoreTable, members: Flags) -> ScoreTable:
    places = np.flatnonzero(members)
    return table._replace(
        columns={name: values[members] for name, values in table.columns.items()},
        malignant=table.malignant[members],
        cases=[table.cases[place] for place in places],
        patients=[table.patients[place] for place in places],
    )


def _measure(table: ScoreTable) -> Areas:
    scores, malignant, patients = table.columns, table.malignant, patient_numbers(table.patients)
    return Areas(
        table,
        {name: auc_measure(values, malignant, patients) for name, values in scores.items()},
        {
            (first, second): compare_aucs(scores[first], scores[second], malignant, patients)
            for first, second in combinations(scores, 2)
        },
    )
