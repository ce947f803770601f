"""Adds test outputs to running sums, one at a time, so that how they were batched cannot change a bit.

`tested` names the case of each output. An output that is NaN, from a fit that failed, counts for nothing.
"""

import numpy as np

from sonocadx.engine.core.arrays import Cases, Counts, Flags, Floats, Indices
from sonocadx.engine.core.compiled import kernel


@kernel
def add_moments(moments: Floats, tested: Cases, outputs: Floats) -> None:
    """See `Tally.moments`. Measuring from a case's first output keeps the digits of a small σ."""
    for place in range(len(tested)):
        case, output = np.uint32(tested[place]), outputs[place]
        if output == output:
            if moments[case, 0] == 0:
                moments[case, 1] = output
            offset = output - moments[case, 1]
            moments[case, 0] += 1
            moments[case, 2] += offset
            moments[case, 3] += offset * offset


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
    """Fill in `held` for each test set by the first three thresholds, and add to `above` by the fourth."""
    first, second, third, decision = thresholds[0], thresholds[1], thresholds[2], thresholds[3]
    stop = 0
    for row in range(len(sizes)):
        start, stop = stop, stop + sizes[row]
        cases, scores = tested[start:stop], outputs[start:stop]
        for column, threshold in enumerate((-np.inf, first, second, third)):
            positive = np.int32(0)
            for place in range(len(scores)):
                positive += scores[place] >= threshold
            held[row, 0, column], held[row, 1, column] = positive, 0
        for place in range(len(scores)):
            case, score = np.uint32(cases[place]), scores[place]
            above[case] += score >= decision
            if malignant[case]:
                for column, threshold in enumerate((-np.inf, first, second, third)):
                    held[row, 1, column] += score >= threshold
        for column in range(4):
            held[row, 0, column] -= held[row, 1, column]


@kernel
def add_to_histograms(histograms: Counts, low: Floats, width: Floats, tested: Cases, outputs: Floats) -> None:
    """Each case's bins start at its `low`. The end bins take in what lies beyond them."""
    for place in range(len(tested)):
        case, output = np.uint32(tested[place]), outputs[place]
        if output == output:
            position = (output - low[case]) / width[case] if width[case] > 0 else 0.0
            histograms[case, int(min(max(position, 0.0), histograms.shape[1] - 1.0))] += 1
