"""Linear discriminant analysis from per-case sums, so that a refit never touches a view."""

import numpy as np

from sonocadx.engine.classifiers.model import Views, WeightedModel
from sonocadx.engine.core.arrays import Cases, Counts, Flags, Floats, Indices, Keys
from sonocadx.engine.core.compiled import inner, kernel
from sonocadx.engine.core.simd import DOUBLES, load, spread, store, total, whole_lanes, zeros
from sonocadx.engine.stats.sets import Sets

# A standardised feature with less variance than this, once the others are known, adds nothing.
_SINGULAR = 1e-10
_CASES_IN_CACHE = 24 * DOUBLES


class Lda(WeightedModel):
    """Pooled covariance with divisor n − 2. The output is the log-likelihood ratio, with no prior term."""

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
        """Rows of each feature's centre, the intercept, and the slopes. NaN for a singular covariance."""
        if masks is None:
            masks = np.ones((len(counts), len(self._centre)), bool)
        return _solve(_weighted_sums(counts, self._statistics), masks, self._centre, self._sd)

    def score(self, weights: Floats, counts: Counts) -> Floats:
        rows, cases = counts.shape
        everyone = np.tile(np.arange(cases, dtype=np.int32), rows)
        return _scores(weights, self._case_means, everyone, np.full(rows, cases)).reshape(rows, cases)

    def score_sets(self, weights: Floats, counts: Counts, sets: Sets) -> Floats:
        return _scores(weights, self._case_means, sets.cases, sets.sizes)


def score_views(weights: Floats, values: Floats) -> Floats:
    """Fits × views, from the rows that `Lda.fit` gave and any views × features."""
    centres, intercepts, slopes = np.split(weights, [values.shape[1], values.shape[1] + 1], axis=1)
    intercepts = intercepts + np.sum(slopes * (centres[0] - centres), axis=1, keepdims=True)
    return np.asarray(slopes @ (values - centres[0]).T + intercepts)


@kernel
def _weighted_sums(counts: Counts, statistics: Floats) -> Floats:
    """Four rows at a time, so that each statistic that is fetched serves four."""
    rows, cases = counts.shape
    sums, weights = np.zeros((rows + 3, len(statistics))), zeros(4, _CASES_IN_CACHE, np.float64)
    for first in range(0, cases, _CASES_IN_CACHE):
        size = min(_CASES_IN_CACHE, cases - first)
        for top in range(0, rows, 4):
            for row in range(min(4, rows - top)):
                for case in range(size):
                    weights[row, case] = max(counts[top + row, np.uintp(first + case)], 0)
            for statistic in range(len(statistics)):
                a = b = c = d = spread(0.0)
                for at in range(0, size, DOUBLES):
                    values = load(statistics, (statistic, first + at))
                    a += values * load(weights, (0, at))
                    b += values * load(weights, (1, at))
                    c += values * load(weights, (2, at))
                    d += values * load(weights, (3, at))
                for row, summed in enumerate((total(a), total(b), total(c), total(d))):
                    sums[top + row, statistic] += summed
    return sums[:rows]


@kernel
def _solve(sums: Floats, masks: Flags, centre: Floats, sd: Floats) -> Floats:
    """Each row of sums has the count and the features' sums of each class, then their products' sums."""
    size = len(centre)
    fits, means, system = np.empty((len(sums), 2 * size + 1)), np.empty((2, size)), np.empty((size, size + 1))
    for row in range(len(sums)):
        benign, malignant, place = sums[row, 0], sums[row, size + 1], 2 * size + 2
        for i in range(size):
            means[0, i], means[1, i] = sums[row, 1 + i] / benign, sums[row, size + 2 + i] / malignant
        for i in range(size):
            for j in range(i, size):
                between = benign * means[0, i] * means[0, j] + malignant * means[1, i] * means[1, j]
                covariance = (sums[row, place] - between) / max(benign + malignant - 2, 1)
                system[i, j] = system[j, i] = covariance if masks[row, i] and masks[row, j] else i == j
                place += 1
            system[i, size] = (means[1, i] - means[0, i]) * masks[row, i]
        _eliminate(system)
        fits[row, size] = 0
        for i in range(size):
            slope = system[i, size] / system[i, i]
            fits[row, i], fits[row, size + 1 + i] = centre[i], slope / sd[i]
            fits[row, size] -= slope * (means[0, i] + means[1, i]) / 2
    return fits


@inner
def _eliminate(system: Floats) -> None:
    """Gauss–Jordan in place. Unlike LAPACK, it answers a singular matrix with NaN."""
    for pivot in range(len(system)):
        if not system[pivot, pivot] > _SINGULAR:
            system[pivot, pivot] = np.nan
        for other in range(len(system)):
            if other != pivot:
                factor = system[other, pivot] / system[pivot, pivot]
                for column in range(pivot + 1, len(system) + 1):
                    system[other, column] -= factor * system[pivot, column]


@kernel
def _scores(fits: Floats, case_means: Floats, cases: Cases, sizes: Indices) -> Floats:
    """Scoring every case and picking some is quicker than fetching the features of those."""
    size, scores, stop = len(case_means), np.empty(len(cases)), 0
    every = zeros(1, case_means.shape[1], np.float64)[0]
    for row in range(len(fits)):
        for at in range(0, len(every), DOUBLES):
            summed = spread(fits[row, size])
            for feature in range(size):
                summed += fits[row, size + 1 + feature] * load(case_means, (feature, at))
            store(every, (at,), summed)
        start, stop = stop, stop + sizes[row]
        for place in range(np.uintp(start), np.uintp(stop)):
            scores[place] = every[np.uint32(cases[place])]
    return scores
