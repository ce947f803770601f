"""What a cell means: a number, a pathology, a case. What could mean two things is refused."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.reading import Row, Table

MISSING = {
    "",
    "-",
    "–",
    "?",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "unknown",
    "not available",
    "not applicable",
}
LABELS = {
    **dict.fromkeys(["benign", "b", "ben", "benigne", "benigno"], Pathology.BENIGN),
    **dict.fromkeys(["malignant", "m", "mal", "malig", "maligne", "maligno", "cancer"], Pathology.MALIGNANT),
    **dict.fromkeys([*MISSING, "pending", "indeterminate"], Pathology.UNKNOWN),
    "normal": Pathology.NORMAL,
}
BINARY = {"0": Pathology.BENIGN, "1": Pathology.MALIGNANT}
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_PLAIN_SIGNS = re.compile(r"[0-9.eE+-]*")
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<mark>[., '’\u00a0\u202f])\d{3}((?P=mark)\d{3})*((?!(?P=mark))[.,]\d+)?"
)


def folded(text: str) -> str:
    """Without what a reader of the cell would not notice: letter case, wide forms, spacing, a full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def pathology(table: Table, row: Row, column: str) -> Pathology:
    text = table.text(row, column)
    if text in BINARY:
        table.notes.add(f"Under '{table.heading(column)}', 1 was read as malignant and 0 as benign.")
        return BINARY[text]
    if not (label := LABELS.get(text) or LABELS.get(folded(text))):
        raise table.error(row, f"the label '{text}' is not benign, malignant, normal or unknown")
    return label


def check_age(table: Table, row: Row, age: float | None) -> None:
    if age is not None and not 0 <= age <= 125:
        raise table.error(row, f"{age:g} is not an age in years")


class Names:
    """Reads a column of identifiers. Two that look alike, as a1 and A1 do, are ambiguous, and refused."""

    def __init__(self, table: Table, column: str) -> None:
        self._table, self._column = table, column
        self._first: dict[str, tuple[str, int]] = {}

    def __call__(self, row: Row) -> str:
        name = unicodedata.normalize("NFC", self._table.text(row, self._column))
        spelling, number = self._first.setdefault(folded(name), (name, row.number))
        if spelling != name:
            how = "letter case" if spelling.casefold() == name.casefold() else "how it is typed"
            raise self._table.error(row, f"'{name}' differs only in {how} from '{spelling}' in row {number}")
        return name

    def required(self, row: Row) -> str:
        self._table.required(row, self._column)
        return self(row)


class Numbers:
    """Reads numbers with a decimal point or comma. The other values in `columns` settle what 1,234 means."""

    def __init__(self, table: Table, columns: Iterable[str]) -> None:
        self._table, self._columns = table, list(columns)

    @cached_property
    def _decimal_marks(self) -> set[str]:
        texts = (text.replace("−", "-") for column in self._columns for text in self._table.texts(column))
        telling = (text for text in texts if _PLAIN.fullmatch(text) and not _GROUPED.fullmatch(text))
        return {mark for text in telling for mark in ".," if mark in text} or {"."}

    def matrix(self) -> Floats:
        """Rows × columns. A table of nothing but plain numbers with decimal points is read in one go."""
        columns = [self._table.texts(column) for column in self._columns]
        if all(_PLAIN_SIGNS.fullmatch("".join(texts)) for texts in columns):
            with suppress(ValueError):
                if np.isfinite(values := np.array([list(map(float, texts)) for texts in columns])).all():
                    return values.T
        return np.array([[self(row, column) for column in self._columns] for row in self._table.rows])

    def optional(self, row: Row, column: str) -> float | None:
        return None if self._table.text(row, column).casefold() in MISSING else self(row, column)

    def __call__(self, row: Row, column: str) -> float:
        typed = self._table.required(row, column)
        text, cause = typed.replace("−", "-"), "is not a number"
        grouped = _GROUPED.fullmatch(text)
        if grouped and not _PLAIN.fullmatch(text):
            text = text.replace(grouped["mark"], "")
        elif grouped and self._decimal_marks != {grouped["mark"]}:
            text, cause = (
                "",
                "could hold decimals or thousands. Use decimal points and no grouping throughout",
            )
        if _PLAIN.fullmatch(text) and math.isfinite(value := float(text.replace(",", "."))):
            return value
        raise self._table.error(row, f"'{typed}' under '{self._table.heading(column)}' {cause}")
