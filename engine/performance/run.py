"""This measures the readers against the pathology: each by itself, on average, and between sessions."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from sonocadx.engine.agreement.readings import breakdown_levels, gather
from sonocadx.engine.core.arrays import Flags, Indices
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.performance.calls import Calls, one_for_each_reader, readers_calls
from sonocadx.engine.performance.settings import Settings
from sonocadx.engine.results.analysis import Source
from sonocadx.engine.stats.decisions import ChangedDecisions, changed_decisions
from sonocadx.engine.stats.delong import auc_measure
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.mrmc import jackknifed_aucs_with_gaps, jackknifed_shares, reader_mean
from sonocadx.engine.stats.patients import among
from sonocadx.engine.stats.proportions import Accuracy, accuracy, predictive_values, proportion
from sonocadx.engine.study.answers import Answers, Reading
from sonocadx.engine.study.roles import Role


class Measures(NamedTuple):
    auc: Measure
    sensitivity: Measure
    specificity: Measure
    ppv: Measure
    npv: Measure


class Judged(NamedTuple):
    """This is how one reading did."""

    calls: Calls
    table: Accuracy
    measures: Measures


class CancerRate(NamedTuple):
    category: str
    answers: int
    cancers: int
    rate: Measure


class SessionChange(NamedTuple):
    first: Reading
    second: Reading
    lesions: int
    changed: ChangedDecisions
    share: Measure


class Performance(NamedTuple):
    answers: Answers
    """These are of the lesions that are known to be benign or malignant."""
    readings: list[Judged]
    counted: list[int]
    """These are the places in `readings` of those that make the mean, one for each reader."""
    mean: Measures
    """With one reader, it is that reader's own."""
    rates: list[CancerRate]
    rates_of_readings: dict[Reading, list[CancerRate]]
    changes: list[SessionChange]
    changed_share: Measure


class PerformanceStudy(NamedTuple):
    settings: Settings
    everything_read: Answers
    overall: Performance
    variable: str
    subgroups: dict[str, Performance]


def study_performance(source: Source, settings: Settings) -> Job[PerformanceStudy]:
    yield Progress("Reading the ratings", 0, 0)
    everything = gather(source, settings)
    if not everything.verified.any():
        raise InputError("No lesion that was read is known to be benign or malignant. Give the pathology.")
    answers = everything.only(everything.verified)
    calls = readers_calls(answers, settings)
    counted = one_for_each_reader(calls, settings.session)
    variable, levels = breakdown_levels(source, settings, answers)
    subgroups = {}
    for done, level in enumerate(levels):
        yield Progress("Measuring the subgroups", done, len(levels))
        narrowed = [judged._replace(scores=judged.scores[level.members]) for judged in calls]
        subgroups[level.name] = _measure(answers.only(level.members), narrowed, counted, settings.prevalence)
    return PerformanceStudy(
        settings, everything, _measure(answers, calls, counted, settings.prevalence), variable, subgroups
    )


def _measure(
    answers: Answers, calls: list[Calls], counted: list[int], prevalence: float | None
) -> Performance:
    readings = [_judge(answers, judged, prevalence) for judged in calls]
    independent = [judged for judged in calls if judged.reading.role is Role.READER]
    twice = [
        (first, second)
        for first, second in combinations(independent, 2)
        if first.reading.reader == second.reading.reader
    ]
    return Performance(
        answers=answers,
        readings=readings,
        counted=counted,
        mean=_mean(answers, [readings[at] for at in counted], prevalence),
        rates=_cancer_rates(answers, [calls[at] for at in counted]),
        rates_of_readings={judged.reading: _cancer_rates(answers, [judged]) for judged in calls},
        changes=[_session_change(answers, first, second) for first, second in twice],
        changed_share=_changed_share(answers, twice),
    )


def _judge(answers: Answers, calls: Calls, prevalence: float | None) -> Judged:
    judged = calls.judged
    table = accuracy(
        calls.positive[judged], answers.malignant[judged], among(answers.patients, judged), prevalence
    )
    auc = auc_measure(calls.scores, answers.malignant, answers.patients)
    return Judged(calls, table, Measures(auc, table.sensitivity, table.specificity, table.ppv, table.npv))


def _mean(answers: Answers, readers: list[Judged], prevalence: float | None) -> Measures:
    """Average over the readers who have each measure, taking both readers and patients as random."""
    if len(readers) == 1:
        return readers[0].measures
    malignant, patients = answers.malignant, answers.patients
    scores = np.array([reader.calls.scores for reader in readers])
    positive, judged = np.array([reader.calls.positive for reader in readers]), ~np.isnan(scores)

    def share(counted: Flags, if_none: str) -> Measure:
        counted = counted & judged
        having = counted.any(axis=1)
        if not having.any():
            return Measure(reason=if_none)
        right = (positive == malignant)[having]
        mean = reader_mean(jackknifed_shares(right, counted[having], patients)).estimate
        # Readers who are all faultless have no variance, which is no proof that they never err.
        return mean if mean.se > 0 else _pooled(answers, right, counted[having])._replace(value=mean.value)

    sensitivity, specificity = (
        share(malignant, "no lesion is malignant"),
        share(~malignant, "no lesion is benign"),
    )
    if prevalence is None:
        ppv, npv = (
            share(positive, "no lesion was called positive"),
            share(~positive, "no lesion was called negative"),
        )
    else:
        ppv, npv = predictive_values(sensitivity, specificity, prevalence)
    auc, ranked = readers[0].measures.auc, [not reader.measures.auc.reason for reader in readers]
    if any(ranked):
        auc = reader_mean(jackknifed_aucs_with_gaps(scores[ranked], malignant, patients)).estimate
    return Measures(auc, sensitivity, specificity, ppv, npv)


def _pooled(answers: Answers, flags: Flags, counted: Flags) -> Measure:
    """Give the share of flags among the counted answers, as readings × lesions, with patients as the unit."""
    _, lesions = np.nonzero(counted)
    units: Indices = np.arange(len(answers.cases)) if answers.patients is None else answers.patients
    return proportion(np.broadcast_to(flags, counted.shape)[counted], among(units, lesions))


def _cancer_rates(answers: Answers, calls: list[Calls]) -> list[CancerRate]:
    if not answers.category:
        return []
    codes = answers.category.codes[[judged.place for judged in calls]]
    return [
        CancerRate(
            category,
            int(given.sum()),
            int((given & answers.malignant).sum()),
            _pooled(answers, answers.malignant, given),
        )
        for code, category in enumerate(answers.category.labels)
        if (given := codes == code).any()
    ]


def _session_change(answers: Answers, first: Calls, second: Calls) -> SessionChange:
    both = first.judged & second.judged
    changed = changed_decisions(first.positive[both], second.positive[both], answers.malignant[both])
    return SessionChange(
        first.reading, second.reading, int(both.sum()), changed, _changed_share(answers, [(first, second)])
    )


def _changed_share(answers: Answers, twice: list[tuple[Calls, Calls]]) -> Measure:
    if not twice:
        return Measure(reason="no reader has two sessions")
    differs = np.array([first.positive != second.positive for first, second in twice])
    return _pooled(answers, differs, np.array([first.judged & second.judged for first, second in twice]))
