"""A table goes to a spreadsheet with its numbers in full, while a case named =1+1 stays text."""

import io
import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from sonocadx.engine.render.table import UNDEFINED, Estimated, Number, TextTable
from sonocadx.engine.render.typesetting import name_columns, printable, typeset
from sonocadx.engine.tables.writing import delimited

_PLAIN_NUMBER = re.compile(r"[-−]?(0|[1-9][0-9]{0,8})(\.[0-9]{1,6})?")
_WIDEST = 60


class SheetCell(NamedTuple):
    """A sheet's cell has a value, and the number format that shows it as the table did."""

    value: str | float
    number_format: str = "General"


def sheet_cells(table: TextTable) -> list[list[SheetCell]]:
    """Give the header and the rows. A column of estimates is followed by two for the intervals' ends."""
    shown, names = typeset(table), name_columns(table)
    grid: list[list[SheetCell]] = [[] for _ in range(1 + len(table.rows))]
    for column, title in enumerate(shown.header):
        has_intervals = any(isinstance(row[column], Estimated) for row in table.rows)
        grid[0].append(SheetCell(title))
        if has_intervals:
            grid[0] += [SheetCell(f"{title}, low"), SheetCell(f"{title}, high")]
        for cells, row, shown_row in zip(grid[1:], table.rows, shown.rows, strict=True):
            cell = row[column]
            cells.append(SheetCell(shown_row[column]) if column in names else _value(cell, shown_row[column]))
            if has_intervals:
                cells += _ends(cell)
    return grid


def _value(cell: str, shown: str) -> SheetCell:
    if isinstance(cell, Number) and math.isfinite(cell.value):
        return SheetCell(cell.value, _number_format(cell))
    # Results that release 0.1.0 stored have only the text of their numbers.
    if _PLAIN_NUMBER.fullmatch(cell):
        text = cell.replace("−", "-")
        return SheetCell(float(text) if "." in text else int(text), _number_format(cell))
    return SheetCell(shown)


def _ends(cell: str) -> list[SheetCell]:
    if not isinstance(cell, Estimated):
        return [SheetCell(""), SheetCell("")]
    ends = cell.low, cell.high
    return [SheetCell(end, _number_format(cell)) if math.isfinite(end) else SheetCell("") for end in ends]


def _number_format(cell: str) -> str:
    first = re.search(r"[0-9][0-9,]*(?:\.([0-9]+))?( %)?", cell)
    if not first:
        return "General"
    return f"{0:.{len(first[1] or '')}f}{first[2] or ''}"


def table_records(table: TextTable) -> list[dict[str, str | float | None]]:
    """Give each row by the titles of its columns. What is empty or undefined is None."""
    header, *rows = sheet_cells(table)
    return [
        {
            str(title.value): None if cell.value in ("", UNDEFINED) else cell.value
            for title, cell in zip(header, row, strict=True)
        }
        for row in rows
    ]


def tab_separated(table: TextTable, marks: Sequence[str]) -> str:
    return delimited(_marked(table, marks), "\t")


def csv_bytes(table: TextTable, marks: Sequence[str]) -> bytes:
    # Without its byte-order mark, Excel garbles κ and σ.
    return delimited(_marked(table, marks)).encode("utf-8-sig")


def _marked(table: TextTable, marks: Sequence[str]) -> list[list[str | Decimal]]:
    """Put the marks in a column, where they survive sorting and leave the header on the first line."""
    header, *rows = ([_written(cell) for cell in row] for row in sheet_cells(table))
    if not marks:
        return [header, *rows]
    return [[*header, "Mark"], *([*row, " · ".join(marks)] for row in rows)]


def _written(cell: SheetCell) -> str | Decimal:
    """Text has no number format, so a number keeps the final zeros that the table showed."""
    if isinstance(cell.value, str):
        return cell.value
    exact, shown = Decimal(str(cell.value)), re.fullmatch(r"0\.(0+)", cell.number_format)
    padded = Decimal(f"{exact:.{len(shown[1])}f}") if shown else exact
    return padded if padded == exact else exact


def xlsx_bytes(sheets: Mapping[str, tuple[TextTable, Sequence[str]]]) -> bytes:
    """Write a workbook with a sheet for each table and its marks."""
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book, bold, content = Workbook(), Font(bold=True), io.BytesIO()
    book.remove(book.active)
    for name, (table, marks) in sheets.items():
        sheet, grid = book.create_sheet(name), sheet_cells(table)
        above = [[SheetCell(printable(table.title))], [SheetCell(" · ".join(marks))]]
        for row, cells in enumerate([*above, *grid, [], [SheetCell(printable(table.note))]], 1):
            for column, (value, number_format) in enumerate(cells, 1):
                cell = sheet.cell(row, column, None if value == "" else value)
                if not isinstance(value, str):
                    cell.number_format = number_format
                elif value:
                    cell.data_type, cell.quotePrefix = "s", True
                if row <= len(above) + 1:
                    cell.font = bold
        for column, down in enumerate(zip(*grid, strict=True), 1):
            width = max(8, *(len(cell.value) for cell in down if isinstance(cell.value, str))) + 3
            sheet.column_dimensions[get_column_letter(column)].width = min(width, _WIDEST)
        sheet.freeze_panes = f"A{len(above) + 2}"
    book.save(content)
    return content.getvalue()
