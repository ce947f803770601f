"""How well repeated measurements of the same cases agree: intraclass correlations and Bland–Altman limits."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtri

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.stats.measure import Z_95, Measure
from sonocadx.engine.stats.repeatability import mean_and_sd

FORMS = ("ICC(1,1)", "ICC(A,1)", "ICC(C,1)", "ICC(1,k)", "ICC(A,k)", "ICC(C,k)")
HEADLINE = "ICC(A,1)"
_NOISE = 1e-12


class Limits(NamedTuple):
    """The mean difference, and 1.96 SD to either side."""

    bias: float
    low: float
    high: float


def limits_of_agreement(differences: Floats) -> Limits:
    mean, sd = mean_and_sd(differences)
    return Limits(mean, mean - Z_95 * sd, mean + Z_95 * sd)


def intraclass(values: Floats) -> dict[str, Measure]:
    """McGraw and Wong's six forms, from cases × readings with nothing missing."""
    n, k = values.shape
    if n < 2 or k < 2:
        return dict.fromkeys(FORMS, Measure(reason="it takes two cases with a probability in two readings"))
    centred = values - values.mean()
    of_case, of_reading = centred.mean(axis=1), centred.mean(axis=0)
    cases, readings = k * of_case.var(ddof=1), n * of_reading.var(ddof=1)
    if cases <= _NOISE * (values**2).mean():
        return dict.fromkeys(FORMS, Measure(reason="the cases do not differ"))
    within = ((centred - of_case[:, None]) ** 2).sum() / (n * (k - 1))
    error = ((centred - of_case[:, None] - of_reading) ** 2).sum() / ((n - 1) * (k - 1))
    single = [
        _from_f_ratio(cases, within, n * (k - 1), n, k),
        _absolute(cases, readings, error, n, k),
        _from_f_ratio(cases, error, (n - 1) * (k - 1), n, k),
    ]
    return dict(zip(FORMS, [*single, *(_of_the_mean(one, k) for one in single)], strict=True))


def _quantiles(n: int, df: float) -> tuple[float, float, float]:
    """What the cases' mean square is scaled by for the estimate and its two limits."""
    return 1, 1 / fdtri(n - 1, df, 0.975), fdtri(df, n - 1, 0.975)


def _from_f_ratio(cases: float, noise: float, df: int, n: int, k: int) -> Measure:
    value, low, high = (float((f * cases - noise) / (f * cases + (k - 1) * noise)) for f in _quantiles(n, df))
    return Measure(value, low, high)


def _absolute(cases: float, readings: float, error: float, n: int, k: int) -> Measure:
    if readings + error <= _NOISE * cases:
        return Measure(1.0, 1.0, 1.0)
    rest = (k - 1) * error + k * (readings - error) / n
    icc = (cases - error) / (cases + rest)
    a, b = k * icc * readings, (n * (1 + (k - 1) * icc) - k * icc) * error
    df = (k - 1) * (n - 1) * (a + b) ** 2 / ((n - 1) * a**2 + b**2)  # Satterthwaite's
    with np.errstate(all="ignore"):  # With next to no degrees of freedom there are no limits.
        value, low, high = (float((f * cases - error) / (f * cases + rest)) for f in _quantiles(n, df))
    return Measure(value, low, high)


def _of_the_mean(single: Measure, k: int) -> Measure:
    """Spearman and Brown's step from one reading to the mean of k. It has a pole at −1 / (k − 1)."""
    value, low, high = (k * r / (1 + (k - 1) * r) if 1 + (k - 1) * r > 0 else np.nan for r in single[:3])
    return (
        Measure(reason="the readings contradict each other") if np.isnan(value) else Measure(value, low, high)
    )
