"""Patients are the unit of every interval, since one patient's lesions are not independent.

Throughout `stats`, `patients` gives each lesion its patient's number, and None means one lesion each.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import isnan

import numpy as np

from sonocadx.engine.core.arrays import Counts, Flags, Floats, Indices
from sonocadx.engine.stats.measure import Measure

RESAMPLES = 2000


def patient_numbers(names: Sequence[str]) -> Indices | None:
    """Number each lesion's patient. A lesion with no patient named is a patient of its own.

    Returns None if no patient has several lesions.
    """
    numbers: dict[str | int, int] = {}
    patients = [numbers.setdefault(name or lesion, len(numbers)) for lesion, name in enumerate(names)]
    return np.array(patients, np.int64) if len(numbers) < len(names) else None


def patient_codes(patients: Indices | None, lesions: int) -> list[str]:
    """Name the patients by their numbers, since a table's own names for them must not be stored."""
    return [f"p{number + 1}" for number in (range(lesions) if patients is None else patients)]


def among(patients: Indices | None, chosen: Flags | Indices) -> Indices | None:
    """Number the patients of the chosen lesions afresh from 0. Returns None if they have one each."""
    if patients is None:
        return None
    distinct, numbers = np.unique(patients[chosen], return_inverse=True)
    return numbers if len(distinct) < len(numbers) else None


def resampled_counts(lesions: int, patients: Indices | None, seed: int, resamples: int = RESAMPLES) -> Floats:
    """Draw whole patients with replacement, and say how often each lesion came: resamples × lesions."""
    patients = among(patients, np.arange(lesions))
    units = lesions if patients is None else int(patients.max()) + 1
    draws = _draws(units, seed, resamples)
    return (draws if patients is None else draws[:, patients]).astype(float)


@lru_cache(maxsize=1)  # An analysis gives one statistic after another the same draws.
def _draws(units: int, seed: int, resamples: int) -> Counts:
    return (
        np.random.default_rng(seed).multinomial(units, np.full(units, 1 / units), resamples).astype(np.int32)
    )


def percentile_interval(value: float, resampled: Floats) -> Measure:
    """Put the 2.5th and 97.5th percentiles of the resamples around a value, passing over undefined ones."""
    resampled = resampled[np.isfinite(resampled)]
    if isnan(value) or len(resampled) < 2:
        return Measure(value)
    low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
    return Measure(float(value), low, high, float(resampled.std(ddof=1)))


def bootstrap(
    statistic: Callable[[Indices], float],
    lesions: int,
    patients: Indices | None = None,
    seed: int = 0,
    resamples: int = RESAMPLES,
) -> Measure:
    """Give any statistic a percentile interval by resampling patients.

    `statistic` takes the places of the drawn lesions, with repeats, and returns NaN where it is undefined.
    """
    if not lesions:
        return Measure(reason="there are no lesions")
    places = np.arange(lesions)
    counts = resampled_counts(lesions, patients, seed, resamples).astype(np.int64)
    return percentile_interval(
        statistic(places), np.array([statistic(np.repeat(places, drawn)) for drawn in counts], float)
    )


def bootstrap_mean(values: Floats, patients: Indices | None = None, seed: int = 0) -> Measure:
    """Give the mean over lesions a percentile interval by resampling patients. NaN is no value."""
    known = ~np.isnan(values)
    if not known.any():
        return Measure(reason="no lesion has a value")
    counts = resampled_counts(int(known.sum()), among(patients, known), seed)
    return percentile_interval(float(values[known].mean()), counts @ values[known] / counts.sum(axis=1))
