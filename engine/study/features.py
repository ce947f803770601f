"""The input of an analysis is a row of features for each view, grouped by case."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.study.records import Pathology

SET_NAMES = ("classic", "extended", "deep")
IN_SAMPLE = "In-sample"
"""A note that starts so belongs beside the finding, not under it."""
SET_TITLES = {
    "classic": "Four features",
    "extended": "Extended features",
    "deep": "Learned by the built-in model",
}
INPUTS = ("image", "descriptors", "age")

LEFT_OUT = {Pathology.UNKNOWN: "unknown pathology", Pathology.NORMAL: "normal, so no lesion"}
ONLY_FLAGGED = "only views with colour flow or calipers"


def flagged_warning(left_out: Mapping[str, int], kept: int) -> str:
    """Warn if colour flow and calipers took away over a tenth of the lesions. Otherwise it is empty."""
    lost = left_out.get(ONLY_FLAGGED, 0)
    if 10 * lost <= lost + kept:
        return ""
    return (
        f"Of {lost + kept:,} lesions, {lost:,} were left out for having {ONLY_FLAGGED}. To include them, "
        "tick Keep flagged views (--keep-flagged)."
    )


def is_radiomics(names: Iterable[str]) -> bool:
    """Say whether any of these features is named as pyradiomics names its own."""
    return any(re.search(r"_(firstorder|shape(2D)?|gl(cm|rlm|szm|dm)|ngtdm)_", name) for name in names)


class Measured(NamedTuple):
    """This is a lesion with the features of each of its outlined views."""

    name: str
    patient: str
    pathology: Pathology
    views: list[Sequence[float]]
    flagged: int = 0
    """This says how many more were left out for colour flow or calipers."""
    left_out: str = ""
    """This says why it is not taken, if it is excluded or outside a filter. It then has no views."""


@dataclass(frozen=True, eq=False)
class FeatureTable:
    names: tuple[str, ...]
    cases: tuple[str, ...]
    patients: tuple[str, ...]
    """Each case has its patient, or an empty string if that is not known."""
    malignant: Flags
    starts: Indices
    """Case i has the rows from starts[i] up to starts[i + 1]."""
    values: Floats
    left_out: Mapping[str, int]
    """This says how many cases are not here, by reason."""
    simulated: bool

    @classmethod
    def of(cls, names: Iterable[str], lesions: Iterable[Measured], simulated: bool = False) -> "FeatureTable":
        """Keep the lesions that are benign or malignant and have a view, and count the rest."""
        cases: list[Measured] = []
        left_out: Counter[str] = Counter()
        for lesion in lesions:
            if lesion.left_out:
                left_out[lesion.left_out] += 1
            elif lesion.pathology in LEFT_OUT or not lesion.views:
                no_view = ONLY_FLAGGED if lesion.flagged else "no marked view"
                left_out[LEFT_OUT.get(lesion.pathology, no_view)] += 1
            else:
                cases.append(lesion)
        names, rows = tuple(names), [view for case in cases for view in case.views]
        return cls(
            names=names,
            cases=tuple(case.name for case in cases),
            patients=tuple(case.patient for case in cases),
            malignant=np.array([case.pathology is Pathology.MALIGNANT for case in cases], bool),
            starts=np.cumsum([0, *(len(case.views) for case in cases)], dtype=np.int64),
            values=np.array(rows, np.float64).reshape(len(rows), len(names)),
            left_out=dict(left_out),
            simulated=simulated,
        )

    def with_columns(self, columns: Mapping[str, Floats]) -> "FeatureTable":
        """Add further inputs that have one value for each case, which all its views share."""
        added = np.repeat(np.column_stack(list(columns.values())), np.diff(self.starts), axis=0)
        return replace(self, names=(*self.names, *columns), values=np.hstack([self.values, added]))

    def among(self, chosen: Flags) -> "FeatureTable":
        places, views = np.flatnonzero(chosen), np.diff(self.starts)
        return replace(
            self,
            cases=tuple(self.cases[case] for case in places),
            patients=tuple(self.patients[case] for case in places),
            malignant=self.malignant[chosen],
            starts=np.r_[0, np.cumsum(views[chosen])],
            values=self.values[np.repeat(chosen, views)],
            left_out={},
        )

    def lesions(self) -> list[Measured]:
        """Undo `of`, for the cases that it kept."""
        return [
            Measured(name, self.patients[case], Pathology(self.label(case)), list(self.views_of(case)))
            for case, name in enumerate(self.cases)
        ]

    def label(self, case: int) -> str:
        return (Pathology.MALIGNANT if self.malignant[case] else Pathology.BENIGN).value

    def views_of(self, case: int) -> Floats:
        return self.values[self.starts[case] : self.starts[case + 1]]

    def left_out_sentence(self) -> str:
        reasons = "; ".join(f"{count_of(count, 'case')}, {reason}" for reason, count in self.left_out.items())
        return f"Left out: {reasons}." if reasons else ""

    def digest(self) -> str:
        """Give the SHA-256 of everything that an analysis reads."""
        digest = hashlib.sha256(json.dumps([self.names, self.cases, self.patients]).encode())
        for array in (self.malignant, self.starts, self.values):
            digest.update(array.tobytes())
        return digest.hexdigest()
