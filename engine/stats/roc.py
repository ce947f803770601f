"""These are ROC measures of many test sets at once. A score at or above a threshold is positive."""

from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.core.compiled import kernel
from sonocadx.engine.stats.sets import Sets


class Sorted(NamedTuple):
    """These are one class's scores, rising, in a row for each set: `sizes` of them, then padding."""

    scores: Floats
    sizes: Indices


@kernel
def _pack(scores: Floats, class_sizes: Indices, column: int, packed: Floats, sizes: Indices) -> None:
    stop = 0
    for row in range(len(class_sizes)):
        start, size = stop + column * class_sizes[row, 0], 0
        stop += class_sizes[row, 0] + class_sizes[row, 1]
        for place in range(class_sizes[row, column]):
            score = scores[np.uintp(start + place)]
            packed[row, place] = score if score == score else np.inf
            size += score == score
        for place in range(class_sizes[row, column], packed.shape[1]):
            packed[row, np.uintp(place)] = np.inf
        sizes[row] = size


def sort_sets(scores: Floats, sets: Sets) -> list[Sorted]:
    """Give the malignant and the benign class, from a score for each of the sets' cases. NaN is no score."""
    classes, count = [], len(sets.class_sizes)
    for column, most in enumerate(sets.class_sizes.max(axis=0).tolist()):
        group = Sorted(np.empty((count, most + 1)), np.empty(count, np.int64))
        _pack(scores, sets.class_sizes, column, *group)
        group.scores.sort(axis=1)
        classes.append(group)
    return classes


def sort_class(scores: Floats, chosen: Flags, in_class: Flags) -> Sorted:
    """Sort the chosen scores of one class, from sets × cases."""
    sets = Sets.of(np.ascontiguousarray(chosen & in_class), in_class)
    return sort_sets(sets.pick(scores), sets)[0]


@kernel
def _wins(
    malignant: Floats,
    malignant_sizes: Indices,
    benign: Floats,
    benign_sizes: Indices,
    places: Indices,
    wins: Floats,
) -> None:
    """Place each cancer among the benign scores. The searches go in step, so none waits or branches."""
    for row in range(len(malignant)):
        count, below, tied = malignant_sizes[row], 0, 0
        size = benign_sizes[row] + 1
        for place in range(count):
            places[place] = 0
        while size > 1:
            half = size >> 1
            for place in range(count):
                middle = benign[row, np.uintp(places[place] + half - 1)]
                places[place] += half * (middle < malignant[row, place])
            size -= half
        beyond = 0
        for place in range(count):
            first = places[place]
            below += first
            if benign[row, np.uintp(first)] == malignant[row, place]:
                beyond = first if first > beyond else beyond
                while beyond < benign_sizes[row] and benign[row, np.uintp(beyond)] == malignant[row, place]:
                    beyond += 1
                tied += beyond - first
        wins[row] = below + tied / 2


def auc(malignant: Sorted, benign: Sorted) -> Floats:
    """Give the Wilcoxon area of each set, with ties counted half. NaN where a class is absent."""
    pairs = malignant.sizes * benign.sizes
    wins = np.empty(len(pairs))
    _wins(*malignant, *benign, np.empty(malignant.scores.shape[1], np.int64), wins)
    return wins / np.where(pairs > 0, pairs, np.nan)


def _needed(sizes: Indices, share: float) -> Indices:
    # Rounded first, or 0.55 × 100 = 55.00000000000001 would ask for 56.
    return np.ceil(np.round(share * sizes, 9)).astype(np.int64)


def _pick(group: Sorted, places: Indices) -> Floats:
    return np.where(group.sizes > 0, group.scores[np.arange(len(places)), places], np.nan)


def sensitivity_threshold(malignant: Sorted, target: float) -> Floats:
    """Find the highest threshold that calls at least `target` of the cancers positive."""
    return _pick(malignant, malignant.sizes - _needed(malignant.sizes, target))


def specificity_threshold(benign: Sorted, target: float) -> Floats:
    """Find the lowest threshold that calls at least `target` of the benign cases negative."""
    return np.nextafter(_pick(benign, _needed(benign.sizes, target) - 1), np.inf)
