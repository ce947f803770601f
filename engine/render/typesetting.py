"""These functions make text and tables fit for a document or a spreadsheet."""

import re
import textwrap

from sonocadx.engine.render.table import TextTable

_NAMES = {"case", "lesion", "patient", "reader", "session"}
_FIGURES = re.compile(r"([-+−0-9.,%±<=()\s]|to)+")
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Replace control characters, since Word and Excel refuse a file that holds one."""
    return _UNPRINTABLE.sub("\ufffd", text)


def prose(text: str) -> str:
    """Give a sentence true minus signs."""
    return re.sub(r"(?<=[\s(])-(?=\d+\.\d)", "−", printable(text))


def name_columns(table: TextTable) -> set[int]:
    """Find the columns that hold names, however like numbers they look."""
    return {place for place, title in enumerate(table.header) if title.lower() in _NAMES}


def is_figures(cell: str) -> bool:
    """Say whether a cell is a number, perhaps with an interval."""
    return bool(_FIGURES.fullmatch(cell))


def typeset(table: TextTable) -> TextTable:
    """Give a table true minus signs, which a spreadsheet cannot take for the start of a formula."""
    names = name_columns(table)

    def cell(column: int, text: str) -> str:
        return re.sub(r"(?<!\d)-", "−", text) if column not in names and is_figures(text) else printable(text)

    header = [printable(title.replace("\n", " ")) for title in table.header]
    rows = [[cell(*placed) for placed in enumerate(row)] for row in table.rows]
    return TextTable(printable(table.title), header, rows, prose(table.note))


def file_stem(title: str) -> str:
    """Reduce a title to plain letters and digits, so that no name in it can make it a path."""
    spelled = title.lower().replace("κ", "kappa").replace("σ", "sigma")
    return textwrap.shorten(" ".join(re.findall("[a-z0-9]+", spelled)), 60, placeholder="").replace(" ", "-")
