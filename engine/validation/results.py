"""A validation finds a score for each lesion, from which all its statistics follow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from sonocadx.engine.cohort.levels import Level, levels
from sonocadx.engine.cohort.variables import Value, Variable
from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.instability.cases import DOUBT, Facts
from sonocadx.engine.instability.results import Retrainings
from sonocadx.engine.stats.calibration import Calibration, calibrate
from sonocadx.engine.stats.delong import auc_measure
from sonocadx.engine.stats.instability import CaseInstability, Instability, instability
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import patient_numbers
from sonocadx.engine.stats.proportions import Accuracy, accuracy


@dataclass(frozen=True, kw_only=True)
class ModelAccount:
    """This is what a validation keeps of its model, whose file may be gone later."""

    title: str
    methods: str
    builtin: bool
    simulated: bool
    members: int
    credits: Sequence[str]
    thresholds: Sequence[float]
    """These are the log-likelihood ratios that were set for sensitivity and for specificity."""
    targets: Sequence[float]
    document: Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class DataSet:
    """These are the lesions that were scored. Each sequence has an entry for each of them."""

    name: str
    outside: bool
    """This is set unless they are those of the project that keeps the result."""
    cases: Sequence[str]
    patients: Sequence[str]
    views: Sequence[int]
    variables: Mapping[str, Sequence[Value | None]]
    doubts: Mapping[str, Value]
    """This says, by lesion, whether its outline is doubtful."""
    left_out: Mapping[str, int]
    credits: Sequence[str]
    inputs_hash: str
    simulated: bool
    outlines: Sequence[str] = ()
    """These are the methods that outlined its views."""
    verification: Mapping[str, int] = field(default_factory=dict)
    """This counts the lesions by how their pathology was established, where that is known."""

    @cached_property
    def facts(self) -> Facts:
        """These are what a list of the lesions shows beside their scores."""
        known = {
            name: {case: value for case, value in zip(self.cases, values, strict=True) if value is not None}
            for name, values in self.variables.items()
        }
        return {**known, DOUBT: self.doubts}

    def patient_count(self, chosen: Flags | None = None) -> int:
        cases = range(len(self.cases)) if chosen is None else np.flatnonzero(chosen).tolist()
        return len({self.patients[case] or case for case in cases})


class Performance(NamedTuple):
    auc: Measure
    calibration: Calibration
    at_sensitivity: Accuracy
    at_specificity: Accuracy
    instability: Instability


@dataclass(frozen=True, eq=False, kw_only=True)
class Validated:
    model: ModelAccount
    data: DataSet
    prevalence: float
    """The probabilities hold at this one."""
    stated_prevalence: float | None
    """Predictive values hold at this one or, if the user stated none, at the lesions' own."""
    by: str
    near_copies: Sequence[Mapping[str, Any]]
    notes: Sequence[str]
    malignant: Flags
    scores: Floats
    """These are lesions × (log-likelihood ratio, and the two ends of its repeatability interval)."""
    in_training: Flags
    recalibrated_on: Flags
    outside_range: Flags
    per_case: CaseInstability
    drawn: Floats
    """These are the first members' probabilities, as members × lesions."""

    def probabilities(self, log_ratios: Floats | Sequence[float]) -> Floats:
        return np.asarray(expit(np.asarray(log_ratios) + logit(self.prevalence)))

    @property
    def title(self) -> str:
        return f"{self.model.title}, tested on {self.data.name}"

    @property
    def risks(self) -> Floats:
        return self.probabilities(self.scores[:, 0])

    @property
    def thresholds(self) -> list[float]:
        """These are the two thresholds as probabilities."""
        return [float(threshold) for threshold in self.probabilities(self.model.thresholds)]

    @property
    def has_both_classes(self) -> bool:
        return bool(0 < self.malignant.sum() < len(self.malignant))

    @cached_property
    def retrainings(self) -> Retrainings:
        return Retrainings(
            model=self.model.title,
            cases=self.data.cases,
            patients=self.data.patients,
            malignant=self.malignant,
            threshold=self.thresholds[0],
            risks=True,
            per_case=self.per_case,
            drawn=self.drawn,
        )

    @cached_property
    def overall(self) -> Performance:
        return self._performance(np.ones(len(self.malignant), bool))

    @cached_property
    def subgroups(self) -> list[tuple[Level, Performance]]:
        if not self.by:
            return []
        found = levels(Variable.of(self.by, self.data.facts[self.by]), self.data.cases)
        return [(level, self._performance(level.members)) for level in found]

    def _performance(self, chosen: Flags) -> Performance:
        scores, malignant = self.scores[chosen, 0], self.malignant[chosen]
        names = [self.data.patients[case] for case in np.flatnonzero(chosen).tolist()]
        patients = patient_numbers(names)
        at_sensitivity, at_specificity = (
            accuracy(scores >= threshold, malignant, patients, self.stated_prevalence)
            for threshold in self.model.thresholds
        )
        return Performance(
            auc=auc_measure(scores, malignant, patients),
            calibration=calibrate(scores + logit(self.prevalence), malignant, patients),
            at_sensitivity=at_sensitivity,
            at_specificity=at_specificity,
            instability=instability(self.per_case.of(chosen), names),
        )
