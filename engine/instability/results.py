"""The sentence, tables and plots read any model's retrainings in this one form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.stats.instability import CaseInstability, Instability, case_instability, instability

DRAWN_RUNS = 200


def are_risks(scores: Floats) -> bool:
    """Take scores for probabilities if none lies outside 0 to 1."""
    return not ((scores < 0) | (scores > 1)).any()


@dataclass(frozen=True, eq=False, kw_only=True)
class Retrainings:
    """This is what the retrainings of a model said of each lesion."""

    model: str
    """Its name, as a reader should see it."""
    cases: Sequence[str]
    patients: Sequence[str]
    """Of each case; '' where the patient is not known."""
    malignant: Flags | None
    threshold: float
    """A score at or above it is positive."""
    risks: bool
    """Whether the scores are probabilities of cancer."""
    per_case: CaseInstability
    drawn: Floats
    """Runs × cases: the scores of the first runs, which the plots show."""

    @classmethod
    def of(
        cls,
        scores: Floats,
        *,
        model: str,
        cases: Sequence[str],
        patients: Sequence[str],
        malignant: Flags | None,
        threshold: float,
        reference: Floats | None = None,
        risks: bool = True,
    ) -> "Retrainings":
        """Measure runs × cases of scores, with NaN where a run trained on a case or did not score it.

        `reference` is the original model's score of each case. Without it, a case's median stands in.
        """
        return cls(
            model=model,
            cases=cases,
            patients=patients,
            malignant=malignant,
            threshold=threshold,
            risks=risks,
            per_case=case_instability(scores, threshold, reference),
            drawn=np.array(scores[:DRAWN_RUNS]),
        )

    def among(self, chosen: Flags) -> "Retrainings":
        places = np.flatnonzero(chosen).tolist()
        return replace(
            self,
            cases=[self.cases[case] for case in places],
            patients=[self.patients[case] for case in places],
            malignant=None if self.malignant is None else self.malignant[chosen],
            per_case=self.per_case.of(chosen),
            drawn=self.drawn[:, chosen],
        )

    @cached_property
    def overall(self) -> Instability:
        return instability(self.per_case, self.patients)

    @property
    def least_stable(self) -> int:
        """Give the place of the case whose decision changes most often."""
        return int(self.per_case.ranking[0])

    @property
    def has_both_classes(self) -> bool:
        return self.malignant is not None and 0 < self.malignant.sum() < len(self.malignant)

    def label(self, case: int) -> str:
        if self.malignant is None:
            return "unknown"
        return "malignant" if self.malignant[case] else "benign"
