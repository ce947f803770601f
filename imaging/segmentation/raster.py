"""Turns polygons into masks, and masks into one filled piece."""

import numpy as np
from scipy import ndimage

from sonocadx.imaging.geometry import Mask, bounding_box
from sonocadx.imaging.segmentation.sampling import Floats


def fill_polygon(points: Floats, shape: tuple[int, int]) -> Mask:
    """Returns the pixels whose centres lie in a closed polygon of (row, column), by the even-odd rule."""
    following = np.roll(points, -1, axis=0)
    levels = np.arange(shape[0])[:, None]
    rows, edges = np.nonzero((points[:, 0] <= levels) != (following[:, 0] <= levels))
    start, run = points[edges], following[edges] - points[edges]
    crossings = start[:, 1] + (rows - start[:, 0]) * run[:, 1] / run[:, 0]
    flips = np.zeros((shape[0], shape[1] + 1), bool)
    np.logical_xor.at(flips, (rows, np.clip(np.ceil(crossings), 0, shape[1]).astype(np.intp)), True)
    inside: Mask = np.logical_xor.accumulate(flips, axis=1)[:, :-1]
    return inside


def one_piece(mask: Mask) -> Mask:
    """Returns the largest connected piece of a mask that is not empty, with its holes filled."""
    box = bounding_box(mask)
    pieces, count = ndimage.label(np.pad(mask[box.slices], 1))
    largest = 1 if count == 1 else 1 + np.bincount(pieces.ravel())[1:].argmax()
    gaps, _ = ndimage.label(pieces != largest)
    piece = np.zeros_like(mask)
    piece[box.slices] = gaps[1:-1, 1:-1] != gaps[0, 0]
    return piece
