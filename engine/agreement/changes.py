"""This says what changed answers do to a decision: one reading's classifier is given another's answers."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sonocadx.engine.agreement.bayes import Classifier
from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.study.answers import Answers


class Changes(NamedTuple):
    """There is a row for each lesion whose answers changed, with those that cross the threshold first."""

    cases: Indices
    before: Floats
    after: Floats
    crossed: Flags
    changed: Flags
    """This is lesions × descriptors, as are the next two."""
    moves: Floats
    """This is the change in probability if one answer alone is replaced."""
    flips: Flags
    """This says whether that alone crosses the threshold."""


class Flips(NamedTuple):
    """This sums a pair's changes up. Each list has an entry for each descriptor."""

    n: int
    """This counts the lesions that have a probability in both readings."""
    crossed: int
    crossed_retrained: int
    """This many cross if the second reading has a classifier of its own."""
    changed: list[int]
    to_positive: list[int]
    to_negative: list[int]
    moved: list[float]
    """These are the sums of the moves' sizes."""


def changes(answers: Answers, classifier: Classifier, second: int, threshold: float) -> Changes:
    first = classifier.reading
    evidence = classifier.evidence(first)
    log_odds, shifts = classifier.log_odds(evidence), (classifier.evidence(second) - evidence).T
    changed = answers.codes(first) != answers.codes(second)
    before, after = expit(log_odds), expit(log_odds + shifts.sum(axis=1))
    positive = before >= threshold
    crossed = (after >= threshold) != positive
    order = np.lexsort((-abs(after - before), ~crossed))
    cases = order[(classifier.taught & answers.read[second] & changed.any(axis=1))[order]]
    alone = expit(log_odds[cases, None] + shifts[cases])
    return Changes(
        cases=cases,
        before=before[cases],
        after=after[cases],
        crossed=crossed[cases],
        changed=changed[cases],
        moves=alone - before[cases, None],
        flips=(alone >= threshold) != positive[cases, None],
    )


def count_flips(found: Changes, first: Floats, retrained: Floats, threshold: float) -> Flips:
    """`first` and `retrained` are the two readings' own probabilities."""
    both = ~np.isnan(first + retrained)
    return Flips(
        n=int(both.sum()),
        crossed=int(found.crossed.sum()),
        crossed_retrained=int((both & ((retrained >= threshold) != (first >= threshold))).sum()),
        changed=found.changed.sum(axis=0).tolist(),
        to_positive=(found.flips & (found.moves > 0)).sum(axis=0).tolist(),
        to_negative=(found.flips & (found.moves < 0)).sum(axis=0).tolist(),
        moved=abs(found.moves).sum(axis=0).tolist(),
    )
