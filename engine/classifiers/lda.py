"""This is linear discriminant analysis from per-case sums, so that a refit never touches a view."""

import numpy as np

from sonocadx.engine.classifiers.linear import score_views as score_views
from sonocadx.engine.classifiers.model import Views, WeightedModel
from sonocadx.engine.classifiers.wide_lda import WideLda
from sonocadx.engine.classifiers.width import is_wide, shrinks_below
from sonocadx.engine.core.arrays import Cases, Counts, Flags, Floats, Indices, Keys
from sonocadx.engine.core.compiled import inner, kernel
from sonocadx.engine.core.simd import (
    LINE_DOUBLES,
    load_line,
    store,
    total,
    whole_lanes,
    zeros,
)
from sonocadx.engine.stats.sets import Sets

# A standardised feature with less variance than this, once the others are known, adds nothing.
_SINGULAR = 1e-10
_AT_ONCE = 2 * LINE_DOUBLES
"""This many sums stay in the processor's registers."""


class Lda(WeightedModel):
    """The covariance is pooled with divisor n − 2. The output is the log-likelihood ratio, with no prior."""

    def __init__(self, table: Views) -> None:
        # LDA does not depend on scale or origin, so this leaks nothing. It keeps the sums well conditioned.
        self._centre, self._sd = table.values.mean(axis=0), table.values.std(axis=0)
        views, first = (table.values - self._centre) / self._sd, table.starts[:-1]
        sums = np.add.reduceat(np.column_stack([np.ones(len(views)), views]), first)
        # Filled in place: with many cases and features this is the largest array of a run.
        pairs, counted = np.transpose(np.triu_indices(views.shape[1])), sums.shape[1]
        columns = -(-(counted + len(pairs)) // _AT_ONCE) * _AT_ONCE
        self._statistics = zeros(len(first), columns, np.float64)
        """Each case's row has its number of views, each feature's sum, and the sums of their products."""
        self._statistics[:, :counted] = sums
        for column, (i, j) in enumerate(pairs, counted):
            self._statistics[:, column] = np.add.reduceat(views[:, i] * views[:, j], first)
        self._case_means = whole_lanes(sums / sums[:, :1] * np.r_[1, self._sd], LINE_DOUBLES)
        """The first column is 1, for the intercept."""
        self._malignant = table.malignant

    def iterations_per_batch(self, n: int) -> int:
        return max(32, 10_000_000 // int(self._statistics.size))

    def fit(self, counts: Counts, keys: Keys, masks: Flags | None = None) -> Floats:
        """Give rows of each feature's centre, the intercept and the slopes; NaN for a singular covariance."""
        if masks is None:
            masks = np.ones((len(counts), len(self._centre)), bool)
        size, sums = len(self._centre), np.empty((len(counts), 2, self._statistics.shape[1]))
        _weighted_sums(counts, *Sets.of(counts > 0, self._malignant), self._statistics, sums)
        solved = np.empty((len(counts), size + 1))
        _solve(sums, masks, np.empty((2, size)), np.empty((size, size + 1)), solved)
        solved[:, 1:] /= self._sd
        return np.hstack([np.tile(self._centre, (len(counts), 1)), solved])

    def score(self, weights: Floats, counts: Counts) -> Floats:
        return self.score_sets(weights, counts, Sets.everyone(*counts.shape)).reshape(counts.shape)

    def score_sets(self, weights: Floats, counts: Counts, sets: Sets) -> Floats:
        scores, lines = np.zeros(len(sets.cases)), whole_lanes(weights[:, len(self._centre) :], LINE_DOUBLES)
        _scores(lines, self._case_means, sets.cases, sets.sizes, scores)
        return scores


def lda_for(table: Views, selects: bool = False) -> Lda | WideLda:
    """Give the LDA that suits a table. `selects` says that each fit will use only some of the features."""
    below = 0 if selects else shrinks_below(table)
    return WideLda(table, below) if below or is_wide(table) else Lda(table)


@kernel
def _weighted_sums(counts: Counts, cases: Cases, sizes: Indices, statistics: Floats, sums: Floats) -> None:
    """Sum the statistics of each training set's malignant cases, and of its benign ones."""
    stop = 0
    for row in range(len(counts)):
        for group in range(2):
            start, stop = stop, stop + sizes[row, group]
            for at in range(0, statistics.shape[1], _AT_ONCE):
                first = second = 0.0 * load_line(statistics, (0, at))
                for place in range(np.uintp(start), np.uintp(stop)):
                    case = np.uint32(cases[place])
                    count = np.float64(counts[row, case])
                    first += count * load_line(statistics, (case, at))
                    second += count * load_line(statistics, (case, at + LINE_DOUBLES))
                store(sums, (row, group, at), first)
                store(sums, (row, group, at + LINE_DOUBLES), second)


@kernel
def _solve(sums: Floats, masks: Flags, means: Floats, system: Floats, solved: Floats) -> None:
    """Fill in each intercept and its slopes."""
    size = len(system)
    for row in range(len(solved)):
        malignant, benign, place = sums[row, 0, 0], sums[row, 1, 0], size + 1
        freedom = benign + malignant - 2 if benign + malignant > 3 else 1.0
        for i in range(size):
            means[0, i], means[1, i] = sums[row, 1, 1 + i] / benign, sums[row, 0, 1 + i] / malignant
        for i in range(size):
            for j in range(i, size):
                between = benign * means[0, i] * means[0, j] + malignant * means[1, i] * means[1, j]
                covariance = (sums[row, 0, place] + sums[row, 1, place] - between) / freedom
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
def _scores(lines: Floats, case_means: Floats, cases: Cases, sizes: Indices, scores: Floats) -> None:
    """Add to the scores each case's means times its fit's intercept and slopes."""
    stop = 0
    for row in range(len(lines)):
        start, stop = stop, stop + sizes[row]
        for at in range(0, lines.shape[1], LINE_DOUBLES):
            slopes = load_line(lines, (row, at))
            for place in range(np.uintp(start), np.uintp(stop)):
                scores[place] += total(slopes * load_line(case_means, (np.uint32(cases[place]), at)))
