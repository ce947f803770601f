"""A table is a header and numbered rows of text, whichever kind of file held them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.vocabulary import folded, label_meanings

MAX_COLUMNS = 5000


class Row(NamedTuple):
    """A row has the number that a spreadsheet shows for it."""

    number: int
    cells: Sequence[str]

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    path: Path
    header: Sequence[str]
    columns: dict[str, int]
    """This says where each column is, by its role if it was given one, or else by its `column_key`."""
    rows: list[Row]
    notes: set[str] = field(default_factory=set)
    """These tell the user what was taken for granted in reading the cells."""
    sheets: str = ""
    """If several sheets were joined, this is the column that holds their names."""
    _meanings: dict[str, dict[str, Pathology]] = field(default_factory=dict, init=False, compare=False)

    def text(self, row: Row, column: str) -> str:
        """Return a cell, which is empty if the table has no such column."""
        place = self.columns.get(column)
        return row.cells[place] if place is not None and place < len(row.cells) else ""

    def texts(self, column: str) -> list[str]:
        """Return the `text` of every row."""
        place = self.columns.get(column, MAX_COLUMNS)
        return [row.cells[place] if place < len(row.cells) else "" for row in self.rows]

    def values(self, column: str) -> set[str]:
        """Return the distinct cells of a column, `folded`."""
        return set(map(folded, set(self.texts(column))))

    def label_meanings(self, column: str) -> dict[str, Pathology]:
        """Return the pathology that each of a column's `values` stands for, where that is beyond doubt."""
        if column not in self._meanings:
            heading = self.heading(column) if column in self.columns else ""
            self._meanings[column] = label_meanings(heading, self.values(column))
        return self._meanings[column]

    def required(self, row: Row, column: str) -> str:
        if text := self.text(row, column):
            return text
        raise self.error(row, f"'{self.heading(column)}' is empty")

    def heading(self, column: str) -> str:
        return " ".join(self.header[self.columns[column]].split())

    def error(self, row: Row, cause: str) -> InputError:
        sheet = f", sheet '{self.text(row, self.sheets)}'" if self.sheets else ""
        return InputError(f"{self.path}{sheet}, row {row.number}: {' '.join(cause.split())}.")


@lru_cache(4096)
def column_key(heading: str) -> str:
    """Return the name by which a column is looked up: 'Spacing (mm)' is 'spacing_mm'."""
    return re.sub(r"[\s_()\[\]]+", "_", heading.casefold()).strip("_")
