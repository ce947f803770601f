"""This module decides when a table has too many features for LDA to estimate their covariance unaided."""

import math
from typing import Protocol

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats, Indices

NARROW = 64
"""A table with more features than this is wide."""
CASES_PER_FEATURE = 2.5
_DISTINCT_SHARE = 0.632
_LEFT_NARROW, _LEFT_WIDE = 1e-9, 1e-6


class Views(Protocol):
    """This is what a classifier needs of a `FeatureTable`."""

    @property
    def values(self) -> Floats: ...
    @property
    def starts(self) -> Indices: ...
    @property
    def malignant(self) -> Flags: ...


def is_wide(table: Views) -> bool:
    return bool(table.values.shape[1] > NARROW)


def too_few_cases(table: Views) -> bool:
    """Say whether even a bootstrap sample of all the cases has too few for its features."""
    views, features = map(int, table.values.shape)
    if is_wide(table):
        return len(table.malignant) < CASES_PER_FEATURE * features
    return features > min(len(table.malignant), _DISTINCT_SHARE * views - 2)


def dependent_features(table: Views) -> Indices:
    """Find the features that follow from the label and the features before them."""
    varying = np.flatnonzero(np.ptp(table.values, axis=0) > 0)
    values = table.values[:, varying]
    residuals = (values - values.mean(axis=0)) / values.std(axis=0)
    malignant = np.repeat(table.malignant, np.diff(table.starts))
    for group in (malignant, ~malignant):
        residuals[group] -= residuals[group].mean(axis=0)
    # The diagonal of R is what is left of each feature once those before it are known.
    left = np.diag(np.linalg.qr(residuals, mode="r")) ** 2 / len(residuals)
    return varying[np.flatnonzero(left < (_LEFT_WIDE if is_wide(table) else _LEFT_NARROW))]


def shrinks_below(table: Views) -> float:
    """Give the sample size under which LDA shrinks its covariance. Infinity means always, and 0 never."""
    if too_few_cases(table) or dependent_features(table).size:
        return math.inf
    return CASES_PER_FEATURE * table.values.shape[1] if is_wide(table) else 0
