"""A scores table has a row for each case: its name, its label, perhaps its patient, and its scores."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.categories import Categories, holds_categories
from sonocadx.engine.tables.features import SIMULATED_PREFIX
from sonocadx.engine.tables.reading import read_table
from sonocadx.engine.tables.roles import measure_columns
from sonocadx.engine.tables.table import Row, Table, column_key
from sonocadx.engine.tables.values import Names, Numbers, pathology
from sonocadx.engine.tables.vocabulary import MISSING, folded

MAX_SCORES = 64
_OF_THE_CASE = ("case", "label", "patient")


class ScoreTable(NamedTuple):
    """These are the cases that are known to be benign or malignant."""

    columns: dict[str, Floats]
    """The scores go by heading, with NaN where a case has none."""
    malignant: Flags
    cases: list[str]
    patients: list[str]
    notes: list[str]
    simulated: bool


def score_reader(table: Table, column: str, number: Numbers) -> Callable[[Row], float | None]:
    """Only the order of scores matters, so a BI-RADS category is read as its rank."""
    if holds_categories(table, column):
        categories = Categories(table, [column])
        return lambda row: categories.rank(row, column)
    return lambda row: number.optional(row, column)


def patient_reader(table: Table) -> Callable[[Row], str]:
    """The patient is empty where none is named."""
    name = Names(table, "patient")
    return lambda row: "" if folded(table.text(row, "patient")) in MISSING else name(row)


def read_scores(path: Path, variables: Collection[str] = ()) -> ScoreTable:
    """Read the table. The columns named in `variables` describe the cases, and are no scores."""
    table = read_table(path, ("case", "label"), optional=("patient",))
    describing = {*_OF_THE_CASE, *map(column_key, variables)}
    others = [column for column in table.columns if column not in describing]
    graded = [column for column in others if holds_categories(table, column)]
    measured = measure_columns(table, [column for column in others if column not in graded])
    columns = [column for column in others if column in graded or column in measured]
    if not 1 <= len(columns) <= MAX_SCORES:
        count = f"there are {len(columns)} score columns. Give from 1 to {MAX_SCORES}."
        raise InputError(" ".join([f"{path}: {count}", *sorted(table.notes)]))
    cases, number = _cases(table), Numbers(table, measured)
    labels = [pathology(table, row, "label") for row in table.rows]
    verified = np.array([label in (Pathology.BENIGN, Pathology.MALIGNANT) for label in labels])
    scores = {
        table.heading(column): np.array(list(map(score_reader(table, column, number), table.rows)), float)
        for column in columns
    }
    left_out = {"not known to be benign or malignant": ~verified}
    left_out |= {
        f"from '{name}', having no score": verified & np.isnan(values) for name, values in scores.items()
    }
    notes = [
        f"Left out {count_of(chosen.sum(), 'case')} {cause}: {some(cases[chosen].tolist())}."
        for cause, chosen in left_out.items()
        if chosen.any()
    ]
    return ScoreTable(
        columns={name: values[verified] for name, values in scores.items()},
        malignant=np.array([label is Pathology.MALIGNANT for label in labels])[verified],
        cases=cases[verified].tolist(),
        patients=np.array(list(map(patient_reader(table), table.rows)), object)[verified].tolist(),
        notes=notes + sorted(table.notes),
        simulated=any(case.startswith(SIMULATED_PREFIX) for case in cases),
    )


def _cases(table: Table) -> np.ndarray:
    name, rows = Names(table, "case"), dict[str, Row]()
    for row in table.rows:
        if (first := rows.setdefault(name.required(row), row)) is not row:
            raise table.error(
                row, f"case '{name(row)}' is already in row {first.number}. Give one row for each case"
            )
    return np.array(list(rows), object)
