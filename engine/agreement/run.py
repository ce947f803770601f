"""This analyses an observer study: how far its readings agree, and what that does to a classifier."""

from dataclasses import dataclass, replace

import numpy as np

from sonocadx.engine.agreement.bayes import AGES, WITHOUT_AGE, Classifiers
from sonocadx.engine.agreement.changes import changes, count_flips
from sonocadx.engine.agreement.groups import groups, lesion_agreement
from sonocadx.engine.agreement.kappa import ordered_pairs, pair_kappas
from sonocadx.engine.agreement.readings import WhichReadings, breakdown_levels, gather
from sonocadx.engine.agreement.results import Agreement, AgreementStudy, Contrast, Pair, SizeContrast
from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.core.blas import one_blas_thread
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.results.analysis import Source
from sonocadx.engine.stats.delong import Comparison, auc_value, roc_curve
from sonocadx.engine.stats.icc import limits_of_agreement
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.study.answers import Answers

DEFAULT_SENSITIVITY = 0.9


@dataclass(frozen=True, kw_only=True)
class Settings(WhichReadings):
    seed: int = 0
    threshold: float | None = None


def study_agreement(source: Source, settings: Settings) -> Job[AgreementStudy]:
    if settings.threshold is not None and not 0 < settings.threshold < 1:
        raise InputError(f"The threshold {settings.threshold:g} is not a probability between 0 and 1.")
    yield Progress("Reading the ratings", 0, 1)
    answers = gather(source, settings)
    variable, levels = breakdown_levels(source, settings, answers)
    classifiers = Classifiers(answers)
    subgroups = {}
    with one_blas_thread():
        overall = yield from analyse(answers, settings.seed, settings.threshold, classifiers)
        for level in levels:
            subgroups[level.name] = yield from _measure(
                answers.only(level.members), classifiers, level.members, settings.seed
            )
    return AgreementStudy(overall, variable, subgroups)


def analyse(
    answers: Answers, seed: int = 0, threshold: float | None = None, classifiers: Classifiers | None = None
) -> Job[Agreement]:
    classifiers = classifiers or Classifiers(answers)
    results = yield from _measure(answers, classifiers, np.ones(len(answers.cases), bool), seed)
    results = _with_threshold(results, threshold)
    pairs, diagnosed = [], set(results.diagnosed)
    for done, pair in enumerate(results.pairs):
        yield Progress("Comparing the classifiers", done, len(results.pairs))
        pairs.append(_compared(results, classifiers, pair, {pair.first, pair.second} <= diagnosed))
    transfers = []
    for taught in range(len(answers.readings)):
        yield Progress("Testing on other readings", taught, len(answers.readings))
        transfers.append(_transfers(results, classifiers, taught))
    return replace(results, pairs=tuple(pairs), transfers=np.stack(transfers, axis=1))


def _measure(answers: Answers, classifiers: Classifiers, members: Flags, seed: int) -> Job[Agreement]:
    """Measure all that a subgroup has too. `answers` are those of the `members`."""
    diagnoses = []
    for reading in range(len(answers.readings)):
        yield Progress("Training the classifiers", reading, len(answers.readings))
        diagnoses.append(classifiers.diagnose(reading, members))
    kappas, means = yield from pair_kappas(answers, seed)
    pairs = []
    for (first, second), kappa in zip(ordered_pairs(answers), kappas, strict=True):
        this, that = answers.readings[first], answers.readings[second]
        same_reader = this.reader == that.reader
        title = f"{this} vs {that.session_title if same_reader else that}"
        pairs.append(Pair(first, second, title, same_reader, kappa, size=_sizes(answers, first, second)))
    return Agreement(
        answers=answers,
        seed=seed,
        diagnoses=tuple(diagnoses),
        pairs=tuple(pairs),
        means=means,
        groups=groups(answers, tuple(diagnoses), seed),
        lesions=lesion_agreement(answers),
    )


def _sizes(answers: Answers, first: int, second: int) -> SizeContrast | None:
    differences = answers.size_mm[first] - answers.size_mm[second]
    n = int(np.count_nonzero(~np.isnan(differences)))
    return SizeContrast(n, limits_of_agreement(differences)) if n > 1 else None


def _with_threshold(results: Agreement, threshold: float | None) -> Agreement:
    if threshold is not None:
        return replace(results, threshold=threshold, threshold_origin="as chosen")
    if not results.diagnosed:
        return results
    answers, reading = results.answers, results.diagnosed[0]
    curve = roc_curve(results.diagnoses[reading].bayes[WITHOUT_AGE].values, answers.malignant)
    return replace(
        results,
        threshold=float(curve.thresholds[np.argmax(curve.sensitivity >= DEFAULT_SENSITIVITY)]),
        threshold_origin=f"for {100 * DEFAULT_SENSITIVITY:g} % sensitivity in {answers.readings[reading]}",
    )


def _compared(results: Agreement, classifiers: Classifiers, pair: Pair, diagnosed: bool) -> Pair:
    answers, first, second = results.answers, results.diagnoses[pair.first], results.diagnoses[pair.second]

    def undefined(*aucs: Measure) -> Comparison | None:
        reason = next((auc.reason for auc in aucs if auc.reason), "")
        return Comparison(0, Measure(reason=reason), reason=reason) if reason else None

    contrasts = []
    for age in AGES:
        these, those = first.bayes[age], second.bayes[age]
        contrasts.append(
            Contrast(
                by_pairs=undefined(first.by_pairs[age], second.by_pairs[age])
                or classifiers.compare(pair.first, pair.second, age, pooled=False),
                delong=undefined(these.auc, those.auc)
                or classifiers.compare(pair.first, pair.second, age, pooled=True),
                limits=limits_of_agreement(these.values - those.values),
            )
        )
    if not diagnosed:
        return pair._replace(contrasts=tuple(contrasts))
    found = changes(answers, classifiers.of_reading(pair.first), pair.second, results.threshold)
    flips = count_flips(
        found, first.bayes[WITHOUT_AGE].values, second.bayes[WITHOUT_AGE].values, results.threshold
    )
    return pair._replace(contrasts=tuple(contrasts), flips=flips)


def _transfers(results: Agreement, classifiers: Classifiers, taught: int) -> Floats:
    """Give the AUC of one reading's classifier on each reading, without age and with."""
    answers = results.answers
    probabilities = classifiers.of_reading(taught).probabilities(np.arange(len(answers.readings)))
    aucs = np.full((len(AGES), len(answers.readings)), np.nan)
    for age in AGES:
        for scored in (
            range(len(answers.readings)) if not results.diagnoses[taught].bayes[age].auc.reason else ()
        ):
            if not results.diagnoses[scored].bayes[age].auc.reason:
                aucs[int(age), scored] = auc_value(probabilities[int(age), scored], answers.malignant)
    return aucs
