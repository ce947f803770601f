"""A tally sums a classifier's test outputs. It grows with cases and iterations, not their product."""

from dataclasses import dataclass

import numpy as np

from sonocadx.engine.core.arrays import Counts, Floats

BINS = 16
"""Each bin of a case's histogram is half its σ wide, and they are centred on its mean."""


@dataclass(eq=False)
class Counted:
    """This is what the outputs give at thresholds that are known only when all iterations are done."""

    thresholds: Floats
    """They are for the target sensitivity and specificity, the best repeatability, and the decision."""
    held: Counts
    """This is iterations × (benign, malignant) × (tested, then positive at the first three thresholds)."""
    above: Counts
    """This says how many of each case's outputs are positive at the decision threshold."""
    histograms: Counts
    """These are cases × BINS, where the outputs themselves are not kept."""
    done: int = 0
    """This says how many iterations have been counted."""

    @classmethod
    def nothing(cls, thresholds: Floats, iterations: int, cases: int, bins: int = 0) -> "Counted":
        shapes = (iterations, 2, 4), (cases,), (cases, bins)
        held, above, histograms = (np.zeros(shape, np.int32) for shape in shapes)
        return cls(thresholds, held, above, histograms)


@dataclass(eq=False)
class Tally:
    moments: Floats
    """These are cases × (tests, first output, sum and sum of squares of the outputs less the first)."""
    counted: Counted | None = None

    @classmethod
    def nothing(cls, cases: int) -> "Tally":
        return cls(np.zeros((cases, 4)))
