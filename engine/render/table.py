"""A table of results has cells that read as rounded text and keep their numbers in full."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self, SupportsInt

from sonocadx.engine.core.arrays import Flags
from sonocadx.engine.stats.measure import Measure

UNDEFINED = "undefined"


class Number(str):
    """A number reads as its rounded text, in a sentence or a cell. A spreadsheet gets its `value`.

    Joining it to other text gives plain text, so a cell should hold one number or estimate and no more.
    """

    value: float

    def __new__(cls, text: str, value: float = math.nan) -> Self:
        cell = super().__new__(cls, text)
        cell.value = value
        return cell


class Estimated(Number):
    """An estimate is a number with an interval. A spreadsheet gets the ends in columns of their own."""

    low: float
    high: float

    def __new__(
        cls, text: str, value: float = math.nan, low: float = math.nan, high: float = math.nan
    ) -> Self:
        cell = super().__new__(cls, text, value)
        cell.low, cell.high = low, high
        return cell


class TextTable(NamedTuple):
    """A table has a title, and cells that are each text, a `Number` or an `Estimated`."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""

    def __str__(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        grid = [self.header, ["-" * width for width in widths], *self.rows]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in grid]
        return "\n".join(filter(None, [self.title, *lines, self.note]))


def number(value: float, digits: int = 3) -> Number:
    return Number(UNDEFINED if math.isnan(value) else f"{value:z.{digits}f}", float(value))


def whole(count: SupportsInt) -> Number:
    return Number(f"{int(count):,}", int(count))


def percent(share: float, digits: int = 0) -> Number:
    """Show a share in per cent. Its value stays the share, as in a spreadsheet's per-cent cell."""
    return Number(UNDEFINED if math.isnan(share) else f"{100 * share:z.{digits}f} %", float(share))


def count_and_share(members: Flags, group: Flags) -> Number:
    """Show how many of a group are members, and their share of it."""
    count = int((members & group).sum())
    return Number(f"{count:,} ({percent(count / group.sum())})", count) if group.any() else whole(0)


def interval(estimate: Measure | Sequence[float], digits: int = 3, scale: float = 1) -> Estimated:
    """Show a value and the two ends of its interval, which are the first three items of `estimate`."""
    value, low, high = (number(scale * part, digits) for part in estimate[:3])
    text = value if UNDEFINED in (value, low, high) else f"{value} ({low} to {high})"
    return Estimated(text, value.value, low.value, high.value)


def percent_interval(estimate: Measure | Sequence[float], digits: int = 0) -> Estimated:
    """Show a share and its interval in per cent, such as 90 % (84 to 95)."""
    share, low, high = map(float, estimate[:3])
    text: str = percent(share, digits)
    if not math.isnan(share + low + high):
        text = f"{text} ({100 * low:z.{digits}f} to {100 * high:z.{digits}f})"
    return Estimated(text, share, low, high)


def p_value(p: float, equals: str = "") -> Number:
    return Number("< 0.001" if p < 0.001 else equals + number(p), float(p))


def explained(note: str, reasons: Iterable[str]) -> str:
    """Follow a table's note with why some of its cells are undefined."""
    causes = "; ".join(dict.fromkeys(filter(None, reasons)))
    return f"{note} Undefined: {causes}.".lstrip() if causes else note
