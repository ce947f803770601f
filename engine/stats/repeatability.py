"""These functions summarise a bootstrap, case by case. NaN means undefined."""

from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Counts, Flags, Floats, Indices

Numbers = Floats | Indices | Counts | float

PAPER_CASES = 1251
PAPER_BLOCK = 60
_QUANTILES = np.array([0.5, 0.025, 0.975])


class Estimate(NamedTuple):
    """An estimate is a value with the 2.5th and 97.5th percentiles around it."""

    value: float
    low: float
    high: float


UNDEFINED = Estimate(np.nan, np.nan, np.nan)


def defined(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def median_estimate(values: Floats) -> Estimate:
    """The percentiles are NumPy's, in a fifth of its time."""
    if not (rising := np.sort(defined(values))).size:
        return UNDEFINED
    return Estimate(*np.interp(_QUANTILES * (len(rising) - 1), np.arange(len(rising)), rising).tolist())


def mean_estimate(values: Floats) -> Estimate:
    return median_estimate(values)._replace(value=mean_and_sd(values)[0])


def mean_and_sd(values: Floats) -> tuple[float, float]:
    values = defined(values)
    mean = float(values.mean()) if values.size else np.nan
    return mean, float(values.std(ddof=1)) if values.size > 1 else np.nan


def ratio(numerator: Numbers, denominator: Numbers) -> Floats:
    """Divide, giving NaN and not infinity where the denominator is not positive."""
    return np.asarray(numerator / np.where(np.greater(denominator, 0), denominator, np.nan))


def running_mean(values: Floats) -> Floats:
    return ratio(np.nancumsum(values), np.cumsum(~np.isnan(values)))


def auc_632plus(apparent: Floats, test: Floats) -> Floats:
    """Give Efron and Tibshirani's .632+ estimate in each iteration, with 0.5 as the no-information AUC."""
    test = np.maximum(test, 0.5)
    overfit = np.where(apparent > test, ratio(apparent - test, apparent - 0.5), 0)
    weight = 0.632 / (1 - 0.368 * overfit)
    return (1 - weight) * apparent + weight * test


def case_moments(moments: Floats) -> tuple[Indices, Floats, Floats]:
    """Say from a tally how often each case was tested, and the mean and SD (divisor n − 1) of its outputs."""
    tests, first, total, squares = moments.T
    offset = ratio(total, tests)
    sigma = np.sqrt(ratio(np.maximum(squares - total * offset, 0), tests - 1))
    return tests.astype(np.int64), first + offset, sigma


def crossing_share(above: Counts, tests: Indices) -> Floats:
    """Give the share of each case's outputs on the side of the threshold that it visits less: 0 to 0.5."""
    positive = ratio(above, tests)
    return np.minimum(positive, 1 - positive)


def case_bins(mean: Floats, sigma: Floats, bins: int) -> tuple[Floats, Floats]:
    """Say where each case's histogram starts, and how wide its bins are."""
    width = np.nan_to_num(sigma) / 2
    return mean - width * bins / 2, width


def values_in_bins(counts: Counts, low: float, width: float) -> Floats:
    """Make values that would give this histogram, spread evenly in each bin."""
    places = [place + (np.arange(count) + 0.5) / count for place, count in enumerate(counts)]
    return np.asarray(low + width * np.concatenate(places))


class Block(NamedTuple):
    cases: Indices
    low: float
    high: float
    mean_sigma: float
    sd_sigma: float
    malignant_share: float


def default_block_size(cases: int) -> int:
    """Give the paper's 60, in proportion for a smaller study, and at least 5."""
    return min(PAPER_BLOCK, max(5, round(PAPER_BLOCK * cases / PAPER_CASES)))


def profile(mean: Floats, sigma: Floats, malignant: Flags, block_size: int) -> list[Block]:
    """Cut the cases into blocks in order of mean output, without the lowest and highest 2.5 %."""
    known = np.flatnonzero(~np.isnan(sigma))
    dropped = len(known) // 40
    order = known[np.argsort(mean[known], kind="stable")][dropped : len(known) - dropped]
    if not order.size:
        return []
    starts = np.arange(0, len(order), block_size)
    stops = np.append(starts[1:], len(order))
    sizes = stops - starts
    mean_sigma = np.add.reduceat(sigma[order], starts) / sizes
    squares = np.add.reduceat((sigma[order] - np.repeat(mean_sigma, sizes)) ** 2, starts)
    columns = (
        mean[order[starts]],
        mean[order[stops - 1]],
        mean_sigma,
        np.sqrt(ratio(squares, sizes - 1)),
        np.add.reduceat(malignant[order], starts, dtype=np.int64) / sizes,
    )
    rows = zip(starts, *(column.tolist() for column in columns), strict=True)
    return [Block(order[start : start + block_size], *row) for start, *row in rows]


def envelope(aimed: Floats, other: Floats, target: float) -> Indices:
    """Trace the convex hull of the 95 % of points whose `aimed` is nearest the target.

    Of points equally near, those whose `other` is nearer its median are kept.
    """
    known = np.flatnonzero(~np.isnan(aimed + other))
    if not known.size:
        return known
    off_target = np.round(np.abs(aimed[known] - target), 12)
    nearest = known[np.lexsort((np.abs(other[known] - np.median(other[known])), off_target))]
    kept = nearest[: -(-95 * len(known) // 100)]
    return kept[_convex_hull(np.column_stack([aimed[kept], other[kept]]))]


def _convex_hull(points: Floats) -> Indices:
    from scipy.spatial import ConvexHull  # It is slow to load, and most users of this module need no hull.

    # Qhull refuses points on a line, which small test sets do give.
    if np.linalg.matrix_rank(points - points[0], tol=1e-9) < 2:
        return np.lexsort(points.T)[[0, -1]]
    return np.asarray(ConvexHull(points).vertices, np.int64)
