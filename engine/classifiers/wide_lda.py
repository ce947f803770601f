"""This is LDA for many features: a weighted product and a Cholesky factor, with shrinkage where needed."""

import numpy as np
from scipy.linalg import blas, cho_solve, lapack

from sonocadx.engine.classifiers.linear import CONSTANT, LinearModel
from sonocadx.engine.classifiers.model import Views
from sonocadx.engine.classifiers.width import CASES_PER_FEATURE, NARROW
from sonocadx.engine.core.arrays import NOT_DRAWN, Counts, Flags, Floats, Keys

_OPERATIONS_PER_BATCH = 3e9
_SINGULAR = 1e-10
_LEAST_SHRINKAGE = 1e-6
_MOST_IN_SINGLE = 1024  # SciPy holds the GIL as it factors, which past this many features would be felt.
_SINGULAR_IN_SINGLE = 1e-5
_MOST_REFINEMENTS, _REFINED = 8, 1e-7


class WideLda(LinearModel):
    """The output is the log-likelihood ratio, as in `Lda`. A feature that does not vary gets no weight."""

    def __init__(self, table: Views, shrinks_below: float) -> None:
        """A sample of fewer cases than `shrinks_below` has its covariance shrunk."""
        super().__init__(table)
        self._shrinks_below = shrinks_below

    def iterations_per_batch(self, n: int) -> int:
        return min(64, int(_OPERATIONS_PER_BATCH / (self._views.size * min(self._views.shape))))

    def fit(self, counts: Counts, keys: Keys, masks: Flags | None = None) -> Floats:
        """A singular covariance gives NaN."""
        intercepts, slopes = np.empty(len(counts)), np.zeros((len(counts), len(self._centre)))
        for row, drawn in enumerate(counts):
            weights, cases = drawn[self._case_of], int(np.count_nonzero(drawn != NOT_DRAWN))
            benign, malignant = (
                np.flatnonzero((weights > 0) & (self._malignant == label)) for label in (0, 1)
            )
            training = np.concatenate([benign, malignant])
            if masks is None:
                used = np.arange(len(self._centre))
                views, shrunk = self._views[training], cases < self._shrinks_below
            else:
                used = np.flatnonzero(masks[row])
                views = self._views[np.ix_(training, used)]
                shrunk = len(used) > NARROW and cases < CASES_PER_FEATURE * len(used)
            intercepts[row], slopes[row, used] = _discriminant(views, weights[training], len(benign), shrunk)
        return self._weights(intercepts, slopes)


def _discriminant(views: Floats, counts: Counts, benign: int, shrunk: bool) -> tuple[float, Floats]:
    """Give the intercept and slopes. The first `benign` views are benign, and `views` is overwritten."""
    weights, means = counts.astype(np.float64), []
    for group in (slice(benign), slice(benign, None)):
        means.append(weights[group] @ views[group] / weights[group].sum())
        views[group] -= means[-1]
    views *= np.sqrt(weights / max(weights.sum() - 2, 1))[:, None]
    slopes = (_solve_shrunk if shrunk else _solve_plain)(views, means[1] - means[0])
    return -slopes @ (means[0] + means[1]) / 2, slopes


def _solve_plain(residuals: Floats, difference: Floats) -> Floats:
    if (
        0 < len(difference) <= _MOST_IN_SINGLE
        and (slopes := _solve_refined(residuals, difference)) is not None
    ):
        return slopes
    covariance = residuals.T @ residuals
    constant = np.flatnonzero(covariance.diagonal() < CONSTANT)
    covariance[constant, constant], difference[constant] = 1, 0
    return _solve(covariance, difference)


def _solve_refined(residuals: Floats, difference: Floats) -> Floats | None:
    """Factor in single precision, which takes half the time, and refine the solution in double.

    It is None where the features are so nearly dependent that single precision cannot tell them apart.
    """
    singles = residuals.astype(np.float32)
    factor, failed = lapack.spotrf((singles.T @ singles).T, lower=True, clean=False, overwrite_a=True)
    if failed or factor.diagonal().min() ** 2 < _SINGULAR_IN_SINGLE:
        return None
    slopes, left = np.zeros(len(difference)), difference
    for _ in range(_MOST_REFINEMENTS):
        step = blas.strsv(factor, blas.strsv(factor, left, lower=True), lower=True, trans=True)
        slopes += step
        if np.linalg.norm(step) <= _REFINED * np.linalg.norm(slopes):
            return slopes
        left = difference - (residuals @ slopes) @ residuals
    return None


def _solve_shrunk(residuals: Floats, difference: Floats) -> Floats:
    """Shrink the pooled correlations towards 0 by the share of Ledoit and Wolf (2004).

    The variance of a correlation counts a view that was drawn twice as one view of double weight.
    """
    variances = np.einsum("ij,ij->j", residuals, residuals)
    varies = variances >= CONSTANT
    scale = varies / np.sqrt(np.maximum(variances, CONSTANT))
    residuals *= scale
    difference = difference * scale
    # With more features than views, Woodbury's identity gives the same answer from the smaller product.
    dual = residuals.shape[1] > len(residuals)
    product = residuals @ residuals.T if dual else residuals.T @ residuals
    squares, lengths = np.vdot(product, product), np.einsum("ij,ij->i", residuals, residuals)
    noise, distance = lengths @ lengths - squares / len(residuals), squares - varies.sum()
    share = float(np.clip(noise / distance, _LEAST_SHRINKAGE, 1)) if distance > 0 else 1.0
    product *= 1 - share
    product[np.diag_indices_from(product)] += share
    if dual:
        explained = _solve(product, residuals @ difference) @ residuals
        return np.asarray(scale * (difference - (1 - share) * explained) / share)
    return np.asarray(scale * _solve(product, difference))


def _solve(matrix: Floats, vector: Floats) -> Floats:
    try:
        # NumPy's, because SciPy's holds the GIL. The transposes spare LAPACK two copies.
        factor = np.linalg.cholesky(matrix.T)
    except np.linalg.LinAlgError:
        return np.full(len(vector), np.nan)
    if factor.diagonal().min(initial=1) ** 2 <= _SINGULAR:
        return np.full(len(vector), np.nan)
    return np.asarray(cho_solve((factor.T, False), vector, check_finite=False))
