"""This measures how far several readings agree at once: a reader's sessions, or a session's readers."""

from typing import NamedTuple

import numpy as np

from sonocadx.engine.agreement.bayes import AGES, Diagnosis, Scored
from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.stats.icc import FORMS, intraclass
from sonocadx.engine.stats.many_readings import agreeing_pairs, fleiss_kappa, krippendorff_alpha, tally
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import among
from sonocadx.engine.stats.repeatability import ratio
from sonocadx.engine.study.answers import Answers, Question
from sonocadx.engine.study.roles import Role


class GroupKappa(NamedTuple):
    """This is how far several readings agree on one question."""

    complete: int
    fleiss: Measure
    answered_twice: int
    alpha: Measure


class Correlation(NamedTuple):
    cases: int
    readings: int
    forms: dict[str, Measure]


class Group(NamedTuple):
    title: str
    reader: str
    """It is empty for a session's readers."""
    readings: list[int]
    kappas: dict[str, GroupKappa]
    icc: tuple[Correlation, ...]
    """These are of the probabilities, without age and with."""
    size: Correlation | None
    """This is of the caliper measurements, if two of the readings have any."""


def groups(answers: Answers, diagnoses: tuple[Diagnosis, ...], seed: int) -> tuple[Group, ...]:
    independent = {at: reading for at, reading in enumerate(answers.readings) if reading.role is Role.READER}
    members: dict[tuple[str, str], list[int]] = {}
    for at, reading in independent.items():
        members.setdefault((f"{reading.reader}, all sessions", reading.reader), []).append(at)
    for at, reading in independent.items():
        members.setdefault((f"{reading.session_title}, all readers", ""), []).append(at)
    return tuple(
        Group(
            title=title,
            reader=reader,
            readings=readings,
            kappas={question.name: _group_kappa(question, readings) for question in answers.questions},
            icc=tuple(
                _of_probabilities(answers, [diagnoses[at].bayes[age] for at in readings], seed)
                for age in AGES
            ),
            size=_of_sizes(answers, readings, seed),
        )
        for (title, reader), readings in members.items()
        if len(readings) > 1
    )


def lesion_agreement(answers: Answers) -> Floats:
    """Give each lesion the share of its pairs of answers that match: on descriptors, or else the category."""
    independent = [at for at, reading in enumerate(answers.readings) if reading.role is Role.READER]
    readings = independent if len(independent) > 1 else range(len(answers.readings))
    agreeing, pairs = np.zeros((2, len(answers.cases)))
    for question in answers.descriptors or answers.questions:
        same, both = agreeing_pairs(tally(question.codes[list(readings)], len(question.labels)))
        agreeing, pairs = agreeing + same, pairs + both
    return ratio(agreeing, pairs)


def _group_kappa(question: Question, readings: list[int]) -> GroupKappa:
    counts = tally(question.codes[readings], len(question.labels))
    answered = counts.sum(axis=1)
    return GroupKappa(
        complete=int((answered == len(readings)).sum()),
        fleiss=fleiss_kappa(counts, len(readings)),
        answered_twice=int((answered > 1).sum()),
        alpha=krippendorff_alpha(counts),
    )


def _of_probabilities(answers: Answers, readings: list[Scored], seed: int) -> Correlation:
    scored = [reading.values for reading in readings if not reading.auc.reason]
    if len(scored) < 2:
        reason = next(reading.auc.reason for reading in readings if reading.auc.reason)
        return Correlation(0, len(scored), dict.fromkeys(FORMS, Measure(reason=reason)))
    return _correlation(answers, scored, seed)


def _of_sizes(answers: Answers, readings: list[int], seed: int) -> Correlation | None:
    measured = [sizes for sizes in answers.size_mm[readings] if not np.isnan(sizes).all()]
    return _correlation(answers, measured, seed) if len(measured) > 1 else None


def _correlation(answers: Answers, readings: list[Floats], seed: int) -> Correlation:
    values = np.column_stack(readings)
    complete = np.asarray(~np.isnan(values).any(axis=1))
    forms = intraclass(values[complete], among(answers.patients, complete), seed)
    return Correlation(int(complete.sum()), len(readings), forms)
