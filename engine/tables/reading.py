"""Finds the header and the rows of a CSV or XLSX file, however it was laid out."""

import csv
import io
import re
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from sonocadx.engine.core.errors import InputError

MAX_BYTES = 500_000_000
MAX_ROWS = 3_000_000
MAX_COLUMNS = 1000
HEADER_WITHIN = 50
FORMULA_STARTS = ("=", "+", "-", "@")
_UNTIDY = re.compile(r"[^!-&(-~]")  # Anything but visible ASCII without the apostrophe.


class NoHeaderError(InputError):
    """The table may yet be found by other headings."""


class Row(NamedTuple):
    number: int
    """As a spreadsheet shows it."""
    cells: Sequence[str]


@dataclass(frozen=True)
class Table:
    path: Path
    header: Sequence[str]
    columns: dict[str, int]
    """Where each column is, by its `column_key`."""
    rows: list[Row]
    notes: set[str] = field(default_factory=set)
    """What was taken for granted in reading its cells, for the user to be told."""

    def text(self, row: Row, column: str) -> str:
        """Empty if the table has no such column."""
        place = self.columns.get(column)
        return row.cells[place] if place is not None and place < len(row.cells) else ""

    def texts(self, column: str) -> list[str]:
        """`text` of every row."""
        place = self.columns.get(column, MAX_COLUMNS)
        return [row.cells[place] if place < len(row.cells) else "" for row in self.rows]

    def required(self, row: Row, column: str) -> str:
        if text := self.text(row, column):
            return text
        raise self.error(row, f"'{self.heading(column)}' is empty")

    def heading(self, column: str) -> str:
        return " ".join(self.header[self.columns[column]].split())

    def error(self, row: Row, cause: str) -> InputError:
        return InputError(f"{self.path}, row {row.number}: {' '.join(cause.split())}.")


@lru_cache(4096)
def column_key(heading: str) -> str:
    """'Spacing (mm)' and 'spacing_mm' are the same column."""
    return re.sub(r"[\s_()\[\]]+", "_", heading.casefold()).strip("_")


def read_table(path: Path, *headers: Collection[str], most_rows: int = 0) -> Table:
    """Read the table under the first row that has all the columns of one of `headers`."""
    _check_size(path, path.stat().st_size)
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: this kind of workbook cannot be read. Save it as XLSX or CSV.")
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    table = (_read_workbook if is_workbook else _read_text)(path, headers, most_rows or MAX_ROWS)
    if table is None:
        wanted = f"the columns {', '.join(headers[0])}" if headers[0] else "two or more columns"
        raise NoHeaderError(f"{path}: none of the first {HEADER_WITHIN} rows is a header with {wanted}.")
    if not table.rows:
        raise InputError(f"{path}: there are no rows under the header.")
    return table


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path}: the table is larger than the limit of {MAX_BYTES // 10**6} MB.")


def _read_text(path: Path, headers: Sequence[Collection[str]], most_rows: int) -> Table | None:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, row {number}: the text is not UTF-8. Save it as 'CSV UTF-8' or XLSX."
        ) from None
    if text.rstrip(",;\t\n").count("\n") >= most_rows:
        raise _too_long(path, most_rows)
    lines = io.StringIO(text)
    top = list(islice(lines, HEADER_WITHIN))
    # Line by line, so that a stray quote in a title cannot swallow the header.
    for skipped, line in enumerate(top):
        for separator in ",;\t|":
            if _is_header([cell.strip(' "\n') for cell in line.split(separator)], headers):
                lines.seek(sum(map(len, top[:skipped])))
                return assemble(path, _text_rows(path, lines, separator, skipped), headers)
    return None


def _too_long(path: Path, most_rows: int) -> InputError:
    return InputError(f"{path}, row {most_rows + 1}: past the limit of {most_rows:,} rows.")


def _within(path: Path, rows: Iterable[Row], most_rows: int) -> Iterator[Row]:
    for row in rows:
        if row.number > most_rows and any(row.cells):
            raise _too_long(path, most_rows)
        yield row


def _text_rows(path: Path, lines: Iterable[str], separator: str, skipped: int) -> Iterator[Row]:
    number = skipped
    try:
        for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            number += 1
            yield Row(number, cells)
    except csv.Error as error:
        raise InputError(f"{path}, row {number + 1}: a quotation mark is out of place ({error}).") from None


def _read_workbook(path: Path, headers: Sequence[Collection[str]], most_rows: int) -> Table | None:
    import openpyxl

    found: dict[str, Table] = {}
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
            with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
                for sheet in book.worksheets:
                    table = assemble(path, _within(path, sheet_rows(sheet), most_rows), headers)
                    if table and table.rows:
                        _fill_merged(table, archive.read(sheet._worksheet_path))
                        found[sheet.title] = table
    except (InputError, PermissionError):
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML readers raise.
        raise InputError(f"{path}: this is not a readable XLSX workbook ({error}).") from None
    if len(found) > 1:
        raise InputError(f"{path}: the sheets {', '.join(map(repr, found))} each hold a table. Keep one.")
    return next(iter(found.values()), None)


def _fill_merged(table: Table, sheet_xml: bytes) -> None:
    """A cell merged downwards holds for all its rows. openpyxl's streaming reader does not tell of merges."""
    from openpyxl.utils import range_boundaries

    numbers = [row.number for row in table.rows]
    for span in re.findall(rb'mergeCell ref="(\w+:\w+)"', sheet_xml):
        column, top, _, bottom = range_boundaries(span.decode())
        first, stop = bisect_left(numbers, top), bisect_right(numbers, bottom)
        if numbers[first:stop][:1] == [top] and (value := list(table.rows[first].cells[column - 1 : column])):
            for at in range(first + 1, stop):
                number, cells = table.rows[at]
                table.rows[at] = Row(
                    number, [*[*cells, *[""] * column][: column - 1], *value, *cells[column:]]
                )


def sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield Row(number, [_cell_text(cell) for cell in cells])


def _cell_text(cell: Any) -> str:
    value = cell.value
    if type(value) in (int, float) and value % 1 == 0 and abs(value) < 1e15:
        # An identifier shown as 007 is stored as 7 with the format 000.
        zeros = len(cell.number_format) if re.fullmatch("0+", cell.number_format or "") else 0
        return str(int(value)).zfill(zeros)
    return "" if value is None else str(value)


def _is_header(cells: Sequence[str], headers: Sequence[Collection[str]]) -> bool:
    keys = set(map(column_key, cells))
    return len(keys - {""}) > 1 and any(keys.issuperset(map(column_key, header)) for header in headers)


def _tidy(path: Path, row: Row) -> Row:
    if 0 < len(row.cells) <= MAX_COLUMNS and row.cells[-1] and not _UNTIDY.search("".join(row.cells)):
        return row
    cells = [cell.replace("\0", "").strip().strip("\u200b\ufeff") for cell in row.cells]
    while cells and not cells[-1]:
        cells.pop()
    if len(cells) > MAX_COLUMNS:
        raise InputError(f"{path}, row {row.number}: past the limit of {MAX_COLUMNS} columns.")
    # An apostrophe is how a spreadsheet, and our own writer, keep "=1+1" as text.
    return Row(row.number, [c[1:] if c[:1] == "'" and c[1:2] in FORMULA_STARTS else c for c in cells])


def assemble(path: Path, raw: Iterator[Row], headers: Sequence[Collection[str]]) -> Table | None:
    rows = (_tidy(path, row) for row in raw)
    head = next((row for row in islice(rows, HEADER_WITHIN) if _is_header(row.cells, headers)), None)
    if head is None:
        return None
    table = Table(path, head.cells, {}, [])
    for place, key in enumerate(map(column_key, head.cells)):
        if key in table.columns:
            raise table.error(head, f"two columns are called '{head.cells[place]}'")
        if key and (place, key) != (0, "unnamed:_0"):
            table.columns[key] = place
    # R and pandas write row numbers in a first column without a name.
    unnamed = [place for place, heading in enumerate(head.cells) if place and not heading]
    for row in rows:
        if len(row.cells) > len(head.cells) or (
            unnamed and any(any(row.cells[at : at + 1]) for at in unnamed)
        ):
            raise table.error(
                row, "a value has no heading above it. Look for a stray separator or decimal comma"
            )
        if row.cells and row.cells != head.cells:
            table.rows.append(row)
    return table
