"""Reading a picture on another grid, without aliasing."""

import numpy as np
from numpy.typing import NDArray

from sonocadx.imaging.geometry import Mask

Floats = NDArray[np.float64]
Greys = NDArray[np.float32]


class Sampler:
    """A summed-area table: the mean of any rectangle, at a cost that does not depend on its size."""

    def __init__(self, picture: Greys | Floats | Mask) -> None:
        self.shape: tuple[int, int] = picture.shape[0], picture.shape[1]
        self._sums = np.zeros((self.shape[0] + 1, self.shape[1] + 1))
        self._sums[1:, 1:] = picture
        np.cumsum(self._sums, axis=1, out=self._sums)
        np.cumsum(self._sums, axis=0, out=self._sums)

    def holds(self, rows: Floats, columns: Floats) -> Mask:
        """Whether each position lies in the picture."""
        return (rows >= -0.5) & (rows < self.shape[0] - 0.5) & (columns >= -0.5) & (columns < self.shape[1] - 0.5)

    def grid(self, rows: Floats, columns: Floats, cell: tuple[float, float]) -> Floats:
        """The mean of a cell (depth, width, in pixels) around each crossing of `rows` and `columns`.

        Cells under one pixel give linear interpolation. Beyond the picture its edge is repeated.
        """
        strips = _interval_means(self._sums, rows, cell[0])
        return _interval_means(strips.T, columns, cell[1]).T


def _interval_means(sums: Floats, centres: Floats, length: float) -> Floats:
    """Means along the first axis, from running sums that start at 0."""
    count = len(sums) - 1
    half = max(length, 1.0) / 2
    middles = np.clip(centres, 0, count - 1) + 0.5
    ends = np.clip([middles - half, middles + half], 0, count)
    whole = np.minimum(ends.astype(np.intp), count - 1)
    below = sums[whole]
    totals = below + (ends - whole)[..., None] * (sums[whole + 1] - below)
    means: Floats = (totals[1] - totals[0]) / (ends[1] - ends[0])[:, None]
    return means


def block_means(picture: Greys, factor: int) -> Greys:
    """The picture reduced by a whole factor. Rows and columns that do not fill a block are dropped."""
    if factor == 1:
        return picture
    rows, columns = picture.shape[0] // factor, picture.shape[1] // factor
    strips = picture[: rows * factor, : columns * factor].reshape(rows, factor, -1).sum(axis=1)
    means: Greys = strips.reshape(rows, columns, factor) @ np.full(factor, 1 / factor**2, np.float32)
    return means
