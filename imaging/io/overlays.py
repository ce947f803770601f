"""Finds what a scanner painted over the tissue: colour flow and calipers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sonocadx.imaging.geometry import Box, Mask, Point
from sonocadx.imaging.io.pictures import channels
from sonocadx.imaging.scan import Pixels, Scan

Offsets = NDArray[np.int64]

VIVID = 60
"""The least spread of red, green and blue in a pixel of flow."""
EDGE = 0.08
"""The share of a pane, on each side, where bars and probe marks sit."""
LEAST_VESSEL, LEAST_DECLARED_VESSEL = 30, 5
"""In pixels, without the rim. Less will do where the file declares colour flow."""
LEAST_FLAT_SHARE = 0.002
_NEAR = 20
_THICKEST_STROKE = 7

BRIGHT, CONTRAST, EVENNESS = 150, 40, 45
_SURROUND, _MOST_INK, _MOST_CROSSES = 10, 24, 400
_WORD_GAP, _LEAST_LETTER = 30, 8
_STRAIGHT = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])
_DIAGONAL = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)])


def has_flow(scan: Scan, declared: Sequence[Box] = ()) -> bool:
    """Patches of vivid red, yellow or blue that are not a tint, a line, a letter, a bar or a mark."""
    return scan.pixels.ndim == 3 and any(_pane_has_flow(scan, pane.box, declared) for pane in scan.panes)


def _pane_has_flow(scan: Scan, pane: Box, declared: Sequence[Box]) -> bool:
    from scipy import ndimage

    pixels = scan.pixels[pane.slices]
    red, green, blue = planes = channels(pixels)
    high = np.maximum(np.maximum(red, green), blue)
    spread = high - np.minimum(np.minimum(red, green), blue)
    # No flow map is green, but many a cursor is.
    vivid = (spread > VIVID) & (spread > high // 2) & (green - green // 6 < np.maximum(red, blue))
    if np.count_nonzero(_eroded(vivid)) < (LEAST_DECLARED_VESSEL if declared else LEAST_VESSEL):
        return False
    # Every core covers a pixel of this grid, so it clears a tinted frame at a ninth of the cost.
    grid = np.s_[::3, ::3]
    if not (vivid[grid] & ~_tint([plane[grid] for plane in planes], high[grid], spread[grid])).any():
        return False
    cores, _ = ndimage.label(_eroded(vivid & ~_tint(planes, high, spread)))
    for number, (rows, columns) in enumerate(ndimage.find_objects(cores), 1):
        core, box = cores[rows, columns] == number, Box(rows.start, columns.start, rows.stop, columns.stop)
        corner = Point(pane.top + box.top, pane.left + box.left)
        least = LEAST_DECLARED_VESSEL if any(one.holds(corner) for one in declared) else LEAST_VESSEL
        if core.sum() >= least and _is_vessel(core, pixels[box.slices][core], box, high):
            return True
    return False


def _tint(planes: list[Pixels], high: Pixels, spread: Pixels) -> Mask:
    """The pixels of a sepia or blue scan, in which no mid tone is grey and all are of one colour."""
    middle = (high > 40) & (high < 230)
    if middle.mean() < 0.2 or np.mean(spread[middle] > 12) < 0.9:
        return np.zeros(high.shape, bool)
    shares = (plane / np.maximum(high, 1).astype(np.float32) for plane in planes)
    tinted: Mask = np.all([np.abs(share - np.median(share[middle][::4])) < 0.25 for share in shares], axis=0)
    return tinted


def _eroded(mask: Mask) -> Mask:
    """By a 3 × 3 square, which leaves nothing of lines and lettering."""
    tall = mask[:-2] & mask[1:-1] & mask[2:]
    return np.pad(tall[:, :-2] & tall[:, 1:-1] & tall[:, 2:], 1)


def _is_vessel(core: Mask, colours: Pixels, box: Box, pane: Pixels) -> bool:
    middle = np.array([box.top + box.bottom, box.left + box.right]) / 2 / pane.shape
    is_bar = core.mean() > 0.9 and max(core.shape) > 3 * min(core.shape)
    if is_bar or np.abs(middle - 0.5).max() > 0.5 - EDGE or _is_stroke(core, colours):
        return False
    # A small vessel lies in tissue, and changes shade with speed or power. A mark does neither.
    around = pane[max(box.top - _NEAR, 0) : box.bottom + _NEAR, max(box.left - _NEAR, 0) : box.right + _NEAR]
    is_large = len(colours) > LEAST_FLAT_SHARE * pane.size
    return bool(is_large or (not _is_flat(colours) and np.median(around) > 3))


def _is_flat(colours: Pixels) -> bool:
    """Of one colour, but for noise or a smoothed edge."""
    usual = np.abs(colours - np.median(colours, axis=0)).max(axis=1) <= 2
    return bool(colours.std(axis=0).max() <= 8 or usual.mean() > 0.7)


def _is_stroke(core: Mask, colours: Pixels) -> bool:
    """Bold lettering, or a line that JPEG has smeared: thin, and of one colour or pure yellow."""
    thick = np.pad(core, 1)
    for _ in range(_THICKEST_STROKE // 2):
        thick = _eroded(thick)
    if thick.any():
        return False
    red, green, _ = colours.T.astype(int)
    # Flow maps reach yellow only by way of red and orange.
    return _is_flat(colours) or bool(np.mean(np.abs(red - green) < red / 8) > 0.9)


def has_calipers(scan: Scan) -> bool:
    """Two thin, even, bright crosses of one kind, + or ×, that are not in a word or on a ruler."""
    levels = scan.pixels if scan.pixels.ndim == 2 else np.maximum.reduce(channels(scan.pixels))
    return min(levels.shape) > 2 * _SURROUND and any(
        _is_a_pair(_crosses(levels, arms, between))
        for arms, between in ((_STRAIGHT, 3 * _DIAGONAL), (_DIAGONAL, 4 * _STRAIGHT))
    )


def _crosses(levels: Pixels, arms: Offsets, between: Offsets) -> list[tuple[int, int]]:
    """The arms are tried 3 and 4 pixels out: some scanners leave the middle clear, and few draw less."""
    rows, columns = np.array(levels.shape) - _SURROUND

    def over(offsets: Offsets, keep: np.ufunc) -> Pixels:
        first, *others = (levels[_SURROUND + y : rows + y, _SURROUND + x : columns + x] for y, x in offsets)
        kept = first.copy()
        for other in others:
            keep(kept, other, out=kept)
        return kept

    darkest = over(np.vstack([3 * arms, 4 * arms]), np.minimum)
    found = (darkest >= BRIGHT) & (over(between, np.maximum) < darkest - CONTRAST)
    places = np.column_stack(np.divmod(np.flatnonzero(found)[:_MOST_CROSSES], found.shape[1])).tolist()
    side = 2 * _SURROUND + 1
    drawn = [(y, x) for y, x in places if _is_drawn(levels[y : y + side, x : x + side], arms)]
    if arms is _STRAIGHT:
        return drawn
    return [(y, x) for y, x in drawn if not _is_in_text(levels[y : y + side], x + _SURROUND, darkest[y, x])]


def _is_in_text(line: Pixels, column: int, level: int) -> bool:
    """Whether letters as bright stand on both sides, as in 12 x 8. A caliper has its number on one."""
    sides = (
        line[:, max(column - _WORD_GAP, 0) : column - _SURROUND + 1],
        line[:, column + _SURROUND : column + _WORD_GAP],
    )
    return all((side >= level - CONTRAST // 2).any(axis=1).sum() >= _LEAST_LETTER for side in sides)


def _is_drawn(around: Pixels, arms: Offsets) -> bool:
    """Whether the arms are even, with little else as bright nearby, as there is in a word or in tissue."""
    inner, outer = (
        around[tuple((np.vstack([reach * arms for reach in reaches]) + _SURROUND).T)]
        for reaches in ((2, 3, 4), (3, 4, 5))
    )
    if min(np.ptp(inner), np.ptp(outer)) > EVENNESS:
        return False
    rows, columns = np.indices(around.shape) - _SURROUND
    off_the_arms = np.min([np.abs(rows * x - columns * y) for y, x in arms], axis=0) > 2
    level = max(inner.min(), outer.min()) - CONTRAST // 2
    return bool(np.count_nonzero(off_the_arms & (around >= level)) <= _MOST_INK)


def _is_a_pair(places: list[tuple[int, int]]) -> bool:
    crosses: list[tuple[int, int]] = []
    for row, column in places:
        if all(max(abs(row - y), abs(column - x)) > _SURROUND for y, x in crosses):
            crosses.append((row, column))
    on_a_ruler = [
        max(sum(abs(cross[axis] - other[axis]) <= 1 for other in crosses) for axis in (0, 1)) > 2
        for cross in crosses
    ]
    return on_a_ruler.count(False) >= 2
