"""Empirical ROC measures of many test sets at once. A score at or above a threshold is positive."""

from typing import NamedTuple

import numpy as np

from sonocadx.engine.arrays import Counts, Flags, Floats, Indices
from sonocadx.engine.compiled import inner, kernel


class Sorted(NamedTuple):
    """The scores of one class, a row for each set, rising. Each row has `sizes` of them, then padding."""

    scores: Floats
    sizes: Indices


class Members(NamedTuple):
    """The cases of one class in each set. Each row has `sizes` of them, then padding."""

    cases: Counts
    sizes: Indices


@kernel
def _list(chosen: Flags, in_class: Indices) -> tuple[Counts, Indices]:
    cases, sizes = np.empty((len(chosen), len(in_class) + 1), np.int32), np.empty(len(chosen), np.int64)
    for row in range(len(chosen)):
        size, flags, listed = np.uintp(0), chosen[row], cases[row]
        for case in in_class:  # No branch here: it would be mispredicted half the time.
            listed[size] = case
            size += np.uintp(flags[np.uintp(case)])
        sizes[row] = size
    return cases, sizes


def members(chosen: Flags, in_class: Flags) -> Members:
    """From sets × cases, the chosen cases of one class."""
    return Members(*_list(chosen, np.flatnonzero(in_class)))


@kernel
def _pack(scores: Floats, cases: Counts, listed: Indices, width: int) -> tuple[Floats, Indices]:
    packed, sizes = np.empty((len(scores), width)), np.empty(len(scores), np.int64)
    for row in range(len(scores)):
        size = 0
        for place in range(listed[row]):
            score = scores[row, np.uint32(cases[row, place])]
            packed[row, place] = score if score == score else np.inf
            size += score == score
        sizes[row] = size
        for place in range(listed[row], width):
            packed[row, np.uintp(place)] = np.inf
    return packed, sizes


def sort_members(scores: Floats, group: Members) -> Sorted:
    """Their scores, from sets × cases. NaN is no score."""
    packed, sizes = _pack(scores, *group, int(group.sizes.max()) + 1)
    packed.sort(axis=1)
    return Sorted(packed, sizes)


def sort_class(scores: Floats, chosen: Flags, in_class: Flags) -> Sorted:
    return sort_members(scores, members(chosen, in_class))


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
