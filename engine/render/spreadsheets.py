"""A table as spreadsheets take it: numbers are numbers, and a case named =1+1 stays text."""

import io
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

from sonocadx.engine.render.table import TextTable
from sonocadx.engine.render.typesetting import name_columns, printable, typeset
from sonocadx.engine.tables.writing import delimited

_NUMBER = re.compile(r"[-−]?(0|[1-9][0-9]{0,8})(\.[0-9]{1,6})?")
_WIDEST = 60


def tab_separated(table: TextTable, marks: Sequence[str]) -> str:
    return delimited(_marked(table, marks), "\t")


def csv_bytes(table: TextTable, marks: Sequence[str]) -> bytes:
    # Without its byte-order mark, Excel garbles κ and σ.
    return delimited(_marked(table, marks)).encode("utf-8-sig")


def xlsx_bytes(sheets: Mapping[str, tuple[TextTable, Sequence[str]]]) -> bytes:
    """A sheet for each table and its marks."""
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book, bold, content = Workbook(), Font(bold=True), io.BytesIO()
    book.remove(book.active)
    for name, (table, marks) in sheets.items():
        sheet, grid = book.create_sheet(name), _cells(table)
        above: list[Sequence[str | Decimal]] = [[printable(table.title)], [" · ".join(marks)]]
        for row, cells in enumerate([*above, *grid, [], [printable(table.note)]], 1):
            for column, value in enumerate(cells, 1):
                cell = sheet.cell(row, column, None if value == "" else value)
                if isinstance(value, Decimal):
                    cell.number_format = f"{0:.{len(str(value).partition('.')[2])}f}"
                elif value:
                    cell.data_type, cell.quotePrefix = "s", True
                if row <= len(above) + 1:
                    cell.font = bold
        for column, values in enumerate(zip(*grid, strict=True), 1):
            width = max(len(str(value)) for value in values) + 3
            sheet.column_dimensions[get_column_letter(column)].width = min(width, _WIDEST)
        sheet.freeze_panes = f"A{len(above) + 2}"
    book.save(content)
    return content.getvalue()


def _marked(table: TextTable, marks: Sequence[str]) -> list[list[str | Decimal]]:
    """Marks go in a column, where they survive sorting and leave the header on the first line."""
    header, *rows = _cells(table)
    return [[*header, "Mark"], *([*row, " · ".join(marks)] for row in rows)] if marks else [header, *rows]


def _cells(table: TextTable) -> list[list[str | Decimal]]:
    table, names = typeset(table), name_columns(table)

    def value(column: int, text: str) -> str | Decimal:
        return Decimal(text.replace("−", "-")) if column not in names and _NUMBER.fullmatch(text) else text

    return [list(table.header), *([value(*cell) for cell in enumerate(row)] for row in table.rows)]
