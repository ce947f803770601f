"""A tally sums a classifier's test outputs. It grows with cases and iterations, not their product."""

from dataclasses import dataclass

import numpy as np

from sonocadx.engine.core.arrays import Counts, Floats

BINS = 16
"""Of a case's histogram. Each is half its σ wide, and they are centred on its mean."""


@dataclass(eq=False)
class Counted:
    """This is what the outputs give at thresholds that are known only when all iterations are done."""

    thresholds: Floats
    """For the target sensitivity, the target specificity, the best repeatability, and the decision."""
    held: Counts
    """Iterations × (benign, malignant) × (tested, then positive at each of the first three thresholds)."""
    above: Counts
    """How many of each case's outputs are positive at the decision threshold."""
    histograms: Counts
    """Cases × BINS, where the outputs themselves are not kept."""
    done: int = 0
    """How many iterations have been counted."""

    @classmethod
    def nothing(cls, thresholds: Floats, iterations: int, cases: int, bins: int = 0) -> "Counted":
        shapes = (iterations, 2, 4), (cases,), (cases, bins)
        held, above, histograms = (np.zeros(shape, np.int32) for shape in shapes)
        return cls(thresholds, held, above, histograms)


@dataclass(eq=False)
class Tally:
    moments: Floats
    """Cases × (tests, first output, sum and sum of squares of the outputs less the first)."""
    counted: Counted | None = None

    @classmethod
    def nothing(cls, cases: int) -> "Tally":
        return cls(np.zeros((cases, 4)))
