"""This module measures how far a score moves when the model is trained again (Riley and Collins 2023).

`scores` is runs × cases. NaN stands where a run did not score a case, or had it in its training set.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.stats.measure import Measure, normal_interval
from sonocadx.engine.stats.patients import RESAMPLES, among, patient_numbers, percentile_interval
from sonocadx.engine.stats.repeatability import ratio

UNSTABLE_CROSSING = 0.05
"""A case's decision is unstable if more than this share of its runs cross the threshold."""
_MOST_RESAMPLED = 2500
_CASES_PER_GROUP, _MOST_GROUPS = 30, 10


class CaseInstability(NamedTuple):
    """This holds an entry for each case in each field. NaN means that too few runs scored the case."""

    runs: Indices
    reference: Floats
    mean: Floats
    sigma: Floats
    mape: Floats
    crossing: Floats
    low: Floats
    """This is the 2.5th percentile of the case's scores."""
    high: Floats

    def of(self, chosen: Flags | Indices) -> "CaseInstability":
        columns: list[Any] = [column[chosen] for column in self]
        return CaseInstability(*columns)

    @property
    def ranking(self) -> Indices:
        """Order the cases from the least stable on: by crossing, then by σ. Those with no σ come last."""
        crossing = np.where(np.isnan(self.sigma), np.nan, self.crossing)
        return np.lexsort((-self.sigma, -crossing))


class Instability(NamedTuple):
    """This holds the means over the cases, with intervals from resampling patients."""

    mean_sigma: Measure
    mape: Measure
    unstable_share: Measure


def case_instability(scores: Floats, threshold: float, reference: Floats | None = None) -> CaseInstability:
    """Measure each case against its `reference` score or, where that is absent or NaN, its median."""
    scored = ~np.isnan(scores)
    runs = scored.sum(axis=0)
    low, median, high = percentiles(scores, (2.5, 50, 97.5))
    reference = median if reference is None else np.where(np.isnan(reference), median, reference)

    def from_each(centres: Floats) -> Floats:
        return np.subtract(scores, centres, out=np.zeros_like(scores), where=scored)

    mean = median + ratio(from_each(median).sum(axis=0), runs)
    deviations = from_each(mean)
    crossed = scored & ((scores >= threshold) != (reference >= threshold))
    return CaseInstability(
        runs=runs,
        reference=reference,
        mean=mean,
        sigma=np.sqrt(ratio(np.einsum("ij,ij->j", deviations, deviations), runs - 1)),
        mape=ratio(np.abs(from_each(reference)).sum(axis=0), runs),
        crossing=np.full(len(runs), np.nan) if np.isnan(threshold) else ratio(crossed.sum(axis=0), runs),
        low=low,
        high=high,
    )


def is_unstable(crossing: Floats) -> Floats:
    """Give 1 or 0 for each case, or NaN where its crossing is undefined."""
    # Rounded, or 1 − 0.95 would count as over 5 %.
    return np.where(np.isnan(crossing), np.nan, np.round(crossing, 12) > UNSTABLE_CROSSING)


def instability(cases: CaseInstability, patients: Sequence[str]) -> Instability:
    """Average over the cases. A case whose patient is '' is a patient of its own."""
    unstable = is_unstable(cases.crossing)
    numbers = patient_numbers(patients)
    return Instability(*(patient_mean(values, numbers) for values in (cases.sigma, cases.mape, unstable)))


def patient_mean(values: Floats, patients: Indices | None) -> Measure:
    """Give the mean over lesions a percentile interval by resampling patients. NaN is no value.

    Past 2,500 patients the interval is the normal one that resampling tends to.
    """
    known = ~np.isnan(values)
    if not known.any():
        return Measure(reason="no lesion was scored often enough")
    values, numbers = values[known], among(patients, known)
    numbers = np.arange(len(values)) if numbers is None else numbers
    mean, sizes, totals = float(values.mean()), np.bincount(numbers), np.bincount(numbers, values)
    if len(sizes) > _MOST_RESAMPLED:
        se = float(np.linalg.norm(totals - mean * sizes)) / len(values)
        return normal_interval(mean, se, values.min(), values.max())
    # Sorted, so that the order of the lesions cannot change the interval.
    order = np.lexsort((sizes, totals.round(12)))
    sums = _patient_counts(len(order)) @ np.column_stack([totals, sizes])[order]
    return percentile_interval(mean, sums[:, 0] / sums[:, 1])


@lru_cache(2)
def _patient_counts(patients: int) -> Floats:
    """This is kept, since an analysis asks for many means over the same patients."""
    drawn = np.random.default_rng(0).integers(patients, size=(RESAMPLES, patients), dtype=np.int16)
    counts = np.empty(drawn.shape)
    for row, resample in enumerate(drawn):
        counts[row] = np.bincount(resample, minlength=patients)
    return counts


def percentiles(values: Floats, levels: Sequence[float]) -> Floats:
    """Give levels × columns, as `np.nanpercentile` does down the rows, but without its slow loop."""
    if not len(values):
        return np.full((len(levels), values.shape[1]), np.nan)
    rising, last = np.sort(values, axis=0), np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0)
    places = np.outer(levels, last) / 100
    below = np.take_along_axis(rising, np.floor(places).astype(int), axis=0)
    above = np.take_along_axis(rising, np.ceil(places).astype(int), axis=0)
    return np.asarray(below + (above - below) * (places % 1))


def _positive_counts(runs: Floats, thresholds: Floats) -> Indices:
    """Give runs × rising thresholds: how many of a run's scores are at or above each."""
    run, case = np.nonzero(~np.isnan(runs))
    bins = len(thresholds) + 1
    reached = thresholds.searchsorted(runs[run, case], side="right")
    counts = np.bincount(run * bins + reached, minlength=len(runs) * bins).reshape(len(runs), bins)
    return counts[:, :0:-1].cumsum(axis=1)[:, ::-1]


def net_benefit(risks: Floats, malignant: Flags, thresholds: Floats) -> Floats:
    """Give TP/n − FP/n × t/(1 − t) at each rising threshold t, over the cases that were scored.

    `risks` is one run, or runs × cases for a row from each.
    """
    runs = np.atleast_2d(risks)
    found = _positive_counts(runs[:, malignant], thresholds)
    false = _positive_counts(runs[:, ~malignant], thresholds)
    scored = np.count_nonzero(~np.isnan(runs), axis=1)[:, None]
    benefits = ratio(found - false * thresholds / (1 - thresholds), scored)
    return benefits.reshape(*risks.shape[:-1], len(thresholds))


def calibration_curve(risks: Floats, malignant: Flags) -> tuple[Floats, Floats]:
    """Give the mean risk and the share of cancers in groups of one run's cases. Equal risks stay together."""
    scored = ~np.isnan(risks)
    risks, malignant = risks[scored], malignant[scored]
    groups = min(max(len(risks) // _CASES_PER_GROUP, 2), _MOST_GROUPS)
    group_of = np.sort(risks).searchsorted(risks) * groups // max(len(risks), 1)
    sizes = np.bincount(group_of)
    filled = sizes > 0
    predicted, observed = np.bincount(group_of, risks), np.bincount(group_of, malignant)
    return predicted[filled] / sizes[filled], observed[filled] / sizes[filled]


def sensitivities_at(scores: Floats, malignant: Flags, false_rates: Floats) -> Floats:
    """Give the height of each run's empirical ROC curve at each false-positive rate.

    A run that scored only one class has NaN.
    """
    order = np.argsort(-scores, axis=1)  # NaN goes last.
    falling, is_cancer = np.take_along_axis(scores, order, axis=1), malignant[order]
    scored = ~np.isnan(falling)
    found = np.pad((scored & is_cancer).cumsum(axis=1), ((0, 0), (1, 0)))
    false = np.pad((scored & ~is_cancer).cumsum(axis=1), ((0, 0), (1, 0)))
    # The curve starts at the origin, and has a corner after the last of each group of equal scores.
    corners = np.pad(falling[:, :-1] != falling[:, 1:], ((0, 0), (1, 1)), constant_values=True)
    x, y = ratio(false, false[:, -1:]), ratio(found, found[:, -1:])
    heights = np.full((len(scores), len(false_rates)), np.nan)
    for run in np.flatnonzero(found[:, -1] * false[:, -1]):
        heights[run] = np.interp(false_rates, x[run, corners[run]], y[run, corners[run]])
    return heights
