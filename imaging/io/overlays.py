"""This module finds what a scanner painted over the tissue: colour flow and calipers."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from sonocadx.imaging.geometry import Box, Mask, Point
from sonocadx.imaging.io.caliper_marks import count_marks
from sonocadx.imaging.io.pictures import brightest, channels
from sonocadx.imaging.scan import Pixels, Scan

VIVID = 60
"""This is the least spread of red, green and blue in a pixel of flow."""
EDGE = 0.08
"""Bars and probe marks sit in this share of a pane, on each side."""
LEAST_FLOW, LEAST_VESSEL = 30, 5
"""These count pixels, without the rims. One vessel will do where the file declares colour flow."""
LEAST_FLAT_SHARE = 0.002
_LARGE_SCREEN = 400
_NEAR = 20
_THICKEST_STROKE = 7


def has_calipers(scan: Scan) -> bool:
    """Look for two marks. A large screen may have large, thick ones, so it is tried at half size too."""
    levels = brightest(scan.pixels)
    if count_marks(levels) >= 2:
        return True
    return (
        min(levels.shape) >= _LARGE_SCREEN and count_marks(np.asarray(Image.fromarray(levels).reduce(2))) >= 2
    )


def has_flow(scan: Scan, declared: Sequence[Box] = ()) -> bool:
    """Look for patches of vivid red, yellow or blue that are not a tint, line, letter, bar or mark."""
    return scan.pixels.ndim == 3 and any(_pane_has_flow(scan, pane.box, declared) for pane in scan.panes)


def _pane_has_flow(scan: Scan, pane: Box, declared: Sequence[Box]) -> bool:
    from scipy import ndimage

    pixels = scan.pixels[pane.slices]
    red, green, blue = planes = channels(pixels)
    high = np.maximum(np.maximum(red, green), blue)
    spread = high - np.minimum(np.minimum(red, green), blue)
    # No flow map is green, but many a cursor is.
    vivid = (spread > VIVID) & (spread > high // 2) & (green - green // 6 < np.maximum(red, blue))
    if np.count_nonzero(_eroded(vivid)) < (LEAST_VESSEL if declared else LEAST_FLOW):
        return False
    # Every core covers a pixel of this grid, so it clears a tinted frame at a ninth of the cost.
    grid = np.s_[::3, ::3]
    if not (vivid[grid] & ~_tint([plane[grid] for plane in planes], high[grid], spread[grid])).any():
        return False
    cores, _ = ndimage.label(_eroded(vivid & ~_tint(planes, high, spread)))
    flow = 0
    for number, (rows, columns) in enumerate(ndimage.find_objects(cores), 1):
        core, box = cores[rows, columns] == number, Box(rows.start, columns.start, rows.stop, columns.stop)
        if core.sum() >= LEAST_VESSEL and _is_vessel(core, pixels[box.slices][core], box, high):
            flow += core.sum()
            corner = Point(pane.top + box.top, pane.left + box.left)
            if flow >= LEAST_FLOW or any(region.holds(corner) for region in declared):
                return True
    return False


def _tint(planes: list[Pixels], high: Pixels, spread: Pixels) -> Mask:
    """Give the pixels of a sepia or blue scan, in which no mid tone is grey and all are of one colour."""
    middle = (high > 40) & (high < 230)
    if middle.mean() < 0.2 or np.mean(spread[middle] > 12) < 0.9:
        return np.zeros(high.shape, bool)
    shares = (plane / np.maximum(high, 1).astype(np.float32) for plane in planes)
    tinted: Mask = np.all([np.abs(share - np.median(share[middle][::4])) < 0.25 for share in shares], axis=0)
    return tinted


def _eroded(mask: Mask) -> Mask:
    """Erode by a 3 × 3 square, which leaves nothing of lines and lettering."""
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
    """Say whether they are of one colour, but for noise or a smoothed edge."""
    usual = np.abs(colours - np.median(colours, axis=0)).max(axis=1) <= 2
    return bool(colours.std(axis=0).max() <= 8 or usual.mean() > 0.7)


def _is_stroke(core: Mask, colours: Pixels) -> bool:
    """Bold lettering, or a line that JPEG has smeared, is thin and of one colour or pure yellow."""
    thick = np.pad(core, 1)
    for _ in range(_THICKEST_STROKE // 2):
        thick = _eroded(thick)
    if thick.any():
        return False
    red, green, _ = colours.T.astype(int)
    # Flow maps reach yellow only by way of red and orange.
    return _is_flat(colours) or bool(np.mean(np.abs(red - green) < red / 8) > 0.9)
