"""This measures how far pairs of readings agree, each pair by itself and on average."""

from collections import defaultdict
from functools import partial
from itertools import combinations
from math import isnan
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.stats import kappa as stats
from sonocadx.engine.stats import kappa_bootstrap as bootstrap
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.repeatability import ratio
from sonocadx.engine.stats.subgroups import standard_error
from sonocadx.engine.study.answers import Answers, Question
from sonocadx.engine.study.roles import Role

OVERALL = "overall"
WITHIN, BETWEEN = "within_readers", "between_readers"
POWERS = {"linear": 1, "quadratic": 2}

_NO_DESCRIPTORS = Measure(reason="no descriptor was asked")
_PAIRS_AT_ONCE = 96
_MOST_OWN_DRAWS = 780

Key = tuple[str, str]
"""This names a κ: its question, and a term or the weights, or nothing."""


class Concordance(NamedTuple):
    """This is how far two readings agree on one question."""

    n: int
    kappa: Measure
    observed: float
    pabak: float
    ac1: float


class PairKappa(NamedTuple):
    n: int
    """This counts the cases that both read."""
    days: float
    """This is the median time between a case's two answers."""
    questions: dict[str, Concordance]
    terms: dict[str, dict[str, Concordance]]
    """These go by descriptor and term, where terms combine."""
    weighted: dict[str, Measure]
    """These are the category's, if it was asked."""
    overall: Measure
    observed: float


class MeanKappa(NamedTuple):
    """This is the mean κ of some pairs of readings (Light 1971), with the lowest and the highest."""

    pairs: int
    kappa: Measure
    least: float
    most: float


Means = dict[str, dict[str, MeanKappa]]
"""These go by `WITHIN` or `BETWEEN`, and then by `OVERALL`, a question's name or one of `POWERS`."""


def ordered_pairs(answers: Answers) -> list[tuple[int, int]]:
    """List the pairs of readings, with a reader's own first."""
    readers = [reading.reader for reading in answers.readings]
    pairs = combinations(range(len(readers)), 2)
    return sorted(pairs, key=lambda pair: readers[pair[0]] != readers[pair[1]])


def pair_kappas(answers: Answers, seed: int) -> Job[tuple[list[PairKappa], Means]]:
    pairs = np.array(ordered_pairs(answers), np.int64).reshape(-1, 2)
    if not len(pairs):
        return [], {}
    resampler = _Resampler(answers, seed)
    kappas: list[PairKappa] = []
    sums = {kind: defaultdict[Key, _Sum](_Sum) for kind in (WITHIN, BETWEEN)}
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        yield Progress("Comparing readings", start, len(pairs))
        first, second = pairs[start : start + _PAIRS_AT_ONCE].T
        sampled = resampler.kappas(first, second)
        kappas += _measure(answers, first, second, sampled)
        for kind, chosen in _kinds(answers, first, second).items():
            for key, values in sampled.items():
                sums[kind][key].add(values[chosen])
    if answers.patients is None and len(pairs) <= _MOST_OWN_DRAWS:
        yield from _redraw_where_lesions_are_fewer(answers, pairs, kappas, seed)
    means = {
        kind: {
            part or name: total.mean()
            for (name, part), total in totals.items()
            if total.values and part in ("", *POWERS)
        }
        for kind, totals in sums.items()
    }
    return kappas, {kind: of_kind for kind, of_kind in means.items() if of_kind}


class _Resampler:
    """This gives κ in the study and in each resample. One lesion's answers are always drawn together."""

    def __init__(self, answers: Answers, seed: int) -> None:
        self._answers = answers
        resampled = partial(
            bootstrap.ResampledQuestion,
            draws=bootstrap.draw_samples(len(answers.cases), answers.patients, seed),
        )
        self._questions = {
            (asked.name, ""): resampled(asked.codes, len(asked.labels)) for asked in answers.questions
        }
        for asked in answers.descriptors if answers.patients is not None else ():
            self._questions |= {
                (asked.name, f"term {term}"): resampled(ticks, 2) for term, ticks in asked.ticks.items()
            }

    def kappas(self, first: Indices, second: Indices) -> dict[Key, Floats]:
        answers, found = self._answers, {}
        for key, question in self._questions.items():
            is_category = answers.category and key == (answers.category.name, "")
            scales = _scales(answers.category) if is_category else {}
            found[key], *weighted = question.disagreements(first, second, list(scales.values()))
            found |= {(key[0], name): part for name, part in zip(scales, weighted, strict=True)}
        kappas = {key: part.kappa for key, part in found.items()}
        if answers.descriptors:
            kappas[OVERALL, ""] = bootstrap.pooled_kappa(
                [found[asked.name, ""] for asked in answers.descriptors]
            )
        return kappas


class _Sum:
    """This gathers the κs of pairs for their mean, passing over those that are undefined."""

    def __init__(self) -> None:
        self.values: list[float] = []
        self._total = self._count = np.zeros(1)

    def add(self, sampled: Floats) -> None:
        defined = ~np.isnan(sampled)
        self.values += sampled[defined[:, 0], 0].tolist()
        self._total = self._total + sampled.sum(axis=0, where=defined)
        self._count = self._count + defined.sum(axis=0)

    def mean(self) -> MeanKappa:
        (estimate,) = bootstrap.percentile_intervals(ratio(self._total, self._count)[None])
        return MeanKappa(len(self.values), estimate, min(self.values), max(self.values))


def _scales(category: Question | None) -> dict[str, Floats]:
    return {name: stats.scale_weights(category.declared, power) for name, power in POWERS.items() if category}


def _kinds(answers: Answers, first: Indices, second: Indices) -> dict[str, Flags]:
    """Only independent readers enter a mean: not the consensus, the computer or an imported sheet."""
    readers = np.array([reading.reader for reading in answers.readings])
    counted = np.array([reading.role is Role.READER for reading in answers.readings])
    both, same = counted[first] & counted[second], readers[first] == readers[second]
    return {WITHIN: both & same, BETWEEN: both & ~same}


def _measure(
    answers: Answers, first: Indices, second: Indices, sampled: dict[Key, Floats]
) -> list[PairKappa]:
    def kappas(key: Key, counts: Indices, weights: Floats | None = None) -> list[Measure]:
        measures = stats.cohen_kappas(counts, weights)
        if answers.patients is None:
            return measures
        resampled = bootstrap.percentile_intervals(sampled[key])
        return [
            plain if plain.reason else Measure(plain.value, wide.low, wide.high, standard_error(wide))
            for plain, wide in zip(measures, resampled, strict=True)
        ]

    def concordances(key: Key, counts: Indices, declared: int) -> list[Concordance]:
        companions = (
            stats.observed_agreement(counts),
            stats.pabak(counts, declared),
            stats.gwet_ac1(counts, declared),
        )
        n = counts.sum(axis=(1, 2)).tolist()
        return list(map(Concordance, n, kappas(key, counts), *(values.tolist() for values in companions)))

    tables = {
        asked.name: stats.confusion(asked.codes[first], asked.codes[second], len(asked.labels))
        for asked in answers.questions
    }
    questions = {
        asked.name: concordances((asked.name, ""), tables[asked.name], asked.declared)
        for asked in answers.questions
    }
    terms = {
        asked.name: {
            term: concordances(
                (asked.name, f"term {term}"), stats.confusion(ticks[first], ticks[second], 2), 2
            )
            for term, ticks in asked.ticks.items()
        }
        for asked in answers.descriptors
        if asked.ticks
    }
    weighted = {
        name: kappas((answers.category.name, name), tables[answers.category.name], weights)
        for name, weights in _scales(answers.category).items()
        if answers.category
    }
    described = [tables[asked.name] for asked in answers.descriptors]
    agreeing = sum((counts.trace(axis1=1, axis2=2) for counts in described), np.zeros(len(first)))
    answered = sum((counts.sum(axis=(1, 2)) for counts in described), np.zeros(len(first)))
    overall = _overall(sampled[OVERALL, ""], answered) if described else [_NO_DESCRIPTORS] * len(first)
    days = bootstrap.row_percentiles(abs(answers.days[second] - answers.days[first]), [0.5])[:, 0].tolist()
    read, observed = (
        (answers.read[first] & answers.read[second]).sum(axis=1).tolist(),
        ratio(agreeing, answered).tolist(),
    )
    return [
        PairKappa(
            n=read[at],
            days=days[at],
            questions={name: of_pairs[at] for name, of_pairs in questions.items()},
            terms={
                name: {term: of_pairs[at] for term, of_pairs in of_terms.items()}
                for name, of_terms in terms.items()
            },
            weighted={name: of_pairs[at] for name, of_pairs in weighted.items()},
            overall=overall[at],
            observed=observed[at],
        )
        for at in range(len(first))
    ]


def _overall(sampled: Floats, answered: Floats) -> list[Measure]:
    return [
        (stats.NO_VARIETY if count else stats.NO_CASES) if isnan(kappa.value) else kappa
        for kappa, count in zip(bootstrap.percentile_intervals(sampled), answered, strict=True)
    ]


def _redraw_where_lesions_are_fewer(
    answers: Answers, pairs: Indices, kappas: list[PairKappa], seed: int
) -> Job[None]:
    """Draw from a pair's own lesions, so that its overall interval does not depend on what others read."""
    sharing: dict[bytes, list[int]] = defaultdict(list)
    answered = [answers.codes(reading) >= 0 for reading in range(len(answers.readings))]
    for at, (first, second) in enumerate(pairs):
        used = (answered[first] & answered[second]).any(axis=1)
        if not used.all() and not kappas[at].overall.reason:
            sharing[used.tobytes()].append(at)
    for done, lesions in enumerate(
        sorted(sharing, key=sum)
    ):  # By number, since those draws are then at hand.
        yield Progress("Comparing unfinished readings", done, len(sharing))
        used, places = np.frombuffer(lesions, bool), sharing[lesions]
        readings, renumbered = np.unique(pairs[places], return_inverse=True)
        draws = bootstrap.draw_samples(int(used.sum()), None, seed)
        first, second = renumbered.reshape(-1, 2).T
        parts = [
            bootstrap.ResampledQuestion(
                asked.codes[readings][:, used], len(asked.labels), draws
            ).disagreements(first, second)[0]
            for asked in answers.descriptors
        ]
        for at, overall in zip(
            places, bootstrap.percentile_intervals(bootstrap.pooled_kappa(parts)), strict=True
        ):
            kappas[at] = kappas[at]._replace(overall=overall)
