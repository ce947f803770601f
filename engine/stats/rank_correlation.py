"""This module computes Spearman's rank correlation."""

from math import atanh, erfc, nan, sqrt, tanh
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Floats, Indices
from sonocadx.engine.stats.measure import Z_95, Measure
from sonocadx.engine.stats.patients import among, bootstrap

_RESAMPLES = 500


class Correlation(NamedTuple):
    n: int
    rho: Measure
    p: float = nan


def rank_correlation(first: Floats, second: Floats, patients: Indices | None = None) -> Correlation:
    """Correlate the pairs without NaN. The interval is Fisher's z with Bonett and Wright's (2000) variance.

    Where a patient has several lesions, the variance of z comes from resampling patients, and p from that.
    """
    from scipy.stats import spearmanr  # Not at the top: it would add a third of a second to every command.

    both = ~np.isnan(first) & ~np.isnan(second)
    n = int(both.sum())
    if n < 4:
        return Correlation(n, Measure(reason="it takes four lesions with both values"))
    if not (np.ptp(first[both]) and np.ptp(second[both])):
        return Correlation(n, Measure(reason="one of the two is the same for every lesion"))
    rho, p = map(float, spearmanr(first[both], second[both]))
    if abs(rho) > 1 - 1e-12:
        return Correlation(n, Measure(rho, rho, rho), p)
    se = sqrt((1 + rho**2 / 2) / (n - 3))
    if (clusters := among(patients, both)) is not None:
        x, y = first[both], second[both]
        resampled = bootstrap(lambda drawn: _fisher_z(x[drawn], y[drawn]), n, clusters, resamples=_RESAMPLES)
        if resampled.se > 0:
            se, p = resampled.se, erfc(abs(atanh(rho)) / resampled.se / sqrt(2))
    reach = Z_95 * se
    return Correlation(n, Measure(rho, tanh(atanh(rho) - reach), tanh(atanh(rho) + reach)), p)


def _fisher_z(first: Floats, second: Floats) -> float:
    from scipy.stats import rankdata

    if not (np.ptp(first) and np.ptp(second)):
        return nan
    rho = float(np.corrcoef(rankdata(first), rankdata(second))[0, 1])
    return atanh(rho) if abs(rho) < 1 else nan
