"""Empirical ROC measures of many test sets at once. A score at or above a threshold is positive."""

from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.core.compiled import inner, kernel
from sonocadx.engine.stats.sets import Sets


class Sorted(NamedTuple):
    """The scores of one class, a row for each set, rising. Each row has `sizes` of them, then padding."""

    scores: Floats
    sizes: Indices


@kernel
def _pack(scores: Floats, class_sizes: Indices, column: int, width: int) -> tuple[Floats, Indices]:
    packed, sizes, stop = np.empty((len(class_sizes), width)), np.empty(len(class_sizes), np.int64), 0
    for row in range(len(class_sizes)):
        start = stop + column * class_sizes[row, 0]
        own, size = scores[start : start + class_sizes[row, column]], 0
        stop += class_sizes[row, 0] + class_sizes[row, 1]
        for place in range(width):
            packed[row, place] = np.inf
        for place in range(len(own)):
            packed[row, place] = own[place] if own[place] == own[place] else np.inf
            size += own[place] == own[place]
        sizes[row] = size
    return packed, sizes


def sort_sets(scores: Floats, sets: Sets) -> list[Sorted]:
    """The malignant and the benign class, from a score for each of the sets' cases. NaN is no score."""
    widths = enumerate((sets.class_sizes.max(axis=0) + 1).tolist())
    classes = [Sorted(*_pack(scores, sets.class_sizes, column, width)) for column, width in widths]
    for one in classes:
        one.scores.sort(axis=1)
    return classes


def sort_class(scores: Floats, chosen: Flags, in_class: Flags) -> Sorted:
    """From sets × cases, the chosen scores of one class."""
    sets = Sets.of(np.ascontiguousarray(chosen & in_class), in_class)
    return sort_sets(sets.pick(scores), sets)[0]


@inner
def _bisect(places: Indices, rising: Floats, size: int, scores: Floats, count: int, equal_too: bool) -> None:
    """How many of `rising` are below each score. The searches go in step, so none waits or branches."""
    for place in range(count):
        places[place] = 0
    size += 1
    while size > 1:
        half = size // 2
        for place in range(count):
            middle = rising[np.uintp(places[place] + half - 1)]
            places[place] += half * ((middle < scores[place]) | (equal_too & (middle == scores[place])))
        size -= half


@kernel
def _wins(malignant: Floats, malignant_sizes: Indices, benign: Floats, benign_sizes: Indices) -> Floats:
    wins, places = np.empty(len(malignant)), np.empty(malignant.shape[1], np.int64)
    for row in range(len(malignant)):
        count, twice, tied = malignant_sizes[row], 0, False
        for equal_too in (False, True):
            if tied or not equal_too:
                _bisect(places, benign[row], benign_sizes[row], malignant[row], count, equal_too)
            for place in range(count):
                twice += places[place]
                tied |= benign[row, np.uintp(places[place])] == malignant[row, place]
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
