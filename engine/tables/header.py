"""The header is found here, under any titles, and one of several rows is joined into one."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.tables.table import MAX_COLUMNS, Row, Table, column_key
from sonocadx.engine.tables.vocabulary import roles_of

HEADER_WITHIN = 50
MAX_TIERS = 3
FORMULA_STARTS = ("=", "+", "-", "@")
_UNUSUAL = re.compile(r"[^ -&(-~]")  # Anything but printable ASCII without the apostrophe.
_OF_THE_ROW = {"case", "label", "patient", "age", "histology", "verification", "site", "reader", "session"}

Headers = Sequence[Collection[str]]


def is_header(cells: Sequence[str], headers: Headers) -> bool:
    """Say whether a row has all the columns of one of `headers`, by their keys or their roles."""
    keys = set(map(column_key, cells)) - {""}
    names = keys.union(*map(roles_of, cells))
    return len(keys) > 1 and any(names.issuperset(map(column_key, header)) for header in headers)


def assemble(path: Path, raw: Iterator[Row], headers: Headers) -> Table | None:
    """Return the table under the first header, or None if there is no header near the top."""
    rows = (_tidy(path, row) for row in raw)
    top = list(islice(rows, HEADER_WITHIN + MAX_TIERS))
    at = next((at for at, row in enumerate(top[:HEADER_WITHIN]) if is_header(row.cells, headers)), None)
    if at is None:
        return None
    first, last = _tiers(top, at)
    head = top[at] if first == last else Row(top[last].number, _joined(top[first : last + 1]))
    table = Table(path, head.cells, {}, [])
    for place, key in enumerate(map(column_key, head.cells)):
        if key in table.columns:
            raise table.error(head, f"two columns are called '{head.cells[place]}'")
        if key and (place, key) != (0, "unnamed:_0"):
            table.columns[key] = place
    # R and pandas write row numbers in a first column without a name.
    unnamed = [place for place, heading in enumerate(head.cells) if place and not heading]
    for row in chain(top[last + 1 :], rows):
        if len(row.cells) > len(head.cells) or (unnamed and any(map(row.cell, unnamed))):
            raise table.error(
                row, "a value has no heading above it. Look for a stray separator or decimal comma"
            )
        is_rule = len(row.cells) == 1 and not row.cells[0].strip("`-=_")
        if row.cells and row.cells != head.cells and not is_rule:
            table.rows.append(row)
    return table


def _tidy(path: Path, row: Row) -> Row:
    if _UNUSUAL.search("".join(row.cells)):
        cells = [_unescaped(cell.replace("\0", "").strip().strip("\u200b\ufeff")) for cell in row.cells]
    else:
        cells = list(map(str.strip, row.cells))
    while cells and not cells[-1]:
        cells.pop()
    if len(cells) > MAX_COLUMNS:
        raise InputError(f"{path}, row {row.number}: past the limit of {MAX_COLUMNS} columns.")
    return Row(row.number, cells)


def _unescaped(cell: str) -> str:
    """Remove the apostrophe by which a spreadsheet, and our own writer, keep =1+1 as text."""
    return cell[1:] if cell[:1] == "'" and cell[1:2] in FORMULA_STARTS else cell


def _tiers(top: list[Row], at: int) -> tuple[int, int]:
    """Return the first and last row of a header. Rows join it only if it is incomplete without them."""
    case = next((place for place, cell in enumerate(top[at].cells) if "case" in roles_of(cell)), None)
    first = last = at
    while case is not None and last - first + 1 < MAX_TIERS:
        headings = _joined(top[first : last + 1]) if first < last else top[at].cells
        keys = [key for key in map(column_key, headings) if key]
        repeats = len(set(keys)) < len(keys)
        below = top[last + 1] if last + 1 < len(top) else Row(0, [])
        unheaded = any(cell and not heading for cell, heading in zip_longest(below.cells, top[at].cells))
        if _continues_header(below, top[at], case) and (repeats or (unheaded and last == at)):
            last += 1
        elif repeats and first and sum(map(bool, top[first - 1].cells)) > 1:
            first -= 1
        else:
            break
    return first, last


def _continues_header(row: Row, head: Row, case: int) -> bool:
    """Say whether a row is more of the header: a row of data has a case of its own."""
    return (
        row.cell(case) in ("", head.cell(case)) and row.cells != head.cells and sum(map(bool, row.cells)) > 1
    )


def _joined(tiers: list[Row]) -> list[str]:
    headings: list[str] = []
    covering = [""] * len(tiers)
    for cells in zip_longest(*(tier.cells for tier in tiers), fillvalue=""):
        start = next((tier for tier, cell in enumerate(cells) if cell), 0)
        # A merged cell covers those to its right, until something new starts at its tier or above.
        covering[start:] = cells[start:]
        stands_alone = _OF_THE_ROW.intersection(roles_of(cells[-1]))
        headings.append(cells[-1] if stands_alone else " ".join(filter(None, covering)))
    return headings
