"""These add test outputs to running sums one at a time, so that batching cannot change a bit.

`tested` names the case of each output. An output that is NaN, from a fit that failed, counts for nothing.
"""

import numpy as np

from sonocadx.engine.core.arrays import Cases, Counts, Flags, Floats, Indices
from sonocadx.engine.core.compiled import kernel


@kernel
def add_moments(moments: Floats, tested: Cases, outputs: Floats) -> None:
    """Add to `Tally.moments`. Measuring from a case's first output keeps the digits of a small σ."""
    for place in range(len(tested)):
        case, output = np.uint32(tested[place]), outputs[place]
        if output == output:
            if moments[case, 0] == 0:
                moments[case, 1] = output
            offset = output - moments[case, 1]
            moments[case, 0] += 1
            moments[case, 2] += offset
            moments[case, 3] += offset * offset


def outputs_by_case(tested: Cases, outputs: Floats, cases: int) -> Floats:
    """Give a row of outputs for each case, padded with NaN to the length of the longest."""
    rows = np.full((cases, np.bincount(tested).max(initial=0)), np.nan)
    _deal(tested, outputs, np.zeros(cases, np.int64), rows)
    return rows


@kernel
def _deal(tested: Cases, outputs: Floats, filled: Indices, rows: Floats) -> None:
    for place in range(len(tested)):
        case = np.uint32(tested[place])
        rows[case, np.uintp(filled[case])] = outputs[place]
        filled[case] += 1


@kernel
def count_positives(
    held: Counts,
    above: Counts,
    sizes: Indices,
    tested: Cases,
    outputs: Floats,
    malignant: Flags,
    thresholds: Floats,
) -> None:
    """Fill in each test set's `held` by the first three thresholds, and add to `above` by the fourth."""
    first, second, third, decision = thresholds[0], thresholds[1], thresholds[2], thresholds[3]
    place = np.uintp(0)
    for row in range(len(sizes)):
        for column in range(4):
            held[row, 0, column] = held[row, 1, column] = 0
        for _ in range(sizes[row]):
            case, score = np.uint32(tested[place]), outputs[place]
            group = np.uintp(malignant[case])
            above[case] += score >= decision
            held[row, group, 0] += score == score
            held[row, group, 1] += score >= first
            held[row, group, 2] += score >= second
            held[row, group, 3] += score >= third
            place += np.uintp(1)


def add_to_histograms(histograms: Counts, low: Floats, width: Floats, tested: Cases, outputs: Floats) -> None:
    """Start each case's bins at its `low`. The end bins take in what lies beyond them."""
    known, bins = ~np.isnan(outputs), histograms.shape[1]
    cases = tested[known].astype(np.intp)
    positions = (outputs[known] - low[cases]) / np.where(width > 0, width, np.inf)[cases]
    np.add.at(histograms.reshape(-1), cases * bins + positions.clip(0, bins - 1).astype(np.intp), np.int32(1))
