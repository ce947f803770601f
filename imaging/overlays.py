"""Finds what a scanner painted over the tissue: colour flow and calipers."""

import numpy as np
from numpy.typing import NDArray

from sonocadx.imaging.geometry import Box, Mask
from sonocadx.imaging.pictures import channels
from sonocadx.imaging.scan import Pixels, Scan

VIVID = 60
"""The least spread of red, green and blue in a pixel of flow."""
EDGE = 0.08
"""The share of a pane, on each side, where bars and probe marks sit."""
LEAST_VESSEL = 30
LEAST_FLAT_SHARE = 0.002
_NEAR = 20

BRIGHT, CONTRAST, EVENNESS = 150, 40, 45
_SURROUND, _MOST_INK, _MOST_CROSSES = 10, 24, 400
_STRAIGHT = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])
_DIAGONAL = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)])


def has_flow(scan: Scan) -> bool:
    """Patches of vivid red, yellow or blue that are not a tint, a line, a letter, a bar or a mark."""
    return scan.pixels.ndim == 3 and any(_pane_has_flow(scan.pixels[pane.box.slices]) for pane in scan.panes)


def _pane_has_flow(pixels: Pixels) -> bool:
    from scipy import ndimage

    red, green, blue = planes = channels(pixels)
    high = np.maximum(np.maximum(red, green), blue)
    spread = high - np.minimum(np.minimum(red, green), blue)
    # No flow map is green, but many a cursor is.
    vivid = (spread > VIVID) & (spread > high // 2) & (green - green // 6 < np.maximum(red, blue))
    if np.count_nonzero(vivid) < LEAST_VESSEL:
        return False
    cores, _ = ndimage.label(_eroded(vivid & ~_tint(planes, spread)))
    for number, (rows, columns) in enumerate(ndimage.find_objects(cores), 1):
        core, box = cores[rows, columns] == number, Box(rows.start, columns.start, rows.stop, columns.stop)
        if _is_vessel(core, pixels[box.slices][core], box, high):
            return True
    return False


def _tint(planes: list[Pixels], spread: Pixels) -> Mask:
    """The pixels of a sepia or blue scan, in which no mid tone is grey and colour follows from brightness."""
    red, green, blue = (plane.astype(np.int16) for plane in planes)
    tone, warmth = (red + 2 * green + blue) // 32, red - blue
    middle = (tone > 4) & (tone < 18)
    if middle.mean() < 0.2 or (spread[middle] > 12).mean() < 0.9:
        return np.zeros(spread.shape, bool)
    usual = np.array([np.median(warmth[tone == one]) if (tone == one).any() else 0 for one in range(32)])
    tinted: Mask = np.abs(warmth - usual[tone]) < VIVID
    return tinted


def _eroded(mask: Mask) -> Mask:
    """By a 3 × 3 square, which leaves nothing of lines and lettering."""
    tall = mask[:-2] & mask[1:-1] & mask[2:]
    return np.pad(tall[:, :-2] & tall[:, 1:-1] & tall[:, 2:], 1)


def _is_vessel(core: Mask, colours: Pixels, box: Box, pane: Pixels) -> bool:
    middle = np.array([box.top + box.bottom, box.left + box.right]) / 2 / pane.shape
    is_bar = core.mean() > 0.9 and max(core.shape) > 3 * min(core.shape)
    if is_bar or np.abs(middle - 0.5).max() > 0.5 - EDGE or len(colours) < LEAST_VESSEL:
        return False
    # A small vessel lies in tissue, and changes shade with speed or power. A mark does neither.
    around = pane[max(box.top - _NEAR, 0) : box.bottom + _NEAR, max(box.left - _NEAR, 0) : box.right + _NEAR]
    is_large = len(colours) > LEAST_FLAT_SHARE * pane.size
    return bool(is_large or (colours.std(axis=0).max() > 8 and np.median(around) > 3))


def has_calipers(scan: Scan) -> bool:
    """Two thin, even, bright crosses of one kind, + or ×, that are not in a word or on a ruler."""
    levels = scan.pixels if scan.pixels.ndim == 2 else np.maximum.reduce(channels(scan.pixels))
    levels = np.pad(levels, _SURROUND)
    return any(
        _is_a_pair(_crosses(levels, arms, between, start))
        for arms, between in ((_STRAIGHT, 3 * _DIAGONAL), (_DIAGONAL, 4 * _STRAIGHT))
        for start in (2, 3)
    )


def _crosses(
    levels: Pixels, arms: NDArray[np.int64], between: NDArray[np.int64], start: int
) -> list[tuple[int, int]]:
    def shifted(offsets: NDArray[np.int64]) -> list[Pixels]:
        rows, columns = np.array(levels.shape) - _SURROUND
        return [levels[_SURROUND + y : rows + y, _SURROUND + x : columns + x] for y, x in offsets]

    # The arms are tried from `start` outwards, since some scanners leave the middle clear.
    first, *others = shifted(np.vstack([reach * arms for reach in range(start, start + 3)]))
    darkest = first.copy()
    for other in others:
        np.minimum(darkest, other, out=darkest)
    found = darkest >= BRIGHT
    if not found.any():
        return []
    for gap in shifted(between):
        found &= gap < darkest - CONTRAST
    places = np.column_stack(np.divmod(np.flatnonzero(found)[:_MOST_CROSSES], found.shape[1]))
    return [
        (row, column)
        for row, column in places.tolist()
        if max(other[row, column] for other in others) - darkest[row, column] <= EVENNESS
        and _stands_alone(
            levels[row : row + 2 * _SURROUND + 1, column : column + 2 * _SURROUND + 1],
            darkest[row, column],
            arms,
        )
    ]


def _stands_alone(around: Pixels, level: int, arms: NDArray[np.int64]) -> bool:
    """Whether there is little else as bright nearby, as there is in a word or in bright tissue."""
    rows, columns = np.indices(around.shape) - _SURROUND
    off_the_arms = np.min([np.abs(rows * x - columns * y) for y, x in arms], axis=0) > 2
    return bool(np.count_nonzero(off_the_arms & (around >= level - CONTRAST // 2)) <= _MOST_INK)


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
