"""BI-RADS assessment categories are read here, however they are typed."""

import re
from collections import Counter
from collections.abc import Iterable

from sonocadx.engine.core.wording import count_of
from sonocadx.engine.tables.table import Row, Table
from sonocadx.engine.tables.vocabulary import MISSING, folded, letters

# Only the order of these matters. An undivided 4 never meets 4a to 4c.
RANKS = {"1": 1.0, "2": 2.0, "3": 3.0, "4": 4.0, "4a": 4.25, "4b": 4.5, "4c": 4.75, "5": 5.0}
NO_ASSESSMENT = ("0", "6")
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6"}
_CATEGORY = re.compile(
    r"(?P<prefix>(?:(?:acr|us|bi[- ]?rads®?|br|category|cat)[ .:_-]*)*)"
    r"(?P<number>[0-6]|iv|vi?|i{1,3})(?:[.,]0+)?(?:[ -]?(?P<part>[abc]))?"
    r"(?: ?[-–:(,] ?[^\W\d]{4}\D*)?"  # The category's meaning, as in '3 - probably benign'.
)
_NO_ANSWER = {*MISSING, "cannot assess", "can't assess", "not assessable"}


def parse_category(text: str) -> str | None:
    """Return '0' to '6' or '4a' to '4c'; '' if the cell gives no answer; None if it is something else."""
    text = folded(text)
    if text in _NO_ANSWER:
        return ""
    found = _CATEGORY.fullmatch(text)
    if not found:
        return None
    number = _ROMAN.get(found["number"], found["number"])
    if found["part"] and number != "4":
        return None
    return number + (found["part"] or "")


def holds_categories(table: Table, column: str) -> bool:
    """Say whether a column holds categories rather than plain scores, by its heading or by its cells."""
    values = table.values(column)
    heading = letters(table.heading(column))
    is_finer = any(re.fullmatch(r"\d*[.,]0*[1-9]\d*|\d\d+", value) for value in values)
    if ("birads" in heading or "category" in heading) and any(map(parse_category, values)) and not is_finer:
        return True
    found = filter(None, map(_CATEGORY.fullmatch, values))
    return any(match["prefix"] or match["part"] or match["number"] in ("ii", "iii", "iv") for match in found)


class Categories:
    """This reads columns of categories on one scale, and notes what it merges or leaves out."""

    def __init__(self, table: Table, columns: Iterable[str]) -> None:
        self._table = table
        columns = list(columns)
        cells = Counter(text for column in columns for text in table.texts(column))
        self._known = {text: parse_category(text) for text in cells}
        used = set(self._known.values())
        where = f"Under '{table.heading(columns[0])}'" if len(columns) == 1 else "In the categories"
        self.undivided = "4" in used
        """This says whether the scale has a plain 4, and so no 4a, 4b or 4c."""
        if self.undivided and used & {"4a", "4b", "4c"}:
            table.notes.add(f"{where}, 4a, 4b and 4c were merged to 4, since an undivided 4 is used too.")
        if count := sum(cells[text] for text, category in self._known.items() if category in NO_ASSESSMENT):
            table.notes.add(
                f"{where}, left out {count_of(count, 'answer')} of category 0 or 6, "
                "which are no assessment of likelihood."
            )

    def __call__(self, row: Row, column: str) -> str:
        """Return one of `RANKS`, or '' where there is no assessment."""
        text = self._table.text(row, column)
        category = self._known.get(text, "")
        if category is None:
            cause = f"'{text}' under '{self._table.heading(column)}' is not one of the categories"
            raise self._table.error(row, f"{cause} 0 to 6, 4a, 4b or 4c")
        if category in NO_ASSESSMENT:
            return ""
        return category[:1] if self.undivided else category

    def rank(self, row: Row, column: str) -> float | None:
        return RANKS.get(self(row, column))
