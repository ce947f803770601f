"""These records hold what a comparison found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.results.subgroups import Breakdown
from sonocadx.engine.stats.calibration import Calibration
from sonocadx.engine.stats.delong import Comparison as PairedTest
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.proportions import Accuracy


@dataclass(frozen=True, eq=False, kw_only=True)
class Assessed:
    """One side has been measured on the shared lesions."""

    name: str
    result: str
    """This is the name of the stored result that it came from. A variable has none."""
    model: str
    out_of_bag: bool
    """Whether a lesion's score is its mean over the retrainings that left it out."""
    values: Floats
    is_category: bool
    threshold: float
    threshold_was_set_here: bool
    auc: Measure
    accuracy: Accuracy
    calibration: Calibration | None
    """Only probabilities have one."""
    mean_sigma: Measure

    @property
    def positive(self) -> Flags:
        return self.values >= self.threshold


@dataclass(frozen=True, eq=False, kw_only=True)
class Compared:
    lesions_of: str
    """This names the data set, with any filter."""
    cases: Sequence[str]
    malignant: Flags
    patients: Indices | None
    """It is None if each patient has one lesion."""
    first: Assessed
    second: Assessed
    test: PairedTest
    sensitivity_difference: Measure
    specificity_difference: Measure
    sigma_difference: Measure
    sigma_in_ranges: bool
    """Whether σ is given as a share of each side's range of scores, since their scales differ."""
    breakdown: Breakdown | None
    left_out: Mapping[str, int]
    notes: Sequence[str]
    simulated: bool

    @property
    def sides(self) -> tuple[Assessed, Assessed]:
        return self.first, self.second

    @property
    def parting(self) -> Indices:
        """The lesions that one side calls positive and the other negative, the cancers first."""
        places = np.flatnonzero(self.first.positive != self.second.positive)
        return places[np.argsort(~self.malignant[places], kind="stable")]
