"""These test whether a measure differs between subgroups, which are taken to be independent."""

from collections.abc import Sequence
from math import erfc, isnan, nan, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from sonocadx.engine.stats.measure import Z_95, Measure

_NO_SPREAD = 1e-12


class Difference(NamedTuple):
    """This is one subgroup's value minus another's."""

    estimate: Measure
    p: float = nan


class Heterogeneity(NamedTuple):
    """This is Wald's χ² test that all subgroups have the same value."""

    chi_square: float = nan
    df: int = 0
    p: float = nan
    reason: str = ""
    """This says why there is no p."""


def standard_error(measure: Measure) -> float:
    """Give the measure's own, or else the one that the width of its interval implies."""
    return (measure.high - measure.low) / (2 * Z_95) if isnan(measure.se) else measure.se


def has_variance(measure: Measure) -> bool:
    """An AUC of 1 has a standard error of 0, which shows a small subgroup and not a sure one."""
    return not isnan(measure.value) and standard_error(measure) > _NO_SPREAD


def difference(first: Measure, second: Measure) -> Difference:
    value = first.value - second.value
    if not (has_variance(first) and has_variance(second)):
        return Difference(Measure(value, reason=first.reason or second.reason))
    se = sqrt(standard_error(first) ** 2 + standard_error(second) ** 2)
    return Difference(
        Measure(value, value - Z_95 * se, value + Z_95 * se, se), erfc(abs(value) / se / sqrt(2))
    )


def heterogeneity(measures: Sequence[Measure]) -> Heterogeneity:
    """Test the subgroups that have a variance. With two of them, p is that of their difference."""
    usable = list(filter(has_variance, measures))
    if len(usable) < 2:
        return Heterogeneity(reason="it takes two subgroups that are large enough and have a variance")
    values = np.array([measure.value for measure in usable])
    weights = np.array([standard_error(measure) ** -2 for measure in usable])
    chi_square = float(weights @ (values - np.average(values, weights=weights)) ** 2)
    return Heterogeneity(chi_square, len(usable) - 1, float(chdtrc(len(usable) - 1, chi_square)))
