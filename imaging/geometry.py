"""This defines positions, scales and shapes. Rows run along the beam; whole numbers are pixel centres."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]


class Point(NamedTuple):
    row: float
    column: float


class Spacing(NamedTuple):
    """A spacing is the size of one pixel."""

    depth_mm: float
    width_mm: float


class Box(NamedTuple):
    """A box is a rectangle of pixels. `bottom` and `right` lie just outside it."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def area(self) -> int:
        return (self.bottom - self.top) * (self.right - self.left)

    def holds(self, point: Point) -> bool:
        return self.top <= point.row + 0.5 < self.bottom and self.left <= point.column + 0.5 < self.right


def centroid(mask: Mask) -> Point:
    rows, columns = np.nonzero(mask)
    return Point(float(rows.mean()), float(columns.mean()))


def bounding_box(mask: Mask) -> Box:
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return Box(int(rows[0]), int(columns[0]), int(rows[-1]) + 1, int(columns[-1]) + 1)


def box_between(first: Point, second: Point, shape: tuple[int, int]) -> Box | None:
    """Give the pixels that a drag from corner to corner touches, or None if it has no area in the image."""
    corners = (np.sort([first, second], axis=0) + 0.5).clip(0, shape)
    if not np.diff(corners, axis=0).all():
        return None
    return Box(*np.floor(corners[0]).astype(int).tolist(), *np.ceil(corners[1]).astype(int).tolist())


def dice(first: Mask, second: Mask) -> float:
    """Give twice the shared area over the sum of both areas."""
    return float(2 * np.sum(first & second) / (first.sum() + second.sum()))
