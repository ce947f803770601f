"""This words the observer study's finding, its methods, and what it left out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import isnan

import numpy as np

from sonocadx.engine.agreement.bayes import AGES, WITH_AGE, WITHOUT_AGE
from sonocadx.engine.agreement.diagnosis_tables import ages
from sonocadx.engine.agreement.kappa import BETWEEN, OVERALL, WITHIN
from sonocadx.engine.agreement.results import MOST_LISTED, Agreement
from sonocadx.engine.core.wording import count_of, listed, some
from sonocadx.engine.render.table import number
from sonocadx.engine.results.aucs import patient_notes
from sonocadx.engine.stats.icc import HEADLINE
from sonocadx.engine.stats.kappa import DIGITS, band
from sonocadx.engine.stats.patients import RESAMPLES
from sonocadx.engine.study.answers import Answers
from sonocadx.engine.study.roles import Role

_AUCS_DIFFER = 0.05
_WHO = {WITHIN: "within a reader", BETWEEN: "between readers"}
_EDITIONS = {
    "BI-RADS ultrasound, 4th edition": " (American College of Radiology 2003)",
    "BI-RADS ultrasound, 5th edition": " (American College of Radiology 2013)",
}


def study_size(answers: Answers) -> str:
    lesions = count_of(len(answers.cases), "lesion")
    if answers.verified.any():
        lesions += f" ({answers.malignant.sum():,} malignant, {answers.benign.sum():,} benign)"
    readers = count_of(len({reading.reader for reading in answers.readings}), "reader")
    parts = [lesions, f"{count_of(len(answers.readings), 'reading')} by {readers}"]
    if answers.descriptors:
        parts.append(answers.source.lexicon.title)
    return " · ".join(parts)


def summary(results: Agreement) -> str:
    sentences = [_agreement(results), _sizes(results), _aucs(results), _gap_between_aucs(results)]
    return " ".join(filter(None, sentences)) or "These readings give no agreement to measure."


def spread(values: Iterable[float], digits: int) -> str:
    """Give the range of the values that are defined, or nothing if none is."""
    known = sorted(value for value in values if not isnan(value))
    return " to ".join(dict.fromkeys(number(value, digits) for value in (*known[:1], *known[-1:])))


def _agreement(results: Agreement) -> str:
    sentences = []
    for key, subject in ((OVERALL, "Agreement on the descriptors"), ("birads", "Agreement on the category")):
        kappas = {kind: means[key].kappa.value for kind, means in results.means.items() if key in means}
        parts = [f"{band(kappa)} {_WHO[kind]} (κ {number(kappa, DIGITS)})" for kind, kappa in kappas.items()]
        if parts:
            sentences.append(f"{subject} was {listed(parts)}.")
    if not sentences and (overall := spread((pair.kappa.overall.value for pair in results.pairs), DIGITS)):
        return f"Overall κ between the readings was {overall}."
    return " ".join(sentences)


def _sizes(results: Agreement) -> str:
    correlations = spread(
        (group.size.forms[HEADLINE].value for group in results.groups if group.size), DIGITS
    )
    return f"The measured sizes had an ICC of {correlations}." if correlations else ""


def _aucs(results: Agreement) -> str:
    plain, aged = (
        spread((diagnosis.by_pairs[age].value for diagnosis in results.diagnoses), 3) for age in AGES
    )
    if not plain:
        return ""
    with_age = f", and {aged} with age" if aged else ""
    return f"From a reading's descriptors, the computer's AUC was {plain}{with_age}."


def _gap_between_aucs(results: Agreement) -> str:
    gaps = [
        diagnosis.by_pairs[age].value - diagnosis.bayes[age].auc.value
        for diagnosis in results.diagnoses
        for age in AGES
    ]
    widest = max((gap for gap in gaps if not isnan(gap)), key=abs, default=0)
    if widest > _AUCS_DIFFER:
        return (
            f"That is the leave-pair-out AUC; the paper's leave-one-out AUC is up to {widest:.2f} lower, "
            "since it breaks every tie against the truth."
        )
    if widest < -_AUCS_DIFFER:
        return f"That is the leave-pair-out AUC; the paper's leave-one-out AUC is up to {-widest:.2f} higher."
    return ""


def reading_notes(answers: Answers) -> Iterator[str]:
    """Say what any analysis of these readings leaves out or takes for granted."""
    yield from answers.source.notes
    unread = {
        str(reading): int(count)
        for reading, count in zip(answers.readings, (~answers.read).sum(axis=1), strict=True)
        if count
    }
    if unread:
        behind = [f"{reading} has not read {count_of(count, 'lesion')}" for reading, count in unread.items()]
        yield f"A reading's results leave out what it has not read: {some(behind)}."
    if others := [str(reading) for reading in answers.readings if reading.role is not Role.READER]:
        yield f"Shown beside the readers, but in no mean of theirs: {some(others)}."
    yield from patient_notes(answers.patients)


def notes(results: Agreement) -> list[str]:
    answers, found = results.answers, list(reading_notes(results.answers))
    if len(answers.readings) == 1:
        found.append("There is one reading, so there is no agreement to measure.")
    if len(results.pairs) > MOST_LISTED:
        found.append(
            f"The means are over all {len(results.pairs):,} pairs, and the tables "
            f"list the first {MOST_LISTED}."
        )
    if not answers.descriptors:
        return found
    if not answers.verified.any():
        return [*found, "No pathology is known, so there is no classifier. Give a truth table."]
    if unverified := [case for case, known in zip(answers.cases, answers.verified, strict=True) if not known]:
        found.append(
            f"The classifier leaves out {count_of(len(unverified), 'lesion')} not known to be benign or "
            f"malignant: {some(unverified)}."
        )
    ageless = int((np.isnan(answers.age) & answers.verified).sum())
    if ageless and WITH_AGE in ages(results):
        found.append(
            f"Age is not known for {count_of(ageless, 'lesion')}; there the descriptors count alone."
        )
    return found


def methods(results: Agreement) -> str:
    sentences = list(_design(results.answers))
    if results.pairs and results.answers.questions:
        sentences += _agreement_methods(results)
    if results.measured_pairs:
        sentences.append(
            "Caliper measurements were compared by limits of agreement (Bland and Altman 1986) and by the "
            "intraclass correlation for the absolute agreement of single measures, "
            f"{HEADLINE} (McGraw and Wong 1996)."
        )
    if any(not diagnosis.by_pairs[WITHOUT_AGE].reason for diagnosis in results.diagnoses):
        sentences += _diagnosis_methods(results)
    if results.answers.patients is not None:
        sentences.append(
            "As some patients had several lesions, the patient was the unit of every "
            "interval and test: by the "
            "method of Obuchowski (1997) for AUCs, and by resampling patients for κ and the ICC."
        )
    return " ".join(sentences)


def _design(answers: Answers) -> Iterator[str]:
    sessions = Counter(reading.reader for reading in answers.readings if reading.role is Role.READER)
    each = spread(sessions.values(), 0)
    yield (
        f"The analysis follows Sultan et al. (2015). It had {count_of(len(answers.cases), 'lesion')} and "
        f"{count_of(len(sessions), 'reader')}, with {each or 0} session{'' if each == '1' else 's'}"
        f"{' each' if len(sessions) > 1 else ''}; a reading is one reader's one session."
    )
    if answers.descriptors:
        title = answers.source.lexicon.title
        asked = listed([descriptor.title.lower() for descriptor in answers.descriptors])
        yield f"The lexicon was {title}{_EDITIONS.get(title, '')}, with the descriptors {asked}."


def _agreement_methods(results: Agreement) -> Iterator[str]:
    answers = results.answers
    yield (
        "Agreement between two readings was Cohen's κ (Cohen 1960), read on the scale "
        "of Landis and Koch (1977), "
        "with percent agreement, PABAK (Byrt et al. 1993) and AC1 (Gwet 2008). "
        '"Cannot assess" counted as missing.'
    )
    if answers.descriptors:
        yield "Overall κ pooled the observed and the chance agreement over the descriptors."
    if any(descriptor.ticks for descriptor in answers.descriptors):
        yield "Where terms combine, two answers agreed only if their sets were equal."
    if answers.category:
        yield "The assessment category also had a weighted κ over its full scale (Cohen 1968)."
    if results.means:
        yield (
            "κ was averaged over the pairs of readings "
            f"{listed([_WHO[kind] for kind in results.means])} (Light 1971)."
        )
    yield (
        f"The intervals of pooled and mean κ came from {RESAMPLES:,} bootstrap samples (seed {results.seed})."
    )
    if results.groups:
        yield "Several readings together were compared by Fleiss' κ (Fleiss 1971) and α (Krippendorff 2004)."


def _diagnosis_methods(results: Agreement) -> Iterator[str]:
    yield (
        "A naive Bayes classifier with Laplace smoothing was trained anew on each reading's descriptors; a "
        "missing answer contributed nothing."
    )
    if any(not diagnosis.by_pairs[WITH_AGE].reason for diagnosis in results.diagnoses):
        yield "A second version added age, as a Gaussian in each class."
    yield (
        "Its AUC was estimated by leave-pair-out cross-validation (Airola et al. 2011), with the variance of "
        "DeLong et al. (1988). The pooled leave-one-out AUC of Sultan et al., which "
        "is biased low, is given for "
        "comparison."
    )
    if len(results.diagnosed) > 1:
        yield (
            "Readings were compared by the paired test of their AUCs, without "
            "adjustment for the number of pairs, "
            "and their leave-one-out probabilities by limits of agreement (Bland and Altman 1986) and by "
            f"{HEADLINE} (McGraw and Wong 1996). Changed decisions were counted at a probability of "
            f"{results.threshold:.3f}, {results.threshold_origin}."
        )
