"""This is ridge logistic regression, with a whole batch of training sets fitted in each matrix product."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from sonocadx.engine.classifiers import linear
from sonocadx.engine.classifiers.linear import CONSTANT, LinearModel
from sonocadx.engine.classifiers.model import Views
from sonocadx.engine.core.arrays import Counts, Flags, Floats, Keys

PRIOR_VARIANCE = 4.0
"""The slopes share this between them, so scikit-learn's C is 4 / features."""
_CELLS_PER_BATCH = 30_000_000
_MOST_STEPS = 200
_GRADIENT_LEFT = 1e-8


class Ridge(LinearModel):
    """The output is the probability of malignancy at the training prevalence.

    Each training set standardises the features for itself. The intercept has no penalty.
    """

    def __init__(self, table: Views) -> None:
        super().__init__(table)
        self._squares = self._views**2

    def iterations_per_batch(self, n: int) -> int:
        return int(np.clip(_CELLS_PER_BATCH // self._views.size, 8, 64))

    def fit(self, counts: Counts, keys: Keys, masks: Flags | None = None) -> Floats:
        weights = np.maximum(counts, 0)[:, self._case_of].astype(np.float64)
        totals = weights.sum(axis=1, keepdims=True)
        means = weights @ self._views / totals
        variances = weights @ self._squares / totals - means**2
        used = np.ones(means.shape, bool) if masks is None else masks
        scales = (used & (variances >= CONSTANT)) / np.sqrt(np.maximum(variances, CONSTANT))
        penalties = np.ones((len(counts), 1 + means.shape[1])) * used.sum(axis=1, keepdims=True)
        penalties[:, 0] = 0
        design = _Design(self._views, means, scales)
        fitted = _newton(design, weights, self._malignant, penalties / PRIOR_VARIANCE)
        return self._weights(*design.unscaled(fitted))

    def score(self, weights: Floats, counts: Counts) -> Floats:
        return self._case_means(expit(self._view_scores(weights)))


def score_views(weights: Floats, values: Floats) -> Floats:
    """Give fits × views, from the rows that `Ridge.fit` gave and any views × features."""
    return np.asarray(expit(linear.score_views(weights, values)))


class _Design:
    """This stands for each training set's standardised views after a column of ones, without forming them."""

    def __init__(self, views: Floats, means: Floats, scales: Floats) -> None:
        self._views, self._means, self._scales = views, means, scales

    def unscaled(self, coefficients: Floats) -> tuple[Floats, Floats]:
        slopes = coefficients[:, 1:] * self._scales
        return coefficients[:, 0] - _dots(slopes, self._means), slopes

    def times(self, coefficients: Floats) -> Floats:
        intercepts, slopes = self.unscaled(coefficients)
        return np.asarray(slopes @ self._views.T + intercepts[:, None])

    def transposed_times(self, errors: Floats) -> Floats:
        sums = errors.sum(axis=1, keepdims=True)
        return np.hstack([sums, (errors @ self._views - sums * self._means) * self._scales])


def _newton(design: _Design, weights: Floats, malignant: Flags, penalties: Floats) -> Floats:
    """Minimise each row's penalised deviance. A row that has converged stays put while the others go on."""

    def cost(logits: Floats, coefficients: Floats) -> Floats:
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        return _dots(weights, softplus - malignant * logits) + _dots(penalties, coefficients**2) / 2

    def curved(direction: Floats) -> Floats:
        return design.transposed_times(curvature * design.times(direction)) + penalties * direction

    coefficients, logits, totals = np.zeros(penalties.shape), np.zeros(weights.shape), weights.sum(axis=1)
    costs = cost(logits, coefficients)
    for _ in range(_MOST_STEPS):
        risks = 0.5 + 0.5 * np.tanh(logits / 2)
        gradient = design.transposed_times(weights * (risks - malignant)) + penalties * coefficients
        left = np.sqrt(_dots(gradient, gradient)) / totals
        if not (going := left > _GRADIENT_LEFT).any():
            break
        curvature = weights * risks * (1 - risks)
        enough = totals * np.maximum(left * np.minimum(0.3, np.sqrt(left)), _GRADIENT_LEFT / 2)
        step = _conjugate_gradients(curved, -gradient * going[:, None], enough)
        change, lengths = design.times(step), np.ones((len(step), 1))
        while True:
            trial = cost(logits + lengths * change, coefficients + lengths * step)
            if not (too_long := trial > costs * (1 + 1e-12)).any():
                break
            lengths[too_long] /= 2
        costs, logits, coefficients = trial, logits + lengths * change, coefficients + lengths * step
    return coefficients


def _conjugate_gradients(multiply: Callable[[Floats], Floats], target: Floats, enough: Floats) -> Floats:
    """Solve each row's positive definite system until its residual is no longer than `enough`."""
    solution, residual, direction = np.zeros(target.shape), target, target
    squares = _dots(residual, residual)
    for _ in range(_MOST_STEPS):
        if not (going := squares > enough**2).any():
            break
        turned = multiply(direction)
        length = (going * squares / np.where(going, _dots(direction, turned), 1))[:, None]
        solution, residual = solution + length * direction, residual - length * turned
        before, squares = squares, _dots(residual, residual)
        direction = residual + (going * squares / np.where(going, before, 1))[:, None] * direction
    return solution


def _dots(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", first, second))
