"""This module converts an outline between a mask, runs of pixels, and curves."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from sonocadx.imaging.geometry import Mask, bounding_box

Curve = NDArray[np.float64]
"""A curve is points × (row, column)."""


def to_runs(mask: Mask) -> NDArray[np.int32]:
    """Encode a mask as runs × (row, first column, column after the last)."""
    rows, columns = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    return np.column_stack([rows[::2], columns[::2], columns[1::2]]).astype(np.int32)


def from_runs(runs: NDArray[np.int32], shape: tuple[int, int]) -> Mask:
    mask = np.zeros(shape, bool)
    for row, start, stop in runs.tolist():
        mask[row, start:stop] = True
    return mask


def to_curves(mask: Mask) -> list[Curve]:
    """Trace the closed borders of a mask, halfway between the pixels inside and outside."""
    from skimage.measure import find_contours

    box = bounding_box(mask)
    corner = np.array([box.top - 1, box.left - 1])
    return [curve + corner for curve in find_contours(np.pad(mask[box.slices], 1), 0.5)]


def from_curve(curve: Curve, shape: tuple[int, int]) -> Mask:
    """Fill the pixels whose centres lie inside a curve, which is closed by a straight line."""
    from skimage.draw import polygon2mask

    return np.asarray(polygon2mask(shape, curve), bool)


def count_pieces(mask: Mask) -> int:
    return int(ndimage.label(mask, np.ones((3, 3)))[1])
