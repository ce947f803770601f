"""These read a cell as a number, an age, a pathology or a name. What could mean two things is refused."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.table import Row, Table
from sonocadx.engine.tables.vocabulary import LABELS, MISSING, YES_NO, folded, roles_of

_MONTH = "(jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
_MADE_A_DATE = re.compile(
    rf"(\d{{4}}-\d\d-\d\d )?\d\d:\d\d:\d\d|\d\d?(-|\. ){_MONTH}(-\d\d)?|{_MONTH}-\d\d|"
    r"\d\d?(?P<mark>[/.])\d\d?(?P=mark)(19|20)\d\d"
)
_ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d\d")
_YEARS = re.compile(r"(\d{1,3}(?:\.\d+)?) ?(y|yo|y\.o|y/o|yrs?|years?)( old)?")
_OLDEST = re.compile(r"> ?89|[>≥]=? ?90|90 ?\+")
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_PLAIN_SIGNS = re.compile(r"[0-9.eE+-]*")
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<mark>[., '’\u00a0\u202f])\d{3}((?P=mark)\d{3})*((?!(?P=mark))[.,]\d+)?"
)


def pathology(table: Table, row: Row, column: str) -> Pathology:
    """Read a label. Codes such as 1 and TRUE count only under a heading that leaves no doubt about them."""
    text = table.text(row, column)
    if label := LABELS.get(text):
        return label
    meanings, value = table.label_meanings(column), folded(text)
    if value not in meanings:
        # One stray value unsettles a whole column of codes, and that is the one to name.
        strays = (other for other in table.rows if _is_stray(table.text(other, column)))
        row = next(strays, row)
        raise table.error(
            row, f"the label '{table.text(row, column)}' is not benign, malignant, normal or unknown"
        )
    if value not in LABELS:
        yes, no = ("1", "0") if value[0].isdigit() else ("true", "false") if len(value) > 3 else ("yes", "no")
        if YES_NO[value] != (meanings[value] is Pathology.MALIGNANT):
            yes, no = no, yes
        table.notes.add(f"Under '{table.heading(column)}', {yes} was read as malignant and {no} as benign.")
    return meanings[value]


def _is_stray(text: str) -> bool:
    return folded(text) not in LABELS and folded(text) not in YES_NO


def check_age(table: Table, row: Row, age: float | None) -> None:
    if age is not None and not 0 <= age <= 125:
        raise table.error(row, f"{age:g} is not an age in years")


class Ages:
    """This reads a column of ages in years, typed as 63, 63 y, 063Y or >89."""

    def __init__(self, table: Table, column: str) -> None:
        self._table, self._column, self._number = table, column, Numbers(table, [column])

    def __call__(self, row: Row) -> float | None:
        text = folded(self._table.text(row, self._column))
        if _OLDEST.fullmatch(text):
            return 90
        years = _YEARS.fullmatch(text)
        age = float(years[1]) if years else self._number.optional(row, self._column)
        check_age(self._table, row, age)
        return age


class Names:
    """This reads a column of identifiers. It refuses look-alikes (a1, A1), and what a spreadsheet altered."""

    def __init__(self, table: Table, column: str) -> None:
        self._table, self._column = table, column
        self._first: dict[str, tuple[str, int]] = {}
        self._known: dict[str, str] = {}
        self._may_be_dates = column in table.columns and "session" in roles_of(table.heading(column))

    def __call__(self, row: Row) -> str:
        text = self._table.text(row, self._column)
        if text not in self._known:
            self._known[text] = self._checked(row, text)
        return self._known[text]

    def required(self, row: Row) -> str:
        self._table.required(row, self._column)
        return self(row)

    def _checked(self, row: Row, text: str) -> str:
        name = unicodedata.normalize("NFC", text)
        key = folded(name)
        if key not in self._first:
            self._check_unaltered(row, name)
        spelling, number = self._first.setdefault(key, (name, row.number))
        if spelling != name:
            how = "letter case" if spelling.casefold() == name.casefold() else "how it is typed"
            raise self._table.error(row, f"'{name}' differs only in {how} from '{spelling}' in row {number}")
        return name

    def _check_unaltered(self, row: Row, name: str) -> None:
        if _MADE_A_DATE.fullmatch(name.casefold()) and not self._may_be_dates:
            fault = "is a date or a time, which a spreadsheet makes of an identifier such as 1-2"
        elif _ROUNDED.fullmatch(name.casefold()):
            fault = "is a long number that a spreadsheet has rounded"
        else:
            return
        where = f"'{name.removesuffix(' 00:00:00')}' under '{self._table.heading(self._column)}'"
        raise self._table.error(row, f"{where} {fault}. Format the column as text, and type it again")


class Numbers:
    """This reads numbers as they are shown, so 60 % is 60. The other cells settle what 1,234 means."""

    def __init__(self, table: Table, columns: Iterable[str]) -> None:
        self._table, self._columns = table, list(columns)
        self._in_per_cent: dict[str, bool] = {}

    @cached_property
    def _decimal_marks(self) -> set[str]:
        texts = (_bare(text) for column in self._columns for text in self._table.texts(column))
        telling = (text for text in texts if _PLAIN.fullmatch(text) and not _GROUPED.fullmatch(text))
        return {mark for text in telling for mark in ".," if mark in text} or {"."}

    def matrix(self) -> Floats:
        """Return rows × columns. A table of nothing but plain numbers is read in one go."""
        columns = [self._table.texts(column) for column in self._columns]
        if all(_PLAIN_SIGNS.fullmatch("".join(texts)) for texts in columns):
            with suppress(ValueError):
                if np.isfinite(values := np.array([list(map(float, texts)) for texts in columns])).all():
                    return values.T
        return np.array([[self(row, column) for column in self._columns] for row in self._table.rows])

    def in_per_cent(self, column: str) -> bool:
        """Say whether any cell of the column has a per-cent sign."""
        if column not in self._in_per_cent:
            self._in_per_cent[column] = "%" in "".join(self._table.texts(column))
        return self._in_per_cent[column]

    def optional(self, row: Row, column: str) -> float | None:
        return None if self._table.text(row, column).casefold() in MISSING else self(row, column)

    def __call__(self, row: Row, column: str) -> float:
        typed = self._table.required(row, column)
        text, cause = _bare(typed), "is not a number"
        grouped = _GROUPED.fullmatch(text)
        if grouped and not _PLAIN.fullmatch(text):
            text = text.replace(grouped["mark"], "")
        elif grouped and self._decimal_marks != {grouped["mark"]}:
            text = ""
            cause = "could hold decimals or thousands. Use decimal points and no grouping throughout"
        if _PLAIN.fullmatch(text) and math.isfinite(value := float(text.replace(",", "."))):
            if typed.endswith("%") or not 0 < value < 1 or not self.in_per_cent(column):
                return value
            cause = "could be a share or a percentage, since others there have a % sign. Give all or none one"
        raise self._table.error(row, f"'{typed}' under '{self._table.heading(column)}' {cause}")


def _bare(text: str) -> str:
    return text.replace("−", "-").removesuffix("%").rstrip()
