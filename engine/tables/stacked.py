"""A header of several rows, with cells merged across the columns they cover, read as one row."""

import csv
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from itertools import takewhile, zip_longest
from pathlib import Path
from zipfile import BadZipFile

from sonocadx.engine.tables.rating_columns import OF_THE_ROW, words
from sonocadx.engine.tables.reading import HEADER_WITHIN, Row, Table, assemble, sheet_rows

_OF_THE_ROW = set().union(*OF_THE_ROW.values())


def read_stacked(path: Path, headers: Sequence[Collection[str]]) -> Table | None:
    """None if the file has no such header."""
    with suppress(UnicodeDecodeError, csv.Error, BadZipFile):
        for rows in _grids(path):
            if flat := _flatten(rows):
                return assemble(path, iter(flat), headers)
    return None


def _grids(path: Path) -> Iterator[list[Row]]:
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        import openpyxl

        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            yield from [list(sheet_rows(sheet)) for sheet in book.worksheets]
    else:
        for separator in ",;\t":
            with path.open(encoding="utf-8-sig", newline="") as file:
                lines = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
                yield [Row(*row) for row in enumerate(lines, 1)]


def _flatten(rows: list[Row]) -> list[Row]:
    corners = (
        (at, column)
        for at, row in enumerate(rows[:HEADER_WITHIN])
        for column, cell in enumerate(row.cells)
        if words(cell) in OF_THE_ROW["case"]
    )
    at, column = next(corners, (-1, 0))

    def is_tier(row: Row) -> bool:
        # A title has one cell, and a row of data has a case.
        return not any(row.cells[column : column + 1]) and sum(map(bool, row.cells)) > 1

    if at < 0:
        return []
    first = at - len(list(takewhile(is_tier, reversed(rows[:at]))))
    last = at + len(list(takewhile(is_tier, rows[at + 1 : at + 3])))
    if first == last:
        return []
    return [Row(rows[last].number, _headings(rows[first : last + 1])), *rows[last + 1 :]]


def _headings(tiers: list[Row]) -> list[str]:
    headings: list[str] = []
    covering = [""] * len(tiers)
    for cells in zip_longest(*(tier.cells for tier in tiers), fillvalue=""):
        start = next((tier for tier, cell in enumerate(cells) if cell), 0)
        # A merged cell covers those to its right, until something new starts at its tier or above.
        covering[start:] = cells[start:]
        headings.append(cells[-1] if words(cells[-1]) in _OF_THE_ROW else " ".join(filter(None, covering)))
    return headings
