"""These measure shares of lesions, and a yes-or-no call against the pathology."""

from math import isnan, nan, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from sonocadx.engine.core.arrays import Flags, Indices
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import among


class Accuracy(NamedTuple):
    """This is a 2 × 2 table and its measures."""

    true_positives: int
    false_negatives: int
    false_positives: int
    true_negatives: int
    sensitivity: Measure
    specificity: Measure
    ppv: Measure
    npv: Measure
    prevalence: float
    """The predictive values hold at this share of cancers."""


def clopper_pearson(successes: float, n: float) -> tuple[float, float]:
    """Compute Clopper and Pearson's 95 % limits. Neither count need be whole."""
    low = 0.0 if successes <= 0 else betaincinv(successes, n - successes + 1, 0.025)
    high = 1.0 if successes >= n else betaincinv(successes + 1, n - successes, 0.975)
    return float(low), float(high)


def proportion(
    flags: Flags, patients: Indices | None = None, if_none: str = "there are no lesions"
) -> Measure:
    """Give the share of lesions that are flagged, with Clopper and Pearson's interval.

    Where patients have several lesions, the interval is that of as many independent lesions as would give the
    variance found between patients (Korn and Graubard 1998). Unlike a bootstrap's, it has width at 100 %.
    """
    if not len(flags):
        return Measure(reason=if_none)
    share = float(flags.mean())
    if patients is None:
        return Measure(share, *clopper_pearson(int(flags.sum()), len(flags)))
    effective = _effective_size(flags, patients)
    return Measure(share, *clopper_pearson(share * effective, effective))


def _effective_size(flags: Flags, patients: Indices) -> float:
    """It lies between the lesions' count and what it would be if each patient's lesions were all alike."""
    share, lesions, sizes = flags.mean(), len(flags), np.bincount(patients)
    least = lesions**2 / (sizes @ sizes)
    if share in (0, 1):
        return float(least)
    variance = (np.bincount(patients, flags - share) ** 2).sum() / lesions**2
    return float(np.clip(share * (1 - share) / variance, least, lesions)) if variance else lesions


def accuracy(
    positive: Flags, malignant: Flags, patients: Indices | None = None, prevalence: float | None = None
) -> Accuracy:
    """Measure calls against the pathology. PPV and NPV hold at `prevalence`, by default the sample's own."""

    def share(flags: Flags, chosen: Flags, if_none: str) -> Measure:
        return proportion(flags[chosen], among(patients, chosen), if_none)

    sensitivity = share(positive, malignant, "no lesion is malignant")
    specificity = share(~positive, ~malignant, "no lesion is benign")
    ppv = share(malignant, positive, "no lesion was called positive")
    npv = share(~malignant, ~positive, "no lesion was called negative")
    if prevalence is None:
        prevalence = float(malignant.mean()) if len(malignant) else nan
    else:
        ppv, npv = predictive_values(sensitivity, specificity, prevalence)
    return Accuracy(
        true_positives=int((positive & malignant).sum()),
        false_negatives=int((~positive & malignant).sum()),
        false_positives=int((positive & ~malignant).sum()),
        true_negatives=int((~positive & ~malignant).sum()),
        sensitivity=sensitivity,
        specificity=specificity,
        ppv=ppv,
        npv=npv,
        prevalence=prevalence,
    )


def predictive_values(
    sensitivity: Measure, specificity: Measure, prevalence: float
) -> tuple[Measure, Measure]:
    """Give the PPV and the NPV at a stated prevalence."""
    if reason := sensitivity.reason or specificity.reason:
        return Measure(reason=reason), Measure(reason=reason)
    ppv, npv = (
        Measure(reason="no lesion was called positive"),
        Measure(reason="no lesion was called negative"),
    )
    if sensitivity.value > 0 or specificity.value < 1:
        ppv = _predictive_value(sensitivity, _complement(specificity), prevalence)
    if specificity.value > 0 or sensitivity.value < 1:
        npv = _predictive_value(specificity, _complement(sensitivity), 1 - prevalence)
    return ppv, npv


def _complement(share: Measure) -> Measure:
    return Measure(1 - share.value, 1 - share.high, 1 - share.low)


def _predictive_value(right: Measure, wrong: Measure, prior: float) -> Measure:
    """Apply Bayes' rule to the likelihood ratio `right` / `wrong`, and to its limits."""

    def posterior(numerator: float, denominator: float) -> float:
        return prior * numerator / (prior * numerator + (1 - prior) * denominator)

    return Measure(
        posterior(right.value, wrong.value),
        posterior(_least_ratio(right, wrong), 1),
        posterior(1, _least_ratio(wrong, right)),
    )


def _least_ratio(top: Measure, bottom: Measure) -> float:
    """Find a ratio's lower limit from the limits of its parts (Donner and Zou 2012), even if one is 0."""
    product, reach = top.value * bottom.value, top.low * (2 * top.value - top.low)
    if reach <= 0 or isnan(reach):
        return 0.0
    return reach / (
        product + sqrt(max(product**2 - reach * bottom.high * (2 * bottom.value - bottom.high), 0))
    )
