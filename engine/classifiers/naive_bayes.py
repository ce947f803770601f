"""Naive Bayes, leaving each case out of its own training set.

A case's log odds of malignancy are the prior's plus each feature's evidence, a log likelihood ratio.
Leaving a case out only takes it from a few sums, so all the folds are worked out at once.
`classes` are the training cases: the malignant ones, then the benign.
"""

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.stats.repeatability import ratio

Classes = tuple[Flags, Flags]
_LEAST_VARIANCE = 1e-9


def prior_log_odds(classes: Classes) -> Floats:
    """Each class needs two cases."""
    malignant, benign = (members.sum() - members for members in classes)
    return np.asarray(np.log(malignant / benign))


def answer_evidence(taught: Indices, scored: Indices, categories: int, classes: Classes) -> Floats:
    """What each `scored` answer says, by the other cases' `taught` answers, with Laplace's α = 1.

    A negative answer is missing: it teaches nothing and says nothing.
    """
    likelihoods = []
    for members in classes:
        counted = members & (taught >= 0)
        counts = np.bincount(taught[counted], minlength=categories)
        alike = counts[scored.clip(0)] - (counted & (taught == scored))
        likelihoods.append((alike + 1) / (counted.sum() - counted + categories))
    return np.where(scored >= 0, np.log(likelihoods[0] / likelihoods[1]), 0.0)


def gaussian_evidence(values: Floats, classes: Classes) -> Floats | None:
    """Likewise for a measurement, normal in each class. None if some fold has no spread in a class."""
    known, densities = ~np.isnan(values), []
    for members in classes:
        counted = members & known
        if counted.sum() < 3:
            return None
        offsets = np.nan_to_num(values - values[counted].mean())
        own, n = offsets * counted, counted.sum() - counted
        mean = -own / n
        variance = ratio((own**2).sum() - own**2 - n * mean**2, n - 1)
        if variance.min() < _LEAST_VARIANCE:
            return None
        densities.append(-(np.log(variance) + (offsets - mean) ** 2 / variance) / 2)
    return np.where(known, densities[0] - densities[1], 0.0)
