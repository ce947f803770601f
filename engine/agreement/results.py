"""These are the results of an observer study: the one object that every table, plot and document reads."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sonocadx.engine.agreement.bayes import WITHOUT_AGE, Classifier, Diagnosis
from sonocadx.engine.agreement.changes import Changes, Flips, changes
from sonocadx.engine.agreement.groups import Group
from sonocadx.engine.agreement.kappa import Means, PairKappa
from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.results.packing import pack_records, unpack_records
from sonocadx.engine.stats.delong import Comparison
from sonocadx.engine.stats.icc import Limits
from sonocadx.engine.stats.patients import patient_codes
from sonocadx.engine.storage.hdf5 import Tree
from sonocadx.engine.study.answers import Answers
from sonocadx.imaging.io.identity import OLDEST_KEPT

MOST_LISTED = 780
"""Tables list this many pairs at most, which is all those of 40 readings."""


class Contrast(NamedTuple):
    """This sets two readings' classifiers side by side. A difference is the first minus the second."""

    by_pairs: Comparison
    delong: Comparison
    limits: Limits


class SizeContrast(NamedTuple):
    """This sets two readings' caliper measurements side by side, in millimetres."""

    n: int
    limits: Limits


class Pair(NamedTuple):
    first: int
    second: int
    title: str
    same_reader: bool
    kappa: PairKappa
    contrasts: tuple[Contrast, ...] = ()
    """These are without age, and with."""
    flips: Flips | None = None
    """It is None unless both readings have a classifier."""
    size: SizeContrast | None = None


@dataclass(frozen=True, eq=False)
class Agreement:
    answers: Answers
    seed: int
    diagnoses: tuple[Diagnosis, ...]
    pairs: tuple[Pair, ...]
    means: Means
    groups: tuple[Group, ...]
    lesions: Floats
    """This is each lesion's share of agreeing answers."""
    threshold: float = np.nan
    """It is NaN if no reading has a classifier."""
    threshold_origin: str = ""
    transfers: Floats | None = None
    """These are pooled AUCs: without age and with × the reading trained on × the reading scored."""

    @property
    def diagnosed(self) -> list[int]:
        """These are the readings whose classifier has something to go by."""
        return [
            at for at, diagnosis in enumerate(self.diagnoses) if not diagnosis.bayes[WITHOUT_AGE].auc.reason
        ]

    @property
    def listed_pairs(self) -> tuple[Pair, ...]:
        return self.pairs[:MOST_LISTED]

    @property
    def measured_pairs(self) -> list[Pair]:
        """These are the listed pairs that both measured sizes."""
        return [pair for pair in self.listed_pairs if pair.size]

    def changes(self, pair: Pair, classifier: Classifier | None = None) -> Changes | None:
        """Work out a pair's changes lesion by lesion, which are too many to keep for every pair."""
        if pair.flips is None:
            return None
        return changes(
            self.answers, classifier or Classifier(self.answers, pair.first), pair.second, self.threshold
        )


class AgreementStudy(NamedTuple):
    overall: Agreement
    variable: str = ""
    subgroups: dict[str, Agreement] = {}  # noqa: RUF012


def pack(results: Agreement) -> Tree:
    bare = replace(results, answers=_without_identifiers(results.answers), pairs=())
    return {"study": pack_records([bare]), "pairs": pack_records(results.pairs)}


def unpack(details: Tree) -> Agreement:
    (bare,) = unpack_records(details["study"], Agreement)
    return replace(bare, pairs=tuple(unpack_records(details["pairs"], Pair)))


def _without_identifiers(answers: Answers) -> Answers:
    """A table has not been through the import, so its patients, comments and great ages are not stored."""
    source = replace(answers.source, ratings=(), truth={})
    if source.views:
        return replace(answers, source=source)
    codes = dict(zip(answers.cases, patient_codes(answers.patients, len(answers.cases)), strict=True))
    return replace(
        answers,
        source=replace(source, patients={case: codes[case] for case in codes if case in source.patients}),
        truth=tuple(truth._replace(age=truth.age and min(truth.age, OLDEST_KEPT)) for truth in answers.truth),
        age=answers.age.clip(max=OLDEST_KEPT),
        comments=(),
    )
