"""A statistic with its 95 % interval, or the reason why there is none."""

from math import nan
from typing import NamedTuple

Z_95 = 1.959963984540054


class Measure(NamedTuple):
    value: float = nan
    low: float = nan
    high: float = nan
    se: float = nan
    reason: str = ""
    """Why the value is undefined (NaN). Empty if it is defined."""


def normal_interval(value: float, se: float, least: float, most: float) -> Measure:
    value, se = float(value), float(se)
    return Measure(value, max(value - Z_95 * se, least), min(value + Z_95 * se, most), se)
