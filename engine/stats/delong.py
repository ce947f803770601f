"""These give the empirical ROC curve of a score, its area, and the paired test of two areas. NaN is no score.

Variances are Obuchowski's (1997) for lesions clustered in patients, which are DeLong's with one lesion each.
"""

from collections.abc import Sequence
from math import erfc, isnan, nan, sqrt
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.stats.measure import Measure, normal_interval
from sonocadx.engine.stats.patients import among

_NO_SPREAD = 1e-12


class Comparison(NamedTuple):
    n: int
    difference: Measure
    """This is the first AUC minus the second."""
    z: float = nan
    p: float = nan
    reason: str = ""
    """This says why there is no p."""


class Roc(NamedTuple):
    """This is an empirical ROC curve, by falling threshold."""

    thresholds: Floats
    false_positive_rate: Floats
    sensitivity: Floats


def placements(scores: Floats, malignant: Flags) -> Floats:
    """Give each lesion the share of the other class that it is rightly ranked against, a tie as half."""
    cancers, benign = scores[malignant], scores[~malignant]
    shares = np.empty(len(scores))
    shares[malignant], shares[~malignant] = _share_below(cancers, benign), _share_below(-benign, -cancers)
    return shares


def area_of(placed: Floats, malignant: Flags, patients: Indices | None = None, least: float = 0) -> Measure:
    """Turn placements, or their differences, into an area. Its interval needs two patients in each class."""
    value = float(placed[malignant].mean())
    if patients is None:
        patients = np.arange(len(placed))
    everyone = int(patients.max()) + 1
    variance, pulls = 0.0, []
    for members in (malignant, ~malignant):
        in_class = np.count_nonzero(np.bincount(patients[members]))
        if in_class < 2:
            return Measure(value)
        pull = np.bincount(patients[members], placed[members] - value, everyone) / members.sum()
        variance += in_class / (in_class - 1) * (pull @ pull)
        pulls.append(pull)
    in_either = np.count_nonzero(np.bincount(patients))
    variance += 2 * in_either / (in_either - 1) * (pulls[0] @ pulls[1])
    return normal_interval(value, sqrt(max(variance, 0)), least, 1)


def lacking_class(malignant: Flags) -> str:
    """Say why these lesions have no AUC, or nothing if they have one."""
    if not malignant.any():
        return "no malignant case has a score"
    return "no benign case has a score" if malignant.all() else ""


def auc_measure(scores: Floats, malignant: Flags, patients: Indices | None = None) -> Measure:
    """Compute the Wilcoxon area, with ties counted half."""
    scored = ~np.isnan(scores)
    if reason := lacking_class(malignant[scored]):
        return Measure(reason=reason)
    return area_of(placements(scores[scored], malignant[scored]), malignant[scored], among(patients, scored))


def auc_value(scores: Floats, malignant: Flags) -> float:
    """Compute the area alone, which is quicker. Both classes must have scores."""
    scored = ~np.isnan(scores)
    return float(_share_below(np.sort(scores[scored & malignant]), scores[scored & ~malignant]).mean())


def compare_aucs(
    first: Floats, second: Floats, malignant: Flags, patients: Indices | None = None
) -> Comparison:
    """Test two scores against each other, on the cases that have both."""
    both = ~np.isnan(first) & ~np.isnan(second)
    if lacking := lacking_class(malignant[both]):
        return Comparison(int(both.sum()), Measure(reason=f"{lacking} in both"), reason=f"{lacking} in both")
    differences = placements(first[both], malignant[both]) - placements(second[both], malignant[both])
    return paired_test(differences, malignant[both], among(patients, both))


def paired_test(differences: Floats, malignant: Flags, patients: Indices | None = None) -> Comparison:
    """Test the difference of two areas, from each lesion's difference in placement."""
    n, difference = len(differences), area_of(differences, malignant, patients, least=-1)
    if isnan(difference.se):
        unit = "cases" if patients is None else "patients"
        return Comparison(n, difference, reason=f"it takes two {unit} of each class")
    if difference.se < _NO_SPREAD < abs(difference.value):
        return Comparison(n, difference, reason="the difference has no variance")
    z = 0.0 if difference.se <= _NO_SPREAD else difference.value / difference.se
    return Comparison(n, difference, z, erfc(abs(z) / sqrt(2)))


def mean_roc(curves: Sequence[Roc]) -> tuple[Floats, Floats]:
    """Average the curves' sensitivities at each specificity, so that the area is the mean of their areas.

    Returns 1 − specificity and the sensitivity, with both ends of any upright stretch.
    """
    corners = np.unique(np.concatenate([curve.false_positive_rate for curve in curves]))
    sides = np.column_stack([corners - _NO_SPREAD, corners + _NO_SPREAD]).ravel()
    heights = [np.interp(sides, curve.false_positive_rate, curve.sensitivity) for curve in curves]
    return np.repeat(corners, 2), np.mean(heights, axis=0)


def roc_curve(scores: Floats, malignant: Flags) -> Roc:
    """Trace the curve. Both classes must have scores."""
    scored = ~np.isnan(scores)
    thresholds = np.append(np.inf, np.unique(scores[scored])[::-1])

    def share_positive(members: Flags) -> Floats:
        rising = np.sort(scores[scored & members])
        return (len(rising) - rising.searchsorted(thresholds)) / len(rising)

    return Roc(thresholds, share_positive(~malignant), share_positive(malignant))


def _share_below(these: Floats, others: Floats) -> Floats:
    others = np.sort(others)
    return (others.searchsorted(these, "left") + others.searchsorted(these, "right")) / (2 * len(others))
