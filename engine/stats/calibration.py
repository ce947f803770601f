"""Calibration tells whether predicted probabilities come true as often as they say."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.stats.measure import Measure, normal_interval
from sonocadx.engine.stats.patients import among
from sonocadx.engine.stats.proportions import proportion

_PER_GROUP, _MOST_GROUPS = 15, 10


class Group(NamedTuple):
    cases: int
    predicted: float
    observed: Measure


class Calibration(NamedTuple):
    intercept: Measure
    """This is fitted with the slope held at 1. Above 0, there are more cancers than predicted."""
    slope: Measure
    """Below 1, the predictions are too extreme."""
    brier: Measure
    groups: list[Group]


def calibrate(log_odds: Floats, malignant: Flags, patients: Indices | None = None) -> Calibration:
    """Give logistic recalibration (Cox 1958), the Brier score, and groups of about equal size."""
    predicted = expit(log_odds)
    cancers, benign = log_odds[malignant], log_odds[~malignant]
    if not (len(cancers) and len(benign)):
        intercept = slope = Measure(reason="there is only one class")
    else:
        intercept = fit_intercept(log_odds, malignant, patients)
        slope = Measure(reason="the scores of the two classes do not overlap")
        if cancers.min() < benign.max() and benign.min() < cancers.max():
            design = np.column_stack([np.ones(len(log_odds)), log_odds])
            slope = _last_coefficient(design, np.zeros(len(log_odds)), malignant, patients)
    return Calibration(
        intercept, slope, _brier(predicted, malignant, patients), _groups(predicted, malignant, patients)
    )


def fit_intercept(log_odds: Floats, malignant: Flags, patients: Indices | None = None) -> Measure:
    """Find the shift of the log odds that makes the predicted number of cancers come true."""
    return _last_coefficient(np.ones((len(log_odds), 1)), log_odds, malignant, patients)


def _brier(predicted: Floats, malignant: Flags, patients: Indices | None) -> Measure:
    squares = (predicted - malignant) ** 2
    deviations = squares - squares.mean()
    if patients is not None:
        deviations = np.bincount(patients, deviations)
    units = len(deviations)
    if units < 2:
        return Measure(float(squares.mean()))
    se = sqrt(deviations @ deviations * units / (units - 1)) / len(squares)
    return normal_interval(squares.mean(), se, 0, 1)


def _last_coefficient(design: Floats, offset: Floats, malignant: Flags, patients: Indices | None) -> Measure:
    """Fit a logistic regression by Newton's method with step halving, and give a Wald interval.

    Where patients have several lesions, the variance is the sandwich estimate over patients.
    """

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
            variance = covariance[-1, -1]
            if patients is not None:
                influence = np.bincount(patients, design @ covariance[-1] * (malignant - fitted))
                variance = influence @ influence
            return normal_interval(weights[-1], sqrt(variance), -np.inf, np.inf)
        while deviance(weights + step) > deviance(weights) + 1e-9:
            step /= 2
        weights = weights + step
    return Measure(reason="the predictions are too extreme to fit a line to")


def _groups(predicted: Floats, malignant: Flags, patients: Indices | None) -> list[Group]:
    """Keep equal predictions together, so that the order of the cases cannot matter."""
    count = min(max(len(predicted) // _PER_GROUP, 2), _MOST_GROUPS)
    places = np.sort(predicted).searchsorted(predicted) * count // len(predicted)
    return [
        Group(
            int(chosen.sum()),
            float(predicted[chosen].mean()),
            proportion(malignant[chosen], among(patients, chosen)),
        )
        for chosen in (places == place for place in np.unique(places))
    ]
