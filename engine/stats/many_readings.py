"""These measure agreement among any number of readings, from counts as cases × categories."""

import numpy as np

from sonocadx.engine.core.arrays import Indices
from sonocadx.engine.stats.measure import Measure

_NO_VARIETY = Measure(reason="every reading always gave the same one answer")


def tally(answers: Indices, categories: int) -> Indices:
    """Count the answers in readings × cases, in which a negative number is no answer."""
    return np.asarray((answers[:, :, None] == np.arange(categories)).sum(axis=0))


def agreeing_pairs(counts: Indices) -> tuple[Indices, Indices]:
    """Count for each case the pairs of readings that agree, and the pairs that both answered."""
    answers = counts.sum(axis=1)
    return (counts * (counts - 1)).sum(axis=1) // 2, answers * (answers - 1) // 2


def fleiss_kappa(counts: Indices, readings: int) -> Measure:
    """Compute κ on the cases that every reading answered."""
    counts = counts[counts.sum(axis=1) == readings]
    if not len(counts):
        return Measure(reason="no case has an answer in every reading")
    shares = counts.sum(axis=0) / counts.sum()
    if shares.max() == 1:
        return _NO_VARIETY
    agreeing, pairs = agreeing_pairs(counts)
    return Measure(float((agreeing.sum() / pairs.sum() - shares @ shares) / (1 - shares @ shares)))


def krippendorff_alpha(counts: Indices) -> Measure:
    """Compute nominal α on every case with two answers or more."""
    counts = counts[counts.sum(axis=1) > 1]
    if not len(counts):
        return Measure(reason="no case has two answers")
    answers, totals, n = counts.sum(axis=1), counts.sum(axis=0), counts.sum()
    if totals.max() == n:
        return _NO_VARIETY
    observed = ((answers**2 - (counts**2).sum(axis=1)) / (answers - 1)).sum()
    return Measure(float(1 - (n - 1) * observed / (n**2 - totals @ totals)))
