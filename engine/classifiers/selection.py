"""This is forward stepwise selection of features, made afresh from each training set alone."""

import numpy as np

from sonocadx.engine.classifiers.model import Views
from sonocadx.engine.core.arrays import Counts, Flags

_TOLERANCE = 1e-3
"""A feature is redundant if those chosen leave less than this share of its variance within the classes."""
_CONSTANT = 1e-9


class Selector:
    """Each step adds the feature that most lowers Wilks' Λ, that is, most parts the classes for LDA."""

    def __init__(self, table: Views, keep: int) -> None:
        # Λ does not depend on scale or origin, so this leaks nothing. It keeps the sums well conditioned.
        spread = table.values.std(axis=0)
        self._views = (table.values - table.values.mean(axis=0)) / np.where(spread > 0, spread, 1)
        self._case = np.repeat(np.arange(len(table.malignant)), np.diff(table.starts))
        self._malignant = table.malignant[self._case]
        self._keep = min(keep, table.values.shape[1])

    def masks(self, counts: Counts) -> Flags:
        """Give iterations × features: which are chosen from each row of counts.

        Fewer than `keep` are, where the rest are constant or redundant in that training set.
        Nor are there ever more than half its distinct cases: LDA would be all but singular.
        """
        views, rows = self._views, np.arange(len(counts))
        weights = np.maximum(counts, 0)[:, self._case].astype(np.float64)
        weights /= weights.sum(axis=1, keepdims=True)
        classes = np.stack([weights * ~self._malignant, weights * self._malignant])
        shares = classes.sum(axis=2, keepdims=True)
        means = classes @ views / shares
        # What is left of each feature, within and between the classes, once those chosen are known.
        variance = weights @ views**2 - (shares * means**2).sum(axis=0)
        difference = means[1] - means[0]
        least = np.maximum(_TOLERANCE * variance, _CONSTANT)
        # A Cholesky factor of the pooled covariance, pivoted by merit: only `keep` columns are ever needed.
        factor = np.zeros((self._keep, *variance.shape))
        chosen = np.zeros(variance.shape, bool)
        most = np.count_nonzero(counts > 0, axis=1) // 2
        for step in range(min(self._keep, most.max())):
            merit = np.where(variance > least, difference**2 / np.maximum(variance, _CONSTANT), -1)
            best = merit.argmax(axis=1)
            found = (merit[rows, best] >= 0) & (step < most)
            chosen[rows[found], best[found]] = True
            column = (weights * views.T[best]) @ views
            column -= (shares * means * means[:, rows, best, None]).sum(axis=0)
            column -= (factor[:step] * factor[:step, rows, best, None]).sum(axis=0)
            scale = found / np.sqrt(np.maximum(variance[rows, best], _CONSTANT))
            factor[step] = column * scale[:, None]
            difference -= factor[step] * (difference[rows, best] * scale)[:, None]
            variance -= factor[step] ** 2
        return chosen
