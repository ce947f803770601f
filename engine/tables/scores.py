"""The scores table: case, label, then a column for each score."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.features import DESCRIBING, SIMULATED_PREFIX
from sonocadx.engine.tables.reading import Row, Table, read_table
from sonocadx.engine.tables.values import Names, Numbers, pathology

MAX_SCORES = 64
_FOURS = {"4a": 4.25, "4b": 4.5, "4c": 4.75}


class Scores(NamedTuple):
    columns: dict[str, Floats]
    """By heading. NaN where a case has no score."""
    malignant: Flags
    notes: list[str]
    simulated: bool


def score_reader(table: Table, columns: Sequence[str]) -> Callable[[Row, str], float | None]:
    """Only the order of scores matters, so 4a, 4b and 4c can stand between 4 and 5."""
    number = Numbers(table, columns)
    graded = {one for one in columns if any(table.text(row, one).lower() in _FOURS for row in table.rows)}

    def score(row: Row, column: str) -> float | None:
        text = table.text(row, column).lower()
        if column in graded and text == "4":
            raise table.error(row, f"'4' under '{table.heading(column)}' could be 4a, 4b or 4c")
        return _FOURS.get(text) or number.optional(row, column)

    return score


def read_scores(path: Path) -> Scores:
    table = read_table(path, DESCRIBING[:2])
    others = [column for column in table.columns if column not in DESCRIBING]
    # A column of remarks is no score. One that has numbers too is a score with a fault in it.
    columns = [
        one for one in others if any(re.match(r"[-+−.,]*\d", table.text(row, one)) for row in table.rows)
    ]
    if not 1 <= len(columns) <= MAX_SCORES:
        raise InputError(f"{path}: there are {len(columns)} score columns. Give from 1 to {MAX_SCORES}.")
    name, score = Names(table, "case"), score_reader(table, columns)
    rows: dict[str, int] = {}
    for row in table.rows:
        if (first := rows.setdefault(name.required(row), row.number)) != row.number:
            raise table.error(
                row, f"case '{name(row)}' is already in row {first}. Give one row for each case"
            )
    labels = np.array([pathology(table, row, "label").value for row in table.rows])
    values = np.array([[score(row, column) for column in columns] for row in table.rows], float)
    cases, verified = (
        np.array(list(rows)),
        np.isin(labels, [Pathology.BENIGN.value, Pathology.MALIGNANT.value]),
    )
    scores = dict(zip(map(table.heading, columns), values.T, strict=True))
    left_out = {"not known to be benign or malignant": ~verified}
    left_out |= {
        f"from '{heading}', having no score": verified & np.isnan(one) for heading, one in scores.items()
    }
    notes = [
        f"Left out {count_of(chosen.sum(), 'case')} {cause}: {some(cases[chosen].tolist())}."
        for cause, chosen in left_out.items()
        if chosen.any()
    ]
    if unused := [table.heading(one) for one in others if one not in columns]:
        notes.append(f"Columns not used, having no numbers: {some(unused, 10)}.")
    return Scores(
        {heading: one[verified] for heading, one in scores.items()},
        labels[verified] == Pathology.MALIGNANT.value,
        notes + sorted(table.notes),
        any(case.startswith(SIMULATED_PREFIX) for case in rows),
    )
