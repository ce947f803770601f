"""Dates are read as people type them. The other dates settle what 01/02/2024 is, or it is refused."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from sonocadx.engine.tables.table import Row, Table
from sonocadx.engine.tables.vocabulary import MISSING

_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?!\d)(.*)", re.ASCII)
_CLEAR = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


class Dates:
    def __init__(self, table: Table, columns: Iterable[str]) -> None:
        self._table = table
        texts = {table.text(row, column) for column in columns for row in table.rows}
        found = [match for match in map(_YEAR_LAST.fullmatch, texts) if match]
        self._day_first = {int(match[1]) > 12 for match in found if max(int(match[1]), int(match[3])) > 12}
        self._known: dict[str, datetime | None] = {}

    def __call__(self, row: Row, column: str) -> datetime | None:
        """Return the time, in UTC unless the cell names a zone."""
        text = self._table.text(row, column)
        if text not in self._known:
            time = None if text.casefold() in MISSING else self._parse(row, text)
            self._known[text] = time and time.replace(tzinfo=time.tzinfo or UTC)
        return self._known[text]

    def _parse(self, row: Row, text: str) -> datetime:
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        spaced = " ".join(re.sub(r"[-/.,]|(?<=\d)(st|nd|rd|th)\b", " ", text).split())
        for day in self._formats(row, text):
            for clock in _CLOCKS:
                with suppress(ValueError):
                    return datetime.strptime(spaced, day + clock)
        raise self._table.error(row, f"'{text}' is not a date. Write dates like 2024-01-31")

    def _formats(self, row: Row, text: str) -> Iterable[str]:
        found = _YEAR_LAST.fullmatch(text)
        if not found:
            return _CLEAR
        if len(found[4]) == 2:
            raise self._table.error(
                row, f"any part of '{text}' could be the year. Write dates like 2024-01-31"
            )
        if len(self._day_first) != 1 and int(found[1]) != int(found[3]):
            raise self._table.error(
                row,
                f"the dates do not settle whether '{text}' has the day or the month first. "
                "Write them like 2024-01-31",
            )
        return ["%d %m %Y" if True in self._day_first else "%m %d %Y"]
