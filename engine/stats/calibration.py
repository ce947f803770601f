"""Whether predicted probabilities come true as often as they say."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.stats.measure import Measure, normal_interval
from sonocadx.engine.stats.proportions import clopper_pearson

_PER_GROUP, _MOST_GROUPS = 15, 10


class Group(NamedTuple):
    cases: int
    predicted: float
    observed: Measure


class Calibration(NamedTuple):
    intercept: Measure
    """With the slope held at 1. Above 0, there are more cancers than predicted."""
    slope: Measure
    """Below 1, the predictions are too extreme."""
    brier: Measure
    groups: list[Group]


def proportion(flags: Flags, reason: str = "") -> Measure:
    """The share that is set, with its exact interval. `reason` says why there are none."""
    if not len(flags):
        return Measure(reason=reason)
    return Measure(float(flags.mean()), *clopper_pearson(int(flags.sum()), len(flags)))


def calibrate(log_odds: Floats, malignant: Flags) -> Calibration:
    """Logistic recalibration (Cox 1958), the Brier score, and groups of about equal size."""
    predicted, ones = expit(log_odds), np.ones(len(log_odds))
    squares = (predicted - malignant) ** 2
    brier = Measure(float(squares.mean()))
    if len(squares) > 1:
        brier = normal_interval(brier.value, squares.std(ddof=1) / sqrt(len(squares)), 0, 1)
    cancers, benign = log_odds[malignant], log_odds[~malignant]
    if not (len(cancers) and len(benign)):
        intercept = slope = Measure(reason="there is only one class")
    else:
        intercept = _last_coefficient(ones[:, None], log_odds, malignant)
        slope = Measure(reason="the scores of the two classes do not overlap")
        if cancers.min() < benign.max() and benign.min() < cancers.max():
            slope = _last_coefficient(np.column_stack([ones, log_odds]), 0 * ones, malignant)
    return Calibration(intercept, slope, brier, _groups(predicted, malignant))


def _last_coefficient(design: Floats, offset: Floats, malignant: Flags) -> Measure:
    """Of a logistic regression, by Newton's method with step halving, with its Wald interval."""

    def deviance(weights: Floats) -> float:
        return float(np.logaddexp(0, (design @ weights + offset) * np.where(malignant, -1, 1)).sum())

    weights = np.zeros(design.shape[1])
    for _ in range(200):
        fitted = expit(design @ weights + offset)
        covariance = np.linalg.pinv(design.T * (fitted * (1 - fitted)) @ design, hermitian=True)
        step = covariance @ design.T @ (malignant - fitted)
        if not covariance[-1, -1] > 0:
            break
        if np.abs(step).max() < 1e-9:
            return normal_interval(weights[-1], sqrt(covariance[-1, -1]), -np.inf, np.inf)
        while deviance(weights + step) > deviance(weights) + 1e-9:
            step /= 2
        weights = weights + step
    return Measure(reason="the predictions are too extreme to fit a line to")


def _groups(predicted: Floats, malignant: Flags) -> list[Group]:
    """Equal predictions stay together, so that the order of the cases cannot matter."""
    count = min(max(len(predicted) // _PER_GROUP, 2), _MOST_GROUPS)
    places = np.sort(predicted).searchsorted(predicted) * count // len(predicted)
    return [
        Group(int(chosen.sum()), float(predicted[chosen].mean()), proportion(malignant[chosen]))
        for chosen in (places == place for place in np.unique(places))
    ]
