"""Tables as text, and numbers as they appear in them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

UNDEFINED = "undefined"


class TextTable(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""

    def __str__(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        grid = [self.header, ["-" * width for width in widths], *self.rows]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in grid]
        return "\n".join(filter(None, [self.title, *lines, self.note]))


def number(value: float, digits: int = 3) -> str:
    return UNDEFINED if math.isnan(value) else f"{value:z.{digits}f}"


def percent(share: float) -> str:
    return UNDEFINED if math.isnan(share) else f"{100 * share:.0f} %"


def interval(estimate: Sequence[float], digits: int = 3, scale: float = 1) -> str:
    value, low, high = (number(scale * part, digits) for part in estimate)
    return value if value == UNDEFINED else f"{value} ({low} to {high})"


def p_value(p: float, equals: str = "") -> str:
    return "< 0.001" if p < 0.001 else equals + number(p)
