"""This module fits a table across a page. Widths are in millimetres, estimated for 8-point Arial."""

from collections.abc import Iterator
from functools import lru_cache

from sonocadx.engine.render.table import TextTable
from sonocadx.engine.render.typesetting import is_figures

TEXT_MM = 174
_EM_MM, _PADDING_MM, _BOLD = 2.82, 3.0, 1.08
_LONGEST_WORD_MM, _WIDEST_MM = 40, 115
_SHORT_LINES = 32


def page_wide_parts(table: TextTable) -> Iterator[TextTable]:
    """Cut a table into parts that fit across the page. Each repeats the columns that name the rows."""
    widths = [least for least, _ in _widths(table)]
    for kept in range(1, min(3, len(widths)) + 1):
        if len({tuple(row[:kept]) for row in table.rows}) == len(table.rows):
            break
    parts = [list(range(kept))]
    for column in range(kept, len(widths)):
        if len(parts[-1]) > kept and sum(widths[at] for at in (*parts[-1], column)) > TEXT_MM:
            parts.append(list(range(kept)))
        parts[-1].append(column)
    for part in parts:
        header, *rows = ([row[at] for at in part] for row in (table.header, *table.rows))
        yield table._replace(header=header, rows=rows)


def column_widths(table: TextTable) -> list[float]:
    """Fill the line. Room to spare goes first to the columns that need least of it not to wrap."""
    needs = _widths(table)
    widths = [least for least, _ in needs]
    order = sorted(range(len(needs)), key=lambda at: needs[at][1] - needs[at][0])
    for served, at in enumerate(order):
        widths[at] = min(needs[at][1], widths[at] + max(TEXT_MM - sum(widths), 0) / (len(order) - served))
    return [TEXT_MM * width / sum(widths) for width in widths]


def is_short(table: TextTable) -> bool:
    """Say whether to keep a table on one page."""
    return sum(1 + len("".join(row)) // 100 for row in table.rows) <= _SHORT_LINES


def without_repeats(table: TextTable) -> list[list[str]]:
    """Give the rows, with a group's name in the first column only once."""
    above = ["", *(row[0] for row in table.rows)]
    return [
        ["" if first == before and not is_figures(first) else first, *rest]
        for (first, *rest), before in zip(table.rows, above, strict=False)
    ]


def _widths(table: TextTable) -> list[tuple[float, float]]:
    """Give each column's width if it wraps, and if it does not. A number and its interval never wrap."""
    found = []
    for title, *cells in zip(table.header, *table.rows, strict=True):
        pieces = {piece for cell in cells for piece in ([cell] if is_figures(cell) else cell.split())}
        least = max([0, *map(_width, pieces), *(_BOLD * _width(word) for word in title.split())])
        whole = max([least, *map(_width, set(cells))])
        found.append((min(least, _LONGEST_WORD_MM) + _PADDING_MM, min(whole, _WIDEST_MM) + _PADDING_MM))
    return found


@lru_cache(4096)
def _width(text: str) -> float:
    def ems(character: str) -> float:
        if character in " .,:;'()-fijlrtI/":
            return 0.31
        return 1 if character in "mwMW%" or character > "\u2e80" else 0.71 if character.isupper() else 0.56

    return _EM_MM * sum(map(ems, text))
