"""Whether a measure differs between subgroups, which are taken to be independent."""

from collections.abc import Sequence
from math import erfc, isnan, nan, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from sonocadx.engine.stats.measure import Z_95, Measure

_NO_SPREAD = 1e-12


class Difference(NamedTuple):
    """One subgroup's value minus another's."""

    estimate: Measure
    p: float = nan


class Heterogeneity(NamedTuple):
    """Wald's χ² test that all subgroups have the same value."""

    chi_square: float = nan
    df: int = 0
    p: float = nan
    reason: str = ""
    """This says why there is no p."""


def standard_error(measure: Measure) -> float:
    """Give the measure's own, or else the one that the width of its interval implies."""
    return (measure.high - measure.low) / (2 * Z_95) if isnan(measure.se) else measure.se


def difference(first: Measure, second: Measure) -> Difference:
    value = first.value - second.value
    if isnan(value):
        return Difference(Measure(reason=first.reason or second.reason))
    se = sqrt(standard_error(first) ** 2 + standard_error(second) ** 2)
    if not se > _NO_SPREAD:
        return Difference(Measure(value))
    return Difference(
        Measure(value, value - Z_95 * se, value + Z_95 * se, se), erfc(abs(value) / se / sqrt(2))
    )


def heterogeneity(measures: Sequence[Measure]) -> Heterogeneity:
    """Test the subgroups that have an interval. With two of them, p is that of their difference."""
    usable = [measure for measure in measures if not isnan(measure.value + standard_error(measure))]
    if len(usable) < 2:
        return Heterogeneity(reason="it takes two subgroups with an interval")
    values = np.array([measure.value for measure in usable])
    errors = np.array([standard_error(measure) for measure in usable])
    if np.count_nonzero(errors <= _NO_SPREAD) > 1:
        return Heterogeneity(reason="several subgroups have no variance")
    # Contrasts, since weights by inverse variance would fail on a subgroup with an AUC of 1.
    contrasts = values[1:] - values[0]
    chi_square = float(contrasts @ np.linalg.solve(np.diag(errors[1:] ** 2) + errors[0] ** 2, contrasts))
    return Heterogeneity(chi_square, len(contrasts), float(chdtrc(len(contrasts), chi_square)))
