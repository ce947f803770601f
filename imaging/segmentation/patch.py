"""The network sees a square of cells on the click, fine at the lesion and coarse far from it."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sonocadx.imaging.geometry import Mask, Point
from sonocadx.imaging.segmentation.sampling import Floats, Greys, Sampler

CELLS = 128
_EVEN = np.linspace(-1, 1, CELLS + 1)
_EDGES = (_EVEN + _EVEN**5) / 0.55
"""In radii of the lesion. It fills the middle half of the cells, and the rest reach out to 3.6 radii."""
OFFSETS = (_EDGES[1:] + _EDGES[:-1]) / 2
WIDTHS = np.diff(_EDGES)

FIRST_RADII = np.array([0.15, 0.19])
"""The guess at a lesion's depth and width before it is seen, as shares of the picture's side."""
LEAST_RADIUS = 4.0
STRETCH = 0.6
"""How far the patch follows a lesion's own proportions: at 1, every lesion would look round."""


class Patch(NamedTuple):
    click: Point
    radii: Floats
    """In depth and width, in pixels."""

    @classmethod
    def first(cls, click: Point, shape: tuple[int, int], pixel: Floats) -> "Patch":
        """Guesses a first patch. `pixel` is a pixel's depth and width, of which only the ratio counts."""
        return cls(click, FIRST_RADII * np.sqrt(np.prod(shape * pixel)) / pixel)

    @classmethod
    def around(cls, click: Point, radii: Floats, pixel: Floats) -> "Patch":
        """Returns the patch for a lesion that reaches about this far from the click."""
        lengths = np.maximum(radii, LEAST_RADIUS) * pixel
        return cls(click, lengths**STRETCH * np.sqrt(lengths.prod()) ** (1 - STRETCH) / pixel)

    @property
    def centres(self) -> tuple[Floats, Floats]:
        """Returns the centres of the rows and of the columns of cells, in pixels."""
        return self.click.row + OFFSETS * self.radii[0], self.click.column + OFFSETS * self.radii[1]

    def read(self, picture: Sampler) -> Floats:
        return picture.grid(*self.centres, (WIDTHS * self.radii[0], WIDTHS * self.radii[1]))

    def tissue(self, picture: Sampler) -> Mask:
        rows, columns = self.centres
        return picture.holds(rows[:, None], columns)

    def moments(self, cells: Mask) -> tuple[Floats, Floats]:
        """Returns the centroid of these cells, and their SDs in depth and width, in pixels."""
        areas = cells * np.outer(WIDTHS, WIDTHS)
        shares = np.array([areas.sum(axis=1), areas.sum(axis=0)]) / areas.sum()
        means = shares @ OFFSETS
        variances = (shares * (OFFSETS - means[:, None]) ** 2).sum(axis=1)
        return self.click + means * self.radii, np.sqrt(variances) * self.radii

    def scaled(self, factor: float) -> "Patch":
        return Patch(self.click, factor * self.radii)

    def spread(self, values: Greys, rows: Floats, columns: Floats) -> Greys:
        """Returns the cells' values at these rows and columns of pixels, fading to 0 beyond the patch."""
        for centres, positions in zip(self.centres, (rows, columns), strict=True):
            ends = 2 * centres[[0, -1]] - centres[[1, -2]]
            cells = np.interp(positions, np.r_[ends[0], centres, ends[1]], np.arange(CELLS + 2))
            whole = np.minimum(cells.astype(np.intp), CELLS)
            padded, share = np.pad(values, ((1, 1), (0, 0))), (cells - whole).astype(np.float32)[:, None]
            values = (padded[whole] * (1 - share) + padded[whole + 1] * share).T
        return values


def network_input(grey: Floats, tissue: Mask) -> Greys:
    """Returns two channels: the grey level in SDs from the patch's mean, and where the tissue is."""
    inside = grey[tissue]
    return np.array([(grey - inside.mean()) / (inside.std() + 1) * tissue, tissue], np.float32)


def likely(chances: Greys) -> Mask:
    """Marks where the lesion is more likely than not or, if that is nearly nowhere, where it is likeliest."""
    cells: Mask = chances >= min(0.5, 0.7 * chances.max())
    return cells


def lesion_cells(chances: Greys) -> Mask:
    """Returns the likely piece that is largest and nearest to the click. Never empty."""
    pieces, _ = ndimage.label(likely(chances))
    nearness = np.exp(-2 * np.abs(OFFSETS))
    weights = np.bincount(pieces.ravel(), np.outer(nearness, nearness).ravel())
    cells: Mask = pieces == 1 + weights[1:].argmax()
    return cells
