"""An XLSX workbook is read here as the text that its cells show."""

import io
import re
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.tables.table import Row, Table

# openpyxl's streaming reader tells neither of merged cells nor of formulas without values.
_MERGED = re.compile(rb'mergeCell ref="(\w+:\w+)"')
_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)><f\b[^>]*?(?:/>|>[^<]*</f>)(?:<v>([^<]*)</v>)?')
_PER_CENT = re.compile(r'(?:[^"\\%]|"[^"]*"|\\.)*%')


@dataclass(frozen=True)
class Worksheet:
    title: str
    hidden: bool
    rows: Iterator[Row]
    xml: bytes
    uncalculated: bool
    """This says whether the program that wrote the workbook left its formulas for Excel to work out."""

    def require_stored_values(self, table: Table) -> None:
        formulas = _FORMULA.findall(self.xml)
        # Some programs store 0 for every formula.
        all_zero = self.uncalculated and all(value == b"0" for *_, value in formulas)
        for column, number, attributes, value in formulas:
            if all_zero or not (value or b't="str"' in attributes):
                raise InputError(
                    f"{table.path}, row {int(number)}: the formulas have no stored values, as in cell "
                    f"{(column + number).decode()}. Open the workbook in Excel or LibreOffice, and save it."
                )

    def fill_merged(self, table: Table) -> None:
        """Repeat a cell that is merged downwards in all its rows."""
        from openpyxl.utils import range_boundaries

        numbers = [row.number for row in table.rows]
        for span in _MERGED.findall(self.xml):
            column, top, _, bottom = range_boundaries(span.decode())
            first, stop = bisect_left(numbers, top), bisect_right(numbers, bottom)
            if numbers[first:stop][:1] == [top] and (value := table.rows[first].cell(column - 1)):
                for at in range(first + 1, stop):
                    row = table.rows[at]
                    before = map(row.cell, range(column - 1))
                    table.rows[at] = Row(row.number, [*before, value, *row.cells[column:]])


@contextmanager
def worksheets(path: Path, content: bytes, most_bytes: int) -> Iterator[list[Worksheet]]:
    """Open a workbook. Damage that shows while its rows are read is refused too."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > most_bytes:
                raise InputError(f"{path}: the table is larger than the limit of {most_bytes // 10**6} MB.")
            with closing(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book:
                uncalculated = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
                yield [
                    Worksheet(
                        title=sheet.title,
                        hidden=sheet.sheet_state != "visible",
                        rows=_sheet_rows(sheet),
                        xml=archive.read(sheet._worksheet_path),
                        uncalculated=uncalculated,
                    )
                    for sheet in book.worksheets
                ]
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML readers raise.
        raise InputError(f"{path}: this is not a readable XLSX workbook ({error}).") from None


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield Row(number, [_cell_text(cell) for cell in cells])


def _cell_text(cell: Any) -> str:
    value = cell.value
    if type(value) not in (int, float):
        return "" if value is None else str(value)
    shown_as = cell.number_format or ""
    if _PER_CENT.match(shown_as):
        return f"{(Decimal(str(value)) * 100).normalize():f}%"
    if value % 1 == 0 and abs(value) < 1e15:
        # An identifier shown as 007 is stored as 7 with the format 000.
        return str(int(value)).zfill(len(shown_as) if re.fullmatch("0+", shown_as) else 0)
    return str(value)
