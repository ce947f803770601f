"""Welch's test of two means does not assume equal variances."""

from math import nan, sqrt
from typing import NamedTuple

from scipy.special import stdtr, stdtrit

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.stats.measure import Measure


class MeanTest(NamedTuple):
    difference: Measure
    """This is the first mean minus the second."""
    t: float = nan
    df: float = nan
    p: float = nan


def welch_test(first: Floats, second: Floats) -> MeanTest:
    if min(len(first), len(second)) < 2:
        return MeanTest(Measure(reason="it takes two values in each class"))
    if all(group.min() == group.max() for group in (first, second)):
        return MeanTest(Measure(reason="the values do not vary within either class"))
    a, b = (float(group.var(ddof=1)) / len(group) for group in (first, second))
    difference, se = float(first.mean() - second.mean()), sqrt(a + b)
    df = (a + b) ** 2 / (a**2 / (len(first) - 1) + b**2 / (len(second) - 1))
    reach, t = float(stdtrit(df, 0.975)) * se, difference / se
    return MeanTest(
        Measure(difference, difference - reach, difference + reach, se), t, df, float(2 * stdtr(df, -abs(t)))
    )
