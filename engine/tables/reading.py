"""Every CSV or XLSX table is read here, however it was laid out."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.tables.header import HEADER_WITHIN, Headers, assemble, is_header
from sonocadx.engine.tables.roles import with_roles
from sonocadx.engine.tables.table import Row, Table, column_key
from sonocadx.engine.tables.workbook import worksheets

MAX_BYTES = 500_000_000
MAX_ROWS = 3_000_000
WORKBOOKS = (".xlsx", ".xlsm")


class NoHeaderError(InputError):
    """The table may yet be found by other headings."""


def read_table(
    path: Path, *headers: Collection[str], optional: Iterable[str] = (), sheets_as: str = ""
) -> Table:
    """Read the table under the first row that has all the columns of one of `headers`.

    A column is asked for by its role in the vocabulary, or else by its heading. Those of the header, and
    those of the `optional` roles, are then found under that name, whatever the file calls them.
    With `sheets_as`, a workbook's sheets are joined, and their names fill the column of that role.
    """
    without_sheets = [[name for name in header if name != sheets_as] for header in headers]
    table = find_table(path, without_sheets, MAX_ROWS, sheets_as)
    header = next((header for header in headers if is_header(table.header, [header])), headers[0])
    table = with_roles(table, dict.fromkeys([*map(column_key, header), *optional]))
    if absent := [name for name in header if column_key(name) not in table.columns]:
        raise NoHeaderError(f"{path}: no column holds the {absent[0]}. Call one {absent[0]}.")
    return table


def find_table(
    path: Path, headers: Headers, most_rows: int, sheets_as: str = "", content: bytes | None = None
) -> Table:
    """Read a table as `read_table` does, but leave each column under its own heading.

    `content` is given for a member of an archive, which cannot be opened by its path.
    """
    if content is None and path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: the table is larger than the limit of {MAX_BYTES // 10**6} MB.")
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: this kind of workbook cannot be read. Save it as XLSX or CSV.")
    content = path.read_bytes() if content is None else content
    if path.suffix.lower() in WORKBOOKS:
        table = _read_workbook(path, content, headers, most_rows, sheets_as)
    else:
        table = _read_text(path, content, headers, most_rows)
    if table is None:
        wanted = f"the columns {', '.join(headers[0])}" if headers[0] else "two or more columns"
        raise NoHeaderError(f"{path}: none of the first {HEADER_WITHIN} rows is a header with {wanted}.")
    if not table.rows:
        raise InputError(f"{path}: there are no rows under the header.")
    return table


def _read_text(path: Path, content: bytes, headers: Headers, most_rows: int) -> Table | None:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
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
            if is_header(_split(line, separator), headers):
                titles = [Row(at, _split(title, separator)) for at, title in enumerate(top[:skipped], 1)]
                lines.seek(sum(map(len, top[:skipped])))
                return assemble(path, _text_rows(path, titles, lines, separator), headers)
    return None


def _split(line: str, separator: str) -> list[str]:
    return [cell.strip(' "\n') for cell in line.split(separator)]


def _text_rows(path: Path, titles: list[Row], lines: Iterable[str], separator: str) -> Iterator[Row]:
    yield from titles
    number = len(titles)
    try:
        for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            number += 1
            yield Row(number, cells)
    except csv.Error as error:
        raise InputError(f"{path}, row {number + 1}: a quotation mark is out of place ({error}).") from None


def _too_long(path: Path, most_rows: int) -> InputError:
    return InputError(f"{path}, row {most_rows + 1}: past the limit of {most_rows:,} rows.")


def _within(path: Path, rows: Iterable[Row], most_rows: int) -> Iterator[Row]:
    for row in rows:
        if row.number > most_rows and any(row.cells):
            raise _too_long(path, most_rows)
        yield row


def _read_workbook(
    path: Path, content: bytes, headers: Headers, most_rows: int, sheets_as: str
) -> Table | None:
    found: dict[str, Table] = {}
    with worksheets(path, content, MAX_BYTES) as sheets:
        for sheet in sheets:
            table = None if sheet.hidden else assemble(path, _within(path, sheet.rows, most_rows), headers)
            if table and table.rows:
                sheet.require_stored_values(table)
                sheet.fill_merged(table)
                found[sheet.title] = table
    if not found:
        return None
    if len(found) > 1 and not sheets_as:
        raise InputError(f"{path}: the sheets {', '.join(map(repr, found))} each hold a table. Keep one.")
    table = _joined(path, found, sheets_as) if len(found) > 1 else next(iter(found.values()))
    if hidden := [f"'{sheet.title}'" for sheet in sheets if sheet.hidden]:
        table.notes.add(f"Hidden sheets were not read: {', '.join(hidden)}.")
    return table


def _joined(path: Path, tables: dict[str, Table], role: str) -> Table:
    """Put the sheets under one another, matching their columns by heading."""
    tables = {title: with_roles(table, ("case", role)) for title, table in tables.items()}
    headings = {column: table.heading(column) for table in tables.values() for column in table.columns}
    # Sheets that name their readers themselves still need their own names, for messages.
    names = "sheet_name" if role in headings else role
    headings.pop(names, None)
    rows = [
        Row(row.number, [*(table.text(row, column) for column in headings), title])
        for title, table in tables.items()
        for row in table.rows
    ]
    places = {column: place for place, column in enumerate([*headings, names])}
    how = f"Each sheet was read as one {role}" if names == role else "These sheets were read as one table"
    return Table(path, [*headings.values(), names], places, rows, {f"{how}: {', '.join(tables)}."}, names)
