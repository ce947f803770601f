"""What a reading's descriptors say of malignancy, and what another reading's would have said instead."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sonocadx.engine.classifiers.naive_bayes import (
    Classes,
    answer_evidence,
    gaussian_evidence,
    prior_log_odds,
)
from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.stats.delong import auc_measure
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.proportions import clopper_pearson
from sonocadx.engine.study.answers import Answers

WITHOUT_AGE, WITH_AGE = False, True
"""Where a result comes in two, these index it."""


class Scored(NamedTuple):
    """A score for each case, NaN where there is none, and its AUC."""

    values: Floats
    auc: Measure

    @classmethod
    def of(cls, values: Floats, malignant: Flags) -> "Scored":
        return cls(values, auc_measure(values, malignant))

    @property
    def n(self) -> int:
        return int((~np.isnan(self.values)).sum())

    @property
    def exact(self) -> Measure:
        """The AUC with the paper's interval."""
        return (
            self.auc
            if self.auc.reason
            else Measure(self.auc.value, *clopper_pearson(self.auc.value * self.n, self.n))
        )


class Diagnosis(NamedTuple):
    bayes: tuple[Scored, Scored]
    own: dict[str, Scored]
    """The reader's own category and likelihood, where they were given."""


class Changes(NamedTuple):
    """The first reading's classifier, given the second's answers. A row for each lesion that changed."""

    n: int
    """The lesions with a probability in the first reading that the second read too."""
    cases: Indices
    before: Floats
    after: Floats
    changed: Flags
    """Lesions × descriptors, as are the next two."""
    moves: Floats
    """The change in probability if this answer alone is replaced."""
    flips: Flags
    """Whether that alone crosses the threshold."""
    crossed: Flags
    crossed_retrained: int
    """How many of the n cross when the second reading has a classifier of its own."""


def diagnose(answers: Answers, reading: int) -> Diagnosis:
    given = {"likelihood": answers.likelihood[reading]}
    if answers.category:
        codes = answers.category.codes[reading]
        given = {"category": np.where(codes >= 0, codes, np.nan)} | given
    own = {
        name: Scored.of(np.where(answers.verified, values, np.nan), answers.malignant)
        for name, values in given.items()
        if not np.isnan(values).all()
    }
    return Diagnosis(transfer(answers, reading, reading), own)


def transfer(answers: Answers, taught: int, scored: int) -> tuple[Scored, Scored]:
    """Train on one reading and score another, still leaving each case out."""

    def undefined(reason: str) -> Scored:
        return Scored(np.full(len(answers.cases), np.nan), Measure(reason=reason))

    def probabilities(log_odds: Floats) -> Scored:
        return Scored.of(
            np.where(answers.read[scored] & answers.verified, expit(log_odds), np.nan), answers.malignant
        )

    classes = _classes(answers, taught)
    if min(members.sum() for members in classes) < 2:
        few = undefined(
            "training takes two benign and two malignant lesions"
            if answers.verified.any()
            else "no pathology is known"
        )
        return few, few
    log_odds = prior_log_odds(classes) + _evidence(answers, taught, scored).sum(axis=1)
    of_age = gaussian_evidence(answers.age, classes)
    no_ages = "no age is known" if np.isnan(answers.age).all() else "a class has too few different ages"
    return probabilities(log_odds), undefined(no_ages) if of_age is None else probabilities(log_odds + of_age)


def changes(answers: Answers, first: int, second: int, retrained: Floats, threshold: float) -> Changes:
    """The first reading must have a classifier."""
    evidence = _evidence(answers, first, first)
    log_odds = prior_log_odds(_classes(answers, first)) + evidence.sum(axis=1)
    shifts = _evidence(answers, first, second) - evidence
    both = answers.read[first] & answers.read[second] & answers.verified
    changed = answers.codes(first) != answers.codes(second)
    before, after, alone = (
        expit(log_odds),
        expit(log_odds + shifts.sum(axis=1)),
        expit(log_odds[:, None] + shifts),
    )
    positive = before >= threshold
    crossed = (after >= threshold) != positive
    order = np.lexsort((-abs(after - before), ~crossed))
    cases = order[(both & changed.any(axis=1))[order]]
    return Changes(
        int(both.sum()),
        cases,
        before[cases],
        after[cases],
        changed[cases],
        (alone - before[:, None])[cases],
        ((alone >= threshold) != positive[:, None])[cases],
        crossed[cases],
        int((both & ((retrained >= threshold) != positive)).sum()),
    )


def _classes(answers: Answers, reading: int) -> Classes:
    return answers.read[reading] & answers.malignant, answers.read[reading] & answers.benign


def _evidence(answers: Answers, taught: int, scored: int) -> Floats:
    """Cases × descriptors."""
    classes = _classes(answers, taught)
    return np.column_stack(
        [
            sum(answer_evidence(codes[taught], codes[scored], size, classes) for codes, size in one.features)
            for one in answers.descriptors
        ]
    )
