"""This turns readers' descriptors into numbers that a classifier can take."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.study.lexicon import Descriptor
from sonocadx.engine.study.ratings import Rating


def term_shares(descriptor: Descriptor, ratings: Sequence[Rating], cases: Sequence[str]) -> Floats:
    """Give cases × terms: the share of readings that chose each term, or NaN if none could assess it.

    A reader's sessions are averaged first, so that each reader has one vote.
    """
    answers: dict[str, dict[str, list[list[bool]]]] = defaultdict(lambda: defaultdict(list))
    for rating in ratings:
        if chosen := rating.terms.get(descriptor.name):
            answers[rating.case][rating.reader].append([term.name in chosen for term in descriptor.terms])
    shares = np.full((len(cases), len(descriptor.terms)), np.nan)
    for place, case in enumerate(cases):
        if readers := answers.get(case):
            shares[place] = np.mean([np.mean(sessions, axis=0) for sessions in readers.values()], axis=0)
    return shares
