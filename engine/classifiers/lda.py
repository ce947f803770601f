"""This is linear discriminant analysis from per-case sums, so that a refit never touches a view."""

import numpy as np

from sonocadx.engine.classifiers.linear import score_views as score_views
from sonocadx.engine.classifiers.model import Views, WeightedModel
from sonocadx.engine.classifiers.wide_lda import WideLda
from sonocadx.engine.classifiers.width import is_wide, shrinks_below
from sonocadx.engine.core.arrays import Cases, Counts, Flags, Floats, Indices, Keys
from sonocadx.engine.core.compiled import inner, kernel
from sonocadx.engine.core.simd import (
    DOUBLES,
    LINE_DOUBLES,
    load,
    load_line,
    spread,
    store,
    total,
    whole_lanes,
    zeros,
)
from sonocadx.engine.stats.sets import Sets

# A standardised feature with less variance than this, once the others are known, adds nothing.
_SINGULAR = 1e-10
_CASES_IN_CACHE = 16 * DOUBLES


class Lda(WeightedModel):
    """The covariance is pooled with divisor n − 2. The output is the log-likelihood ratio, with no prior."""

    def __init__(self, table: Views) -> None:
        # LDA does not depend on scale or origin, so this leaks nothing. It keeps the sums well conditioned.
        self._centre, self._sd = table.values.mean(axis=0), table.values.std(axis=0)
        views, first = (table.values - self._centre) / self._sd, table.starts[:-1]
        sums = np.add.reduceat(np.column_stack([np.ones(len(views)), views]), first).T
        # Filled in place: with many cases and features this is the largest array of a run.
        pairs, cases = np.transpose(np.triu_indices(views.shape[1])), len(first)
        self._statistics = zeros(2 * len(sums) + len(pairs), -(-cases // DOUBLES) * DOUBLES, np.float64)
        self._statistics[: 2 * len(sums), :cases] = np.vstack(
            [sums * ~table.malignant, sums * table.malignant]
        )
        for row, (i, j) in enumerate(pairs, 2 * len(sums)):
            self._statistics[row, :cases] = np.add.reduceat(views[:, i] * views[:, j], first)
        self._case_means = whole_lanes(sums[1:] / sums[0] * self._sd[:, None], DOUBLES)

    def iterations_per_batch(self, n: int) -> int:
        return max(32, 10_000_000 // int(self._statistics.size))

    def fit(self, counts: Counts, keys: Keys, masks: Flags | None = None) -> Floats:
        """Give rows of each feature's centre, the intercept and the slopes; NaN for a singular covariance."""
        if masks is None:
            masks = np.ones((len(counts), len(self._centre)), bool)
        size, sums = len(self._centre), np.zeros((len(counts) + 3, len(self._statistics)))
        _weighted_sums(counts, self._statistics, zeros(4, _CASES_IN_CACHE, np.float64), sums)
        solved = np.empty((len(counts), size + 1))
        _solve(sums, masks, np.empty((2, size)), np.empty((size, size + 1)), solved)
        solved[:, 1:] /= self._sd
        return np.hstack([np.tile(self._centre, (len(counts), 1)), solved])

    def score(self, weights: Floats, counts: Counts) -> Floats:
        return self.score_sets(weights, counts, Sets.everyone(*counts.shape)).reshape(counts.shape)

    def score_sets(self, weights: Floats, counts: Counts, sets: Sets) -> Floats:
        scores, every = np.empty(len(sets.cases)), zeros(1, self._case_means.shape[1], np.float64)[0]
        _scores(weights, self._case_means, sets.cases, sets.sizes, every, scores)
        return scores


def lda_for(table: Views, selects: bool = False) -> Lda | WideLda:
    """Give the LDA that suits a table. `selects` says that each fit will use only some of the features."""
    below = 0 if selects else shrinks_below(table)
    return WideLda(table, below) if below or is_wide(table) else Lda(table)


@kernel
def _weighted_sums(counts: Counts, statistics: Floats, weights: Floats, sums: Floats) -> None:
    """Take four rows at a time, so that each statistic that is fetched serves four."""
    rows, cases = counts.shape
    for first in range(0, cases, _CASES_IN_CACHE):
        size = _CASES_IN_CACHE if first + _CASES_IN_CACHE < cases else cases - first
        for top in range(0, rows, 4):
            for row in range(4 if top + 4 < rows else rows - top):
                for case in range(np.uintp(size)):
                    count = counts[np.uintp(top + row), np.uintp(first) + case]
                    weights[row, case] = count if count > 0 else 0
            for statistic in range(len(statistics)):
                a = b = c = d = 0.0 * load_line(weights, (0, 0))
                for at in range(0, size, LINE_DOUBLES):
                    values = load_line(statistics, (statistic, first + at))
                    a += values * load_line(weights, (0, at))
                    b += values * load_line(weights, (1, at))
                    c += values * load_line(weights, (2, at))
                    d += values * load_line(weights, (3, at))
                sums[top, statistic] += total(a)
                sums[top + 1, statistic] += total(b)
                sums[top + 2, statistic] += total(c)
                sums[top + 3, statistic] += total(d)


@kernel
def _solve(sums: Floats, masks: Flags, means: Floats, system: Floats, solved: Floats) -> None:
    """Fill in each intercept and its slopes.

    A row of sums has the count and the features' sums of each class, then their products' sums.
    """
    size = len(system)
    for row in range(len(solved)):
        benign, malignant, place = sums[row, 0], sums[row, size + 1], 2 * size + 2
        freedom = benign + malignant - 2 if benign + malignant > 3 else 1.0
        for i in range(size):
            means[0, i], means[1, i] = sums[row, 1 + i] / benign, sums[row, size + 2 + i] / malignant
        for i in range(size):
            for j in range(i, size):
                between = benign * means[0, i] * means[0, j] + malignant * means[1, i] * means[1, j]
                covariance = (sums[row, place] - between) / freedom
                system[i, j] = system[j, i] = covariance if masks[row, i] and masks[row, j] else i == j
                place += 1
            system[i, size] = (means[1, i] - means[0, i]) * masks[row, i]
        _eliminate(system)
        solved[row, 0] = 0
        for i in range(size):
            slope = system[i, size] / system[i, i]
            solved[row, 1 + i] = slope
            solved[row, 0] -= slope * (means[0, i] + means[1, i]) / 2


@inner
def _eliminate(system: Floats) -> None:
    """Do Gauss–Jordan in place. Unlike LAPACK, it answers a singular matrix with NaN."""
    for pivot in range(len(system)):
        if not system[pivot, pivot] > _SINGULAR:
            system[pivot, pivot] = np.nan
        for other in range(len(system)):
            if other != pivot:
                factor = system[other, pivot] / system[pivot, pivot]
                for column in range(pivot + 1, len(system) + 1):
                    system[other, column] -= factor * system[pivot, column]


@kernel
def _scores(
    fits: Floats, case_means: Floats, cases: Cases, sizes: Indices, every: Floats, scores: Floats
) -> None:
    """Scoring every case and picking some is quicker than fetching the features of those."""
    size, stop = len(case_means), 0
    for row in range(len(fits)):
        for at in range(0, len(every), DOUBLES):
            summed = spread(fits[row, size])
            for feature in range(size):
                summed += fits[row, size + 1 + feature] * load(case_means, (feature, at))
            store(every, (at,), summed)
        start, stop = stop, stop + sizes[row]
        for place in range(np.uintp(start), np.uintp(stop)):
            scores[place] = every[np.uint32(cases[place])]
