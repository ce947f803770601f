"""The empirical ROC curve of one score, its area, and DeLong's test. NaN is no score."""

from math import erfc, isnan, nan, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.stats.measure import Measure, normal_interval


class Comparison(NamedTuple):
    n: int
    difference: Measure
    """Of the AUCs: the first minus the second."""
    z: float = nan
    p: float = nan
    reason: str = ""
    """Why there is no p."""


def placements(scores: Floats, malignant: Flags) -> tuple[Floats, Floats]:
    """For each cancer, the share of benign cases below it; for each benign case, of cancers above it."""

    def share_below(these: Floats, others: Floats) -> Floats:
        others = np.sort(others)
        return (others.searchsorted(these, "left") + others.searchsorted(these, "right")) / (2 * len(others))

    cancers, benign = scores[malignant], scores[~malignant]
    return share_below(cancers, benign), share_below(-benign, -cancers)


def _with_interval(of_cancers: Floats, of_benign: Floats, least: float) -> Measure:
    value = float(of_cancers.mean())
    if min(len(of_cancers), len(of_benign)) < 2:
        return Measure(value)
    variance = sum(part.var(ddof=1) / len(part) for part in (of_cancers, of_benign))
    return normal_interval(value, sqrt(variance), least, 1)


def _lacking(malignant: Flags) -> str:
    absent = "malignant" if not malignant.any() else "benign" if malignant.all() else ""
    return absent and f"no {absent} case has a score"


def auc_measure(scores: Floats, malignant: Flags) -> Measure:
    """The Wilcoxon area, ties counted half. Its interval needs two cases of each class."""
    scored = ~np.isnan(scores)
    if reason := _lacking(malignant[scored]):
        return Measure(reason=reason)
    return _with_interval(*placements(scores[scored], malignant[scored]), 0)


def compare_aucs(first: Floats, second: Floats, malignant: Flags) -> Comparison:
    """The paired test, on the cases that have both scores."""
    both = ~np.isnan(first) & ~np.isnan(second)
    n = int(both.sum())
    if lacking := _lacking(malignant[both]):
        return Comparison(n, Measure(reason=f"{lacking} in both"), reason=f"{lacking} in both")
    a, b = (placements(scores[both], malignant[both]) for scores in (first, second))
    difference = _with_interval(a[0] - b[0], a[1] - b[1], -1)
    if isnan(difference.se):
        return Comparison(n, difference, reason="it takes two cases of each class")
    if difference.se < 1e-12 and abs(difference.value) > 1e-12:
        return Comparison(n, difference, reason="the difference has no variance")
    z = 0.0 if difference.se < 1e-12 else difference.value / difference.se
    return Comparison(n, difference, z, erfc(abs(z) / sqrt(2)))


def clopper_pearson(successes: float, n: int) -> tuple[float, float]:
    """The exact binomial limits. The observer paper puts AUC × n, unrounded, for the successes."""
    low = 0.0 if successes == 0 else betaincinv(successes, n - successes + 1, 0.025)
    high = 1.0 if successes == n else betaincinv(successes + 1, n - successes, 0.975)
    return float(low), float(high)


def roc_curve(scores: Floats, malignant: Flags) -> tuple[Floats, Floats, Floats]:
    """Falling thresholds, with 1 − specificity and the sensitivity at each. Both classes must have scores."""
    scored = ~np.isnan(scores)
    thresholds = np.append(np.inf, np.unique(scores[scored])[::-1])
    classes = (np.sort(scores[scored & group]) for group in (~malignant, malignant))
    false, true = ((len(one) - one.searchsorted(thresholds)) / len(one) for one in classes)
    return thresholds, false, true
