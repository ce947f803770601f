"""The results of an observer study: the one object that every table, plot and document reads."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from sonocadx.engine.agreement.bayes import WITHOUT_AGE, Changes, Diagnosis, Scored, changes
from sonocadx.engine.agreement.kappa import (
    Consensus,
    PairKappa,
    consensus,
    lesion_agreement,
    pair_kappa,
)
from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.stats.delong import Comparison, compare_aucs, roc_curve
from sonocadx.engine.stats.icc import FORMS, Limits, intraclass, limits_of_agreement
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.study.answers import Answers

DEFAULT_SENSITIVITY = 0.9


class Contrast(NamedTuple):
    """Two readings' probabilities, side by side. A difference is the first minus the second."""

    delong: Comparison
    means: Floats
    differences: Floats
    limits: Limits


class Pair(NamedTuple):
    first: int
    second: int
    title: str
    same_reader: bool
    kappa: PairKappa
    contrasts: tuple[Contrast, ...]
    """Without age, and with."""
    changes: Changes | None
    """None unless both readings have a classifier."""


class Group(NamedTuple):
    """One reader's sessions, or one session's readers."""

    title: str
    reader: str
    """Empty for a session's readers."""
    readings: list[int]
    consensus: dict[str, Consensus]
    icc: tuple["Correlation", ...]
    """Without age, and with."""


class Correlation(NamedTuple):
    cases: int
    readings: int
    forms: dict[str, Measure]


@dataclass(frozen=True, eq=False)
class Agreement:
    answers: Answers
    seed: int
    diagnoses: tuple[Diagnosis, ...]
    threshold: float
    """NaN if no reading has a classifier."""
    threshold_origin: str
    lesions: Floats
    """Each lesion's share of agreeing answers."""
    pairs: tuple[Pair, ...] = ()
    groups: tuple[Group, ...] = ()
    transfers: dict[tuple[int, int], tuple[Measure, ...]] = field(default_factory=dict)
    """AUCs without age and with, by the reading trained on and the reading scored."""
    complete: bool = False

    @property
    def diagnosed(self) -> list[int]:
        """The readings that have a classifier."""
        return [at for at, one in enumerate(self.diagnoses) if not one.bayes[WITHOUT_AGE].auc.reason]


def begin(
    answers: Answers, diagnoses: tuple[Diagnosis, ...], seed: int, threshold: float | None
) -> Agreement:
    results = Agreement(answers, seed, diagnoses, np.nan, "", lesion_agreement(answers))
    if threshold is not None:
        return replace(results, threshold=threshold, threshold_origin="as chosen")
    for reading in results.diagnosed[:1]:
        thresholds, _, sensitivity = roc_curve(
            diagnoses[reading].bayes[WITHOUT_AGE].values, answers.malignant
        )
        origin = f"for {100 * DEFAULT_SENSITIVITY:g} % sensitivity in {answers.readings[reading]}"
        highest = float(thresholds[np.argmax(sensitivity >= DEFAULT_SENSITIVITY)])
        return replace(results, threshold=highest, threshold_origin=origin)
    return results


def compare(results: Agreement, first: int, second: int) -> Pair:
    answers = results.answers
    a, b = answers.readings[first], answers.readings[second]
    mine, theirs = results.diagnoses[first].bayes, results.diagnoses[second].bayes
    contrasts = tuple(
        Contrast(
            compare_aucs(x.values, y.values, answers.malignant),
            (x.values + y.values) / 2,
            x.values - y.values,
            limits_of_agreement(x.values - y.values),
        )
        for x, y in zip(mine, theirs, strict=True)
    )
    return Pair(
        first,
        second,
        f"{a} vs {b.session_title if a.reader == b.reader else b}",
        a.reader == b.reader,
        pair_kappa(answers, first, second, results.seed),
        contrasts,
        changes(answers, first, second, theirs[WITHOUT_AGE].values, results.threshold)
        if {first, second} <= set(results.diagnosed)
        else None,
    )


def groups(results: Agreement) -> tuple[Group, ...]:
    members: dict[tuple[str, str], list[int]] = {}
    for at, one in enumerate(results.answers.readings):
        members.setdefault((f"{one.reader}, all sessions", one.reader), []).append(at)
    for at, one in enumerate(results.answers.readings):
        members.setdefault((f"{one.session_title}, all readers", ""), []).append(at)
    return tuple(
        Group(
            title,
            reader,
            readings,
            {one.name: consensus(one, readings) for one in results.answers.questions},
            tuple(_correlation([results.diagnoses[at].bayes[age] for at in readings]) for age in (0, 1)),
        )
        for (title, reader), readings in members.items()
        if len(readings) > 1
    )


def _correlation(readings: list[Scored]) -> Correlation:
    scored = [one.values for one in readings if not one.auc.reason]
    if len(scored) < 2:
        reason = next(one.auc.reason for one in readings if one.auc.reason)
        return Correlation(0, len(scored), dict.fromkeys(FORMS, Measure(reason=reason)))
    values = np.column_stack(scored)
    values = values[~np.isnan(values).any(axis=1)]
    return Correlation(len(values), len(scored), intraclass(values))
