"""How far the readings of an observer study agree: in pairs, in groups, and on each lesion."""

from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Floats, Indices
from sonocadx.engine.stats import kappa as stats
from sonocadx.engine.stats.many_readings import agreeing_pairs, fleiss_kappa, krippendorff_alpha, tally
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.repeatability import median_estimate, ratio
from sonocadx.engine.study.answers import Answers, Question


class Concordance(NamedTuple):
    """Of two readings on one question."""

    counts: Indices
    kappa: Measure
    observed: float
    pabak: float
    ac1: float

    @property
    def n(self) -> int:
        return int(self.counts.sum())


class PairKappa(NamedTuple):
    n: int
    """The cases that both read."""
    days: float
    """The median time between a case's two answers."""
    questions: dict[str, Concordance]
    terms: dict[tuple[str, str], Concordance]
    """By descriptor and term, where terms combine."""
    weighted: dict[str, Measure]
    """Of the category, if it was asked."""
    overall: Measure
    observed: float


class Consensus(NamedTuple):
    """Of several readings on one question."""

    complete: int
    fleiss: Measure
    answered_twice: int
    alpha: Measure


def pair_kappa(answers: Answers, first: int, second: int, seed: int) -> PairKappa:
    def concordance(codes: Indices, labels: int, declared: int) -> Concordance:
        counts = stats.confusion(codes[first], codes[second], labels)
        companions = (
            stats.observed_agreement(counts),
            stats.pabak(counts, declared),
            stats.gwet_ac1(counts, declared),
        )
        return Concordance(counts, stats.cohen_kappa(counts), *companions)

    questions = {one.name: concordance(one.codes, len(one.labels), one.declared) for one in answers.questions}
    weighted = {
        name: stats.cohen_kappa(
            questions[category.name].counts, stats.scale_weights(category.declared, power)
        )
        for name, power in (("linear", 1), ("quadratic", 2))
        if (category := answers.category)
    }
    tables = [questions[one.name].counts for one in answers.descriptors]
    return PairKappa(
        int((answers.read[first] & answers.read[second]).sum()),
        median_estimate(abs(answers.days[second] - answers.days[first])).value,
        questions,
        {
            (one.name, term): concordance(ticks, 2, 2)
            for one in answers.descriptors
            for term, ticks in one.ticks.items()
        },
        weighted,
        stats.pooled_kappa(answers.codes(first), answers.codes(second), seed),
        float(ratio(sum(one.trace() for one in tables), sum(one.sum() for one in tables))),
    )


def consensus(question: Question, readings: list[int]) -> Consensus:
    counts = tally(question.codes[readings], len(question.labels))
    answered = counts.sum(axis=1)
    return Consensus(
        int((answered == len(readings)).sum()),
        fleiss_kappa(counts, len(readings)),
        int((answered > 1).sum()),
        krippendorff_alpha(counts),
    )


def lesion_agreement(answers: Answers) -> Floats:
    """For each lesion, the share of its pairs of answers to one descriptor that are the same."""
    parts = [agreeing_pairs(tally(one.codes, len(one.labels))) for one in answers.descriptors]
    agreeing, pairs = np.sum(parts, axis=0)
    return ratio(agreeing, pairs)
