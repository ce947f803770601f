"""Spearman's rank correlation."""

from math import atanh, nan, sqrt, tanh
from typing import NamedTuple

import numpy as np
from scipy.stats import spearmanr

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.stats.measure import Z_95, Measure


class Correlation(NamedTuple):
    n: int
    rho: Measure
    p: float = nan


def rank_correlation(first: Floats, second: Floats) -> Correlation:
    """On the pairs without NaN. The interval is Fisher's z with Bonett and Wright's (2000) variance."""
    both = ~np.isnan(first) & ~np.isnan(second)
    n = int(both.sum())
    if n < 4:
        return Correlation(n, Measure(reason="it takes four lesions with both values"))
    if not (np.ptp(first[both]) and np.ptp(second[both])):
        return Correlation(n, Measure(reason="one of the two is the same for every lesion"))
    rho, p = map(float, spearmanr(first[both], second[both]))
    if abs(rho) > 1 - 1e-12:
        return Correlation(n, Measure(rho, rho, rho), p)
    reach = Z_95 * sqrt((1 + rho**2 / 2) / (n - 3))
    return Correlation(n, Measure(rho, tanh(atanh(rho) - reach), tanh(atanh(rho) + reach)), p)
