"""These say how well repeated measurements agree: intraclass correlations and Bland–Altman limits."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtri

from sonocadx.engine.core.arrays import Floats, Indices
from sonocadx.engine.stats.measure import Z_95, Measure
from sonocadx.engine.stats.patients import percentile_interval, resampled_counts
from sonocadx.engine.stats.repeatability import mean_and_sd, ratio

FORMS = ("ICC(1,1)", "ICC(A,1)", "ICC(C,1)", "ICC(1,k)", "ICC(A,k)", "ICC(C,k)")
HEADLINE = "ICC(A,1)"
_NOISE = 1e-12


class Limits(NamedTuple):
    """These are the mean difference, and 1.96 SD to either side."""

    bias: float
    low: float
    high: float


def limits_of_agreement(differences: Floats) -> Limits:
    mean, sd = mean_and_sd(differences)
    return Limits(mean, mean - Z_95 * sd, mean + Z_95 * sd)


def intraclass(values: Floats, patients: Indices | None = None, seed: int = 0) -> dict[str, Measure]:
    """Compute McGraw and Wong's six forms, from cases × readings with nothing missing.

    The intervals come from the F distribution or, if patients have several lesions, from resampling them.
    """
    n, k = values.shape
    if n < 2 or k < 2:
        return dict.fromkeys(FORMS, Measure(reason="it takes two cases with a value in two readings"))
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
    if patients is not None:
        resampled = _resampled(centred, resampled_counts(n, patients, seed))
        single = [
            percentile_interval(form.value, forms) for form, forms in zip(single, resampled, strict=True)
        ]
    return dict(zip(FORMS, [*single, *(_of_the_mean(form, k) for form in single)], strict=True))


def _resampled(values: Floats, counts: Floats) -> list[Floats]:
    """Give the three single-measure forms in each resample, from how often it holds each case."""
    n, k = counts.sum(axis=1), values.shape[1]
    of_reading = counts @ values / n[:, None]
    of_mean = n * k * of_reading.mean(axis=1) ** 2
    of_cases = k * (counts @ values.mean(axis=1) ** 2) - of_mean
    of_rest = counts @ (values**2).sum(axis=1) - of_mean - of_cases
    cases, readings = of_cases / (n - 1), n * of_reading.var(axis=1, ddof=1)
    within, error = of_rest / (n * (k - 1)), (of_rest - (k - 1) * readings) / ((n - 1) * (k - 1))
    return [
        ratio(cases - within, cases + (k - 1) * within),
        ratio(cases - error, cases + (k - 1) * error + k * (readings - error) / n),
        ratio(cases - error, cases + (k - 1) * error),
    ]


def _quantiles(n: int, df: float) -> tuple[float, float, float]:
    """Give what the cases' mean square is scaled by for the estimate and its two limits."""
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
    """Take Spearman and Brown's step from one reading to the mean of k. It has a pole at −1 / (k − 1)."""
    parts = np.array([single.value, single.low, single.high])
    value, low, high = ratio(k * parts, 1 + (k - 1) * parts).tolist()
    return (
        Measure(reason="the readings contradict each other") if np.isnan(value) else Measure(value, low, high)
    )
