"""This says what a reading's descriptors tell of malignancy, and what another's would have told instead."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sonocadx.engine.classifiers import naive_bayes
from sonocadx.engine.classifiers.naive_bayes import Classes, Wins
from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.stats.delong import (
    Comparison,
    area_of,
    auc_measure,
    lacking_class,
    paired_test,
    placements,
)
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import among
from sonocadx.engine.study.answers import Answers

WITHOUT_AGE, WITH_AGE = False, True
"""Where a result comes in two, these index it."""
AGES = {WITHOUT_AGE: "without age", WITH_AGE: "with age"}

_NO_VARIETY = "no descriptor varies"
_CACHED_BYTES = 100_000_000


class Scored(NamedTuple):
    """This is a score for each case, NaN where there is none, and its AUC."""

    values: Floats
    auc: Measure

    @property
    def n(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.values)))


class Diagnosis(NamedTuple):
    bayes: tuple[Scored, ...]
    """These are the probabilities with each case left out, and their pooled AUC, which is the paper's."""
    by_pairs: tuple[Measure, ...]
    """These are the leave-pair-out AUCs."""
    own: dict[str, Scored]
    """These are the reader's own category and likelihood, where they were given."""


class Classifier:
    """This is naive Bayes on one reading. It scores each case without having been trained on that case."""

    def __init__(self, answers: Answers, reading: int) -> None:
        self._answers, self.reading = answers, reading
        self.classes: Classes = (
            answers.read[reading] & answers.malignant,
            answers.read[reading] & answers.benign,
        )
        self.taught: Flags = self.classes[0] | self.classes[1]
        self.reasons = dict.fromkeys(AGES, _why_untrainable(answers, self.classes))
        """These say why there is no classifier, without age and with."""
        if self.reasons[WITHOUT_AGE]:
            return
        self._prior = naive_bayes.prior_log_odds(self.classes)
        self._tables = [
            [
                naive_bayes.evidence_table(codes[reading], size, self.classes)
                for codes, size in descriptor.features
            ]
            for descriptor in answers.descriptors
        ]
        of_age = naive_bayes.gaussian_evidence(answers.age, self.classes)
        self._of_age = np.nan if of_age is None else of_age
        if of_age is None:
            unknown = np.isnan(answers.age).all()
            self.reasons[WITH_AGE] = "no age is known" if unknown else "a class has too few different ages"

    def evidence(self, scored: int | Indices) -> Floats:
        """Give what the answers of one reading, or of several, say: descriptors × readings × cases."""
        cases = np.arange(len(self.taught))
        return np.array(
            [
                sum(
                    table[cases, codes[scored]]
                    for table, (codes, _) in zip(tables, descriptor.features, strict=True)
                )
                for tables, descriptor in zip(self._tables, self._answers.descriptors, strict=True)
            ]
        )

    def log_odds(self, evidence: Floats) -> Floats:
        return np.asarray(self._prior + evidence.sum(axis=0))

    def probabilities(self, scored: int | Indices) -> Floats:
        """Score one reading or several, without age and with. A case that has no pathology gets NaN."""
        known = self._answers.read[scored] & self._answers.verified
        if self.reasons[WITHOUT_AGE]:
            return np.full((len(AGES), *known.shape), np.nan)
        log_odds = np.where(known, self.log_odds(self.evidence(scored)), np.nan)
        return np.asarray(expit([log_odds, log_odds + self._of_age]))

    def wins(self, age: bool) -> Wins:
        answers = self._answers
        features = [
            (codes[self.reading], size)
            for descriptor in answers.descriptors
            for codes, size in descriptor.features
        ]
        return naive_bayes.leave_pair_out(features, answers.age if age else None, self.classes)


class Classifiers:
    """These are the classifiers of all the readings. They are judged on any cases with no refitting."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self.of_reading = lru_cache(2)(lambda reading: Classifier(answers, reading))
        pairs = max(1, int(answers.malignant.sum() * answers.benign.sum()))
        self._wins = lru_cache(max(4, _CACHED_BYTES // pairs))(
            lambda reading, age: self.of_reading(reading).wins(age)
        )
        self._placements = lru_cache(4 * len(answers.readings))(self._place)
        self._pooled_placements = lru_cache(4 * len(answers.readings))(self._place_pooled)
        self._probabilities = cache(lambda reading: self.of_reading(reading).probabilities(reading))

    def diagnose(self, reading: int, members: Flags) -> Diagnosis:
        answers, classifier = self._answers, self.of_reading(reading)
        malignant, patients = answers.malignant[members], among(answers.patients, members)

        def scored(values: Floats, reason: str = "") -> Scored:
            auc = Measure(reason=reason) if reason else auc_measure(values[members], malignant, patients)
            return Scored(values[members], auc)

        bayes = tuple(map(scored, self._probabilities(reading), self.why_no_pooled_auc(reading).values()))
        by_pairs = tuple(
            Measure(reason=reason) if reason else self._pair_auc(reading, age, members & classifier.taught)
            for age, reason in classifier.reasons.items()
        )
        own = {
            name: scored(np.where(answers.verified, values, np.nan))
            for name, values in judgements(answers, reading).items()
        }
        return Diagnosis(bayes, by_pairs, own)

    def why_no_pooled_auc(self, reading: int) -> dict[bool, str]:
        """With nothing to go by, a lesion's score would only show which class it was left out of."""
        classifier = self.of_reading(reading)
        given = (descriptor.codes[reading, classifier.taught] for descriptor in self._answers.descriptors)
        varies = any(len(set(codes[codes >= 0])) > 1 for codes in given)
        plain = classifier.reasons[WITHOUT_AGE] or ("" if varies else _NO_VARIETY)
        return {**classifier.reasons, WITHOUT_AGE: plain}

    def compare(self, first: int, second: int, age: bool, pooled: bool) -> Comparison:
        """Test two classifiers' pooled or leave-pair-out AUCs, on the lesions that both read."""
        answers, placed = self._answers, self._pooled_placements if pooled else self._placements
        both = answers.read[first] & answers.read[second] & answers.verified
        if lacking := lacking_class(answers.malignant[both]):
            return Comparison(
                int(both.sum()), Measure(reason=f"{lacking} in both"), reason=f"{lacking} in both"
            )
        differences = placed(first, age, both.tobytes()) - placed(second, age, both.tobytes())
        return paired_test(differences, answers.malignant[both], among(answers.patients, both))

    def _place_pooled(self, reading: int, age: bool, chosen: bytes) -> Floats:
        members = np.frombuffer(chosen, bool)
        return placements(self._probabilities(reading)[int(age), members], self._answers.malignant[members])

    def _pair_auc(self, reading: int, age: bool, members: Flags) -> Measure:
        malignant = self._answers.malignant[members]
        if reason := lacking_class(malignant):
            return Measure(reason=reason)
        placed = self._placements(reading, age, members.tobytes())
        return area_of(placed, malignant, among(self._answers.patients, members))

    def _place(self, reading: int, age: bool, chosen: bytes) -> Floats:
        """Give each chosen lesion its share of wins against the chosen lesions of the other class."""
        answers, members = self._answers, np.frombuffer(chosen, bool)
        cancers, benign = (answers.read[reading] & kind for kind in (answers.malignant, answers.benign))
        wins = self._wins(reading, age)[members[cancers]][:, members[benign]]
        malignant, placed = answers.malignant[members], np.empty(members.sum())
        placed[malignant], placed[~malignant] = wins.mean(axis=1), wins.mean(axis=0)
        return np.asarray((placed + 1) / 2)


def judgements(answers: Answers, reading: int) -> dict[str, Floats]:
    """Give the reader's own category and likelihood as scores, where the reading has any."""
    given = {"likelihood": answers.likelihood[reading]}
    if answers.category:
        codes = answers.category.codes[reading]
        given = {"category": np.where(codes >= 0, codes, np.nan)} | given
    return {name: values for name, values in given.items() if not np.isnan(values).all()}


def _why_untrainable(answers: Answers, classes: Classes) -> str:
    if not answers.verified.any():
        return "no pathology is known"
    if not answers.descriptors:
        return "no descriptor was asked"
    few = min(members.sum() for members in classes) < 2
    return "training takes two benign and two malignant lesions" if few else ""
