"""Reads a picture on another grid, without aliasing."""

import math

import numpy as np
from numpy.typing import NDArray

from sonocadx.imaging.geometry import Box, Mask, Point
from sonocadx.imaging.scan import Scan

Floats = NDArray[np.float64]
Greys = NDArray[np.float32]
Length = float | Floats
"""One for all rows or columns, or one for each."""

LONGEST_SIDE = 1200
"""A larger pane is reduced by a whole factor first, which bounds the time."""


class Sampler:
    """A summed-area table gives the mean of any rectangle, at a cost that does not depend on its size."""

    def __init__(self, picture: Greys | Floats | Mask) -> None:
        self.shape: tuple[int, int] = picture.shape[0], picture.shape[1]
        self._sums = np.zeros((self.shape[0] + 1, self.shape[1] + 1))
        self._sums[1:, 1:] = picture
        np.cumsum(self._sums, axis=1, out=self._sums)
        np.cumsum(self._sums, axis=0, out=self._sums)

    def holds(self, rows: Floats, columns: Floats) -> Mask:
        """Says whether each position lies in the picture."""
        return (
            (rows >= -0.5)
            & (rows < self.shape[0] - 0.5)
            & (columns >= -0.5)
            & (columns < self.shape[1] - 0.5)
        )

    def grid(self, rows: Floats, columns: Floats, cell: tuple[Length, Length]) -> Floats:
        """Returns the mean of a cell (depth, width, in pixels) around each crossing of `rows` and `columns`.

        Cells under one pixel give linear interpolation. Beyond the picture its edge is repeated.
        """
        return _interval_means(_interval_means(self._sums, rows, cell[0], axis=0), columns, cell[1], axis=1)


def _interval_means(sums: Floats, centres: Floats, length: Length, axis: int) -> Floats:
    """Returns means along one axis, from running sums that start at 0."""
    count = sums.shape[axis] - 1
    half = np.maximum(length, 1.0) / 2
    middles = np.clip(centres, 0, count - 1) + 0.5
    starts, ends = np.maximum(middles - half, 0), np.minimum(middles + half, count)
    means = _interpolate(sums, ends, axis)
    means -= _interpolate(sums, starts, axis)
    means /= (ends - starts)[:, None] if axis == 0 else ends - starts
    return means


def _interpolate(values: Floats, positions: Floats, axis: int) -> Floats:
    """Interpolates along one axis, mostly in place: fresh large arrays cost most of the time."""
    whole = np.minimum(positions.astype(np.intp), values.shape[axis] - 2)
    below: Floats = values.take(whole, axis)
    rise = values.take(whole + 1, axis)
    rise -= below
    rise *= (positions - whole)[:, None] if axis == 0 else positions - whole
    below += rise
    return below


def block_means(picture: Greys, factor: int) -> Greys:
    """Reduces the picture by a whole factor. Rows and columns that do not fill a block are dropped."""
    if factor == 1:
        return picture
    rows, columns = picture.shape[0] // factor, picture.shape[1] // factor
    strips = picture[: rows * factor, : columns * factor].reshape(rows, factor, -1).sum(axis=1)
    means: Greys = strips.reshape(rows, columns, factor) @ np.full(factor, 1 / factor**2, np.float32)
    return means


def reduced_pane(scan: Scan, box: Box, click: Point) -> tuple[Greys, int, Point]:
    """Returns a pane's grey levels, the factor by which they were reduced, and the click among them."""
    grey = scan.grey[box.slices]
    factor = min(math.ceil(max(grey.shape) / LONGEST_SIDE), *grey.shape)
    reduced = block_means(grey, factor)
    in_pane = np.array([click.row - box.top, click.column - box.left])
    return reduced, factor, Point(*np.clip((in_pane + 0.5) / factor - 0.5, 0, np.subtract(reduced.shape, 1)))
