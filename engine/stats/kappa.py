"""Agreement between two readings. An answer is a category's number, or negative if there is none."""

from functools import lru_cache
from math import isnan, nan

import numpy as np

from sonocadx.engine.core.arrays import Floats, Indices
from sonocadx.engine.stats.measure import Measure, normal_interval
from sonocadx.engine.stats.repeatability import median_estimate, ratio

RESAMPLES = 2000
_NO_CASES = Measure(reason="no case has an answer in both readings")
_NO_VARIETY = Measure(reason="both readings always gave the same one answer")
_BANDS = ((0, "poor"), (0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"))


def band(kappa: float) -> str:
    """Landis and Koch's word for a κ."""
    words = (word for limit, word in _BANDS if round(kappa, 9) <= limit)
    return "" if isnan(kappa) else next(words, "almost perfect")


def confusion(first: Indices, second: Indices, categories: int) -> Indices:
    """Counts of the cases that both answered: a row for each answer of the first."""
    both = (first >= 0) & (second >= 0)
    cells = first[both] * categories + second[both]
    return np.bincount(cells, minlength=categories**2).reshape(categories, categories)


def scale_weights(steps: int, power: int) -> Floats:
    """Credit for a near miss on an ordered scale: linear with power 1, quadratic with 2."""
    places = np.linspace(0, 1, steps)
    return 1 - abs(places[:, None] - places) ** power


def cohen_kappa(counts: Indices, weights: Floats | None = None) -> Measure:
    """With the large-sample standard error of Fleiss, Cohen and Everitt (1969)."""
    if not (n := counts.sum()):
        return _NO_CASES
    if counts.diagonal().max() == n:
        return _NO_VARIETY
    weights = np.eye(len(counts)) if weights is None else weights
    shares = counts / n
    rows, columns = shares.sum(axis=1), shares.sum(axis=0)
    chance = rows @ weights @ columns
    kappa = ((weights * counts).sum() / n - chance) / (1 - chance)
    influence = weights - np.add.outer(weights @ columns, rows @ weights) * (1 - kappa)
    variance = (shares * (influence - (shares * influence).sum()) ** 2).sum() / (n * (1 - chance) ** 2)
    return normal_interval(kappa, np.sqrt(variance), -1, 1)


def observed_agreement(counts: Indices) -> float:
    return float(ratio(counts.trace(), counts.sum()))


def pabak(counts: Indices, declared: int) -> float:
    """κ as it would be if all the declared categories were equally common."""
    return (declared * observed_agreement(counts) - 1) / (declared - 1)


def gwet_ac1(counts: Indices, declared: int) -> float:
    shares = ratio(counts.sum(axis=0) + counts.sum(axis=1), 2 * counts.sum())
    chance = float(shares @ (1 - shares)) / (declared - 1)
    return (observed_agreement(counts) - chance) / (1 - chance)


def pooled_kappa(first: Indices, second: Indices, seed: int) -> Measure:
    """(mean pₒ − mean pₑ) / (1 − mean pₑ) over the columns of cases × descriptors.

    The interval resamples whole cases, since one case's descriptors are not independent.
    """
    used = ((first >= 0) & (second >= 0)).any(axis=1)
    if not used.any():
        return _NO_CASES
    kappas = _pooled(first[used], second[used], _case_counts(int(used.sum()), seed))
    if isnan(kappas[0]):
        return _NO_VARIETY
    _, low, high = median_estimate(kappas[1:])
    return Measure(float(kappas[0]), low, high, nan)


@lru_cache(maxsize=1)  # Most pairs of a study have the same cases.
def _case_counts(cases: int, seed: int) -> Floats:
    """The sample itself, then its resamples."""
    draws = np.random.default_rng(seed).multinomial(cases, np.full(cases, 1 / cases), RESAMPLES)
    return np.vstack([np.ones(cases), draws])


def _pooled(first: Indices, second: Indices, case_counts: Floats) -> Floats:
    missed, expected = np.zeros((2, len(case_counts)))
    for a, b in zip(first.T, second.T, strict=True):
        both = (a >= 0) & (b >= 0)
        answers = np.union1d(a[both], b[both])
        marks = np.column_stack([a != b, a[:, None] == answers, b[:, None] == answers]) & both[:, None]
        differing, in_a, in_b = np.split(case_counts @ marks.astype(float), [1, 1 + len(answers)], axis=1)
        n = in_a.sum(axis=1)
        # A descriptor that no case answers adds nothing to either sum.
        missed += np.nan_to_num(ratio(differing[:, 0], n))
        expected += np.nan_to_num(1 - ratio((in_a * in_b).sum(axis=1), n**2))
    return 1 - ratio(missed, expected)
