"""This is naive Bayes with each case, or each pair of a cancer and a benign lesion, left out of training.

A case's log odds of malignancy are the prior's plus each feature's evidence, a log likelihood ratio.
Leaving a case out only takes it from a few sums, so all the folds are worked out at once.
`classes` are the training cases: the malignant ones, then the benign. A negative answer is missing: it
teaches nothing and says nothing. Answers have Laplace's α = 1, and a measurement is normal in each class.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.stats.repeatability import ratio

Classes = tuple[Flags, Flags]
Wins = NDArray[np.int8]
"""These are cancers × benign lesions: 1 where the cancer scores higher, −1 where lower, and 0 for a tie."""

_LEAST_VARIANCE = 1e-9
_TIE = 1e-9  # Log odds that differ by less differ by rounding.
_CELLS_AT_ONCE = 250_000


class _Normal(NamedTuple):
    mean: Floats
    variance: Floats

    def of(self, folds: Indices) -> "_Normal":
        return _Normal(self.mean[folds], self.variance[folds])

    def log_density(self, values: Floats) -> Floats:
        return -(np.log(self.variance) + (values - self.mean) ** 2 / self.variance) / 2


def prior_log_odds(classes: Classes) -> Floats:
    """Each class needs two cases."""
    malignant, benign = (members.sum() - members for members in classes)
    return np.asarray(np.log(malignant / benign))


def evidence_table(taught: Indices, categories: int, classes: Classes) -> Floats:
    """Give what each answer would say of each case, by the other cases' answers: cases × answers.

    A last column of zeros is the one that a missing answer picks.
    """
    likelihoods = []
    for members in classes:
        counted = members & (taught >= 0)
        own = counted[:, None] & (taught[:, None] == np.arange(categories))
        likelihoods.append((own.sum(axis=0) - own + 1) / (counted.sum() - counted[:, None] + categories))
    return np.column_stack([np.log(likelihoods[0] / likelihoods[1]), np.zeros(len(taught))])


def gaussian_evidence(values: Floats, classes: Classes) -> Floats | None:
    """Give what a measurement says of each case. It is None if some fold has no spread in a class."""
    malignant, benign = (_normal_without_each(values, members) for members in classes)
    if malignant is None or benign is None:
        return None
    return np.nan_to_num(malignant.log_density(values) - benign.log_density(values))


def leave_pair_out(features: Sequence[tuple[Indices, int]], values: Floats | None, classes: Classes) -> Wins:
    """Compare each cancer with each benign lesion, by a classifier that was trained without both.

    `features` are answers with the number of their categories. `values` must have `gaussian_evidence`.
    """
    cancers, benign = (np.flatnonzero(members) for members in classes)
    leads = np.hstack(
        [_leads(codes[cancers], codes[benign], size)[codes[cancers]] for codes, size in features]
    )
    answered = np.hstack([np.eye(size + 1)[codes[benign]] for codes, size in features])
    wins = np.empty((len(cancers), len(benign)), np.int8)
    step = max(1, _CELLS_AT_ONCE // len(benign))
    for rows in (slice(start, start + step) for start in range(0, len(cancers), step)):
        lead = leads[rows] @ answered.T
        if values is not None:
            lead += _measured_lead(values, classes, cancers[rows, None], benign)
        wins[rows] = (lead > _TIE).astype(np.int8) - (lead < -_TIE)
    return wins


def _leads(of_cancers: Indices, of_benign: Indices, categories: int) -> Floats:
    """Give a cancer's evidence minus a benign lesion's, by their two answers. The last answer is none."""
    answers = np.append(np.arange(categories), -1)
    cancer, benign = answers[:, None], answers[None, :]

    def likelihood(answer: Indices, taught: Indices, left_out: Indices) -> Floats:
        counts = np.bincount(taught[taught >= 0], minlength=categories)
        alike = (counts[answer] - (answer == left_out)).clip(0)
        return np.asarray((alike + 1) / (counts.sum() - (left_out >= 0) + categories))

    def evidence(answer: Indices) -> Floats:
        odds = likelihood(answer, of_cancers, cancer) / likelihood(answer, of_benign, benign)
        return np.where(answer >= 0, np.log(odds), 0)

    return evidence(cancer) - evidence(benign)


def _measured_lead(values: Floats, classes: Classes, cancers: Indices, benign: Indices) -> Floats:
    of_cancers, of_benign = (_normal_without_each(values, members) for members in classes)
    assert of_cancers
    assert of_benign
    of_cancers, of_benign = of_cancers.of(cancers), of_benign.of(benign)

    def evidence(cases: Indices) -> Floats:
        odds = of_cancers.log_density(values[cases]) - of_benign.log_density(values[cases])
        return np.where(np.isnan(values[cases]), 0, odds)

    return evidence(cancers) - evidence(benign)


def _normal_without_each(values: Floats, members: Flags) -> _Normal | None:
    counted = members & ~np.isnan(values)
    if counted.sum() < 3:
        return None
    centre = values[counted].mean()
    own, n = np.where(counted, values - centre, 0), counted.sum() - counted
    shift = -own / n
    variance = ratio((own**2).sum() - own**2 - n * shift**2, n - 1)
    return _Normal(centre + shift, variance) if variance.min() >= _LEAST_VARIANCE else None
