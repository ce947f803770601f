"""Makes text and tables fit for a page."""

import re
import textwrap
from collections.abc import Iterator

from sonocadx.engine.reports.text import TextTable

LINE_CHARACTERS = 118
"""How many characters of a table fit across the page."""
_PADDING = 3
_LONGEST_UNBROKEN = 26
_WIDEST = 75
_NAMES = {"case", "lesion", "patient", "reader", "session"}
_FIGURES = re.compile(r"([-+−0-9.,%±<=()\s]|to)+")
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Word and Excel refuse a file that holds a control character."""
    return _UNPRINTABLE.sub("\ufffd", text)


def name_columns(table: TextTable) -> set[int]:
    """Those that hold names, however like numbers they look."""
    return {place for place, title in enumerate(table.header) if title.lower() in _NAMES}


def is_figures(cell: str) -> bool:
    """Whether it is a number, perhaps with an interval."""
    return bool(_FIGURES.fullmatch(cell))


def typeset(table: TextTable) -> TextTable:
    """With true minus signs, which a spreadsheet also cannot take for the start of a formula."""
    names = name_columns(table)

    def cell(column: int, text: str) -> str:
        return re.sub(r"(?<!\d)-", "−", text) if column not in names and is_figures(text) else printable(text)

    header = [printable(title.replace("\n", " ")) for title in table.header]
    rows = [[cell(*one) for one in enumerate(row)] for row in table.rows]
    return TextTable(printable(table.title), header, rows, printable(table.note))


def without_repeats(table: TextTable) -> list[list[str]]:
    """The rows, with a group's name in the first column only once."""
    above = ["", *(row[0] for row in table.rows)]
    return [
        ["" if first == before and not is_figures(first) else first, *rest]
        for (first, *rest), before in zip(table.rows, above, strict=False)
    ]


def column_shares(table: TextTable) -> list[float]:
    """Of the page's width. What the least widths leave over goes to the columns that would wrap."""
    least = _least_widths(table)
    columns = zip(table.header, *table.rows, strict=True)
    wanted = [
        max(0, min(max(map(len, cells)), _WIDEST) + _PADDING - at)
        for cells, at in zip(columns, least, strict=True)
    ]
    granted = min(1, max(0, LINE_CHARACTERS - sum(least)) / max(sum(wanted), 1))
    widths = [at + granted * more for at, more in zip(least, wanted, strict=True)]
    return [one / sum(widths) for one in widths]


def _least_widths(table: TextTable) -> list[int]:
    """Of each column, in characters, if headings and long cells wrap."""
    widths = []
    for title, *cells in zip(table.header, *table.rows, strict=True):
        lines = [*textwrap.wrap(title, 9, break_long_words=False), *cells]
        widths.append(_PADDING + min(max(map(len, lines), default=0), _LONGEST_UNBROKEN))
    return widths


def page_wide_parts(table: TextTable) -> Iterator[TextTable]:
    """The table, cut into parts that fit across the page. Each repeats the columns that name the rows."""
    widths = _least_widths(table)
    for kept in range(1, min(3, len(widths)) + 1):
        if len({tuple(row[:kept]) for row in table.rows}) == len(table.rows):
            break
    parts = [list(range(kept))]
    for column in range(kept, len(widths)):
        if sum(widths[at] for at in (*parts[-1], column)) > LINE_CHARACTERS:
            parts.append(list(range(kept)))
        parts[-1].append(column)
    for part in parts:
        header, *rows = ([row[at] for at in part] for row in (table.header, *table.rows))
        yield table._replace(header=header, rows=rows)


def file_stem(title: str) -> str:
    """Plain letters and digits, so that no name in a title can make it a path."""
    spelled = title.lower().replace("κ", "kappa").replace("σ", "sigma")
    return textwrap.shorten(" ".join(re.findall("[a-z0-9]+", spelled)), 60, placeholder="").replace(" ", "-")
