"""Linear discriminant analysis from per-case sums, so that a refit never touches a view."""

import numpy as np

from sonocadx.engine.arrays import Counts, Flags, Floats, Keys
from sonocadx.engine.classifiers.model import Views, WeightedModel
from sonocadx.engine.compiled import kernel

# A standardised feature with less variance than this, once the others are known, adds nothing.
_SINGULAR = 1e-10


class Lda(WeightedModel):
    """Pooled covariance with divisor n − 2. The output is the log-likelihood ratio, with no prior term."""

    def __init__(self, table: Views) -> None:
        # LDA does not depend on scale or origin, so this leaks nothing. It keeps the sums well conditioned.
        self._centre, self._sd = table.values.mean(axis=0), table.values.std(axis=0)
        views = (table.values - self._centre) / self._sd
        first = table.starts[:-1]
        sums = np.add.reduceat(np.column_stack([np.ones(len(views)), views]), first).T
        self._pairs = np.triu_indices(views.shape[1])
        squares = [
            np.add.reduceat(views[:, i] * views[:, j], first) for i, j in zip(*self._pairs, strict=True)
        ]
        self._statistics = np.ascontiguousarray(
            np.vstack([sums * ~table.malignant, sums * table.malignant, squares])
        )
        self._case_means = np.ascontiguousarray(sums / sums[0] * np.r_[1, self._sd][:, None])

    def iterations_per_batch(self, n: int) -> int:
        return 200_000 // n

    def fit(self, counts: Counts, keys: Keys, masks: Flags | None = None) -> Floats:
        """Rows of each feature's centre, the intercept, and the slopes. NaN for a singular covariance."""
        width = len(self._case_means)
        benign, malignant, squares = np.split(
            _weighted_sums(counts, self._statistics), [width, 2 * width], axis=1
        )
        scatter = np.empty((len(counts), width - 1, width - 1))
        scatter[:, self._pairs[0], self._pairs[1]] = scatter[:, self._pairs[1], self._pairs[0]] = squares
        means = [sums[:, 1:] / sums[:, :1] for sums in (benign, malignant)]
        for mean, sums in zip(means, (benign, malignant), strict=True):
            scatter -= mean[:, :, None] * sums[:, None, 1:]
        freedom = np.maximum(benign[:, 0] + malignant[:, 0] - 2, 1)
        difference = means[1] - means[0]
        if masks is not None:
            scatter = np.where(masks[:, None] & masks[:, :, None], scatter, np.eye(width - 1))
            difference *= masks
        weights = _solve(scatter / freedom[:, None, None], difference)
        intercept = -np.sum(weights * (means[0] + means[1]), axis=1) / 2
        return np.column_stack([np.tile(self._centre, (len(counts), 1)), intercept, weights / self._sd])

    def score(self, weights: Floats, counts: Counts) -> Floats:
        return _scores(weights[:, len(self._centre) :].copy(), self._case_means)


def score_views(weights: Floats, values: Floats) -> Floats:
    """Fits × views, from the rows that `Lda.fit` gave and any views × features."""
    centres, intercepts, slopes = np.split(weights, [values.shape[1], values.shape[1] + 1], axis=1)
    return np.asarray(
        slopes @ (values - centres[0]).T
        + intercepts
        + np.sum(slopes * (centres[0] - centres), axis=1, keepdims=True)
    )


@kernel
def _weighted_sums(counts: Counts, statistics: Floats) -> Floats:
    sums = np.empty((len(counts), len(statistics)))
    weights = np.empty(counts.shape[1])
    for row in range(len(counts)):
        for case in range(len(weights)):
            weights[case] = max(counts[row, case], 0)
        for statistic in range(len(statistics)):
            total = 0.0
            for case in range(len(weights)):
                total += weights[case] * statistics[statistic, case]
            sums[row, statistic] = total
    return sums


@kernel
def _solve(covariances: Floats, differences: Floats) -> Floats:
    """Gauss–Jordan in place. Unlike LAPACK, it gives NaN for one singular matrix and solves the rest."""
    size = differences.shape[1]
    for row in range(len(differences)):
        matrix, vector = covariances[row], differences[row]
        for pivot in range(size):
            if not matrix[pivot, pivot] > _SINGULAR:
                matrix[pivot, pivot] = np.nan
            for other in range(size):
                if other != pivot:
                    factor = matrix[other, pivot] / matrix[pivot, pivot]
                    vector[other] -= factor * vector[pivot]
                    for column in range(pivot + 1, size):
                        matrix[other, column] -= factor * matrix[pivot, column]
        for pivot in range(size):
            vector[pivot] /= matrix[pivot, pivot]
    return differences


@kernel
def _scores(weights: Floats, case_means: Floats) -> Floats:
    scores = np.zeros((len(weights), case_means.shape[1]))
    for row in range(len(weights)):
        for feature in range(len(case_means)):
            weight = weights[row, feature]
            for case in range(case_means.shape[1]):
                scores[row, case] += weight * case_means[feature, case]
    return scores
