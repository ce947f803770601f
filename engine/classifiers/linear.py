"""A linear model's fit is a row of each feature's centre, then the intercept, then the slopes."""

import numpy as np

from sonocadx.engine.classifiers.model import Views, WeightedModel
from sonocadx.engine.core.arrays import Counts, Floats

CONSTANT = 1e-12
"""A standardised feature with less variance than this in a training set does not vary there."""


class LinearModel(WeightedModel):
    """This is the base of the linear models that fit any number of features through BLAS."""

    uses_blas = True

    def __init__(self, table: Views) -> None:
        # Each fit scales the features again by its own training set, so this leaks nothing.
        # It keeps the sums well conditioned.
        spread = table.values.std(axis=0)
        self._centre, self._sd = table.values.mean(axis=0), np.where(spread > 0, spread, 1)
        self._views = (table.values - self._centre) / self._sd
        self._starts, self._sizes = table.starts[:-1], np.diff(table.starts)
        self._case_of = np.repeat(np.arange(len(self._sizes)), self._sizes)
        self._malignant = table.malignant[self._case_of]

    def _weights(self, intercepts: Floats, slopes: Floats) -> Floats:
        """Give the rows of weights, from the intercepts and slopes on the standardised views."""
        return np.column_stack([np.tile(self._centre, (len(slopes), 1)), intercepts, slopes / self._sd])

    def _view_scores(self, weights: Floats) -> Floats:
        features = len(self._centre)
        return np.asarray((weights[:, features + 1 :] * self._sd) @ self._views.T + weights[:, [features]])

    def _case_means(self, view_outputs: Floats) -> Floats:
        return np.asarray(np.add.reduceat(view_outputs, self._starts, axis=1) / self._sizes)

    def score(self, weights: Floats, counts: Counts) -> Floats:
        return self._case_means(self._view_scores(weights))


def score_views(weights: Floats, values: Floats) -> Floats:
    """Give fits × views, from the rows that `fit` gave and any views × features."""
    centres, intercepts, slopes = np.split(weights, [values.shape[1], values.shape[1] + 1], axis=1)
    intercepts = intercepts + np.sum(slopes * (centres[0] - centres), axis=1, keepdims=True)
    return np.asarray(slopes @ (values - centres[0]).T + intercepts)
