"""Empirical ROC measures of many test sets at once. A score at or above a threshold is positive."""

from typing import NamedTuple

import numpy as np

from sonocadx.engine.arrays import Flags, Floats, Indices
from sonocadx.engine.compiled import kernel


class Sorted(NamedTuple):
    """The scores of one class, a row for each set, rising. Each row has `sizes` of them, then padding."""

    scores: Floats
    sizes: Indices


@kernel
def _pack(scores: Floats, chosen: Flags, members: Indices) -> tuple[Floats, Indices]:
    packed = np.empty((len(scores), len(members) + 1))
    sizes = np.empty(len(scores), np.int64)
    for row in range(len(scores)):
        size = 0
        for case in members:  # No branch here: it would be mispredicted half the time.
            packed[row, size] = scores[row, case]
            size += chosen[row, case] & (scores[row, case] == scores[row, case])
        sizes[row] = size
        for place in range(size, len(members) + 1):
            packed[row, place] = np.inf
    return packed, sizes


def sort_class(scores: Floats, chosen: Flags, in_class: Flags) -> Sorted:
    """From sets × cases, the chosen scores of one class. NaN is no score."""
    packed, sizes = _pack(scores, chosen, np.flatnonzero(in_class))
    return Sorted(np.sort(packed[:, : sizes.max() + 1], axis=1), sizes)


@kernel
def _wins(malignant: Floats, malignant_sizes: Indices, benign: Floats, benign_sizes: Indices) -> Floats:
    wins = np.empty(len(malignant))
    for row in range(len(malignant)):
        below = up_to = twice = 0
        for place in range(malignant_sizes[row]):
            score = malignant[row, place]
            while below < benign_sizes[row] and benign[row, below] < score:
                below += 1
            up_to = max(up_to, below)
            while up_to < benign_sizes[row] and benign[row, up_to] == score:
                up_to += 1
            twice += below + up_to
        wins[row] = twice / 2
    return wins


def auc(malignant: Sorted, benign: Sorted) -> Floats:
    """The Wilcoxon area of each set, with ties counted half. NaN where a class is absent."""
    pairs = malignant.sizes * benign.sizes
    return _wins(*malignant, *benign) / np.where(pairs > 0, pairs, np.nan)


def _needed(sizes: Indices, share: float) -> Indices:
    # Rounded first, or 0.55 × 100 = 55.00000000000001 would ask for 56.
    return np.ceil(np.round(share * sizes, 9)).astype(np.int64)


def _pick(group: Sorted, places: Indices) -> Floats:
    return np.where(group.sizes > 0, group.scores[np.arange(len(places)), places], np.nan)


def sensitivity_threshold(malignant: Sorted, target: float) -> Floats:
    """The highest threshold that calls at least `target` of the cancers positive."""
    return _pick(malignant, malignant.sizes - _needed(malignant.sizes, target))


def specificity_threshold(benign: Sorted, target: float) -> Floats:
    """The lowest threshold that calls at least `target` of the benign cases negative."""
    return np.nextafter(_pick(benign, _needed(benign.sizes, target) - 1), np.inf)
