"""Cuts out what the networks see: a square around the lesion, with the tissue beside and behind it."""

from typing import NamedTuple

import numpy as np

from sonocadx.imaging.geometry import Box, Mask, Point, bounding_box
from sonocadx.imaging.opinion.ink import without_ink
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation.sampling import Floats, Greys, Sampler, reduced_pane
from sonocadx.imaging.tissue import in_tissue


class Framing(NamedTuple):
    """The square's side is a multiple of the lesion's longer side plus a share of the picture's."""

    cells: int
    lesion_share: float
    picture_share: float
    drop: float
    """Its centre lies this share of its side below the lesion's, to take in a shadow."""


CLOSE = Framing(160, 1.3, 0.15, 0.04)
"""The members judge the lesion."""
WIDE = Framing(128, 1.3, 0.5, 0.0)
"""The gate judges what kind of picture it is."""
LEAST_LIT = 0.1
"""A row or column of a black frame holds less than this share of other pixels, such as text."""


class Square(NamedTuple):
    """A place in the scan, in its pixels. It is square in the tissue, whatever the pixels' shape."""

    centre: Point
    sides: Floats
    pane: Box


class Lesion:
    """An outlined lesion, from which squares are cut. Raises ImageError for an empty outline."""

    def __init__(self, scan: Scan, outline: Mask) -> None:
        self.pane, self.outline = in_tissue(scan, outline)
        box, corner = bounding_box(self.outline), np.array(self.pane.box[:2])
        self.extent = np.array([box.bottom - box.top, box.right - box.left])
        self.middle = corner + box[:2] + (self.extent - 1) / 2
        grey, self._factor, _ = reduced_pane(without_ink(scan), self.pane.box, Point(*self.middle))
        self._picture, self._corner = Sampler(grey), corner
        self._lit_share = _lit_share(grey)

    @property
    def depth_to_width(self) -> float:
        depth, width = self.extent * self.pane.spacing
        return float(depth / width)

    def square(self, framing: Framing) -> Square:
        pixel = np.array(self.pane.spacing)
        picture = np.sqrt(np.prod(self.outline.shape * pixel) * self._lit_share)
        sides = (framing.lesion_share * (self.extent * pixel).max() + framing.picture_share * picture) / pixel
        return Square(Point(self.middle[0] + framing.drop * sides[0], self.middle[1]), sides, self.pane.box)

    def patch(self, framing: Framing) -> Greys:
        """Returns a batch of one patch of grey levels from 0 to 1, black beyond the pane."""
        centre, sides, _ = self.square(framing)
        offsets = (np.arange(framing.cells) + 0.5) / framing.cells - 0.5
        positions = (np.array(centre) - self._corner)[:, None] + np.outer(sides, offsets)
        rows, columns = (positions + 0.5) / self._factor - 0.5
        depth, width = sides / framing.cells / self._factor
        grey = self._picture.grid(rows, columns, (depth, width)) * self._picture.holds(rows[:, None], columns)
        patch: Greys = (grey / 255).astype(np.float32)[None, None]
        return patch


def _lit_share(grey: Greys) -> float:
    """Returns the share of a picture that lies inside its black frame, if it has one."""
    lit = grey > 0
    rows, columns = (np.mean(lit.mean(axis=axis) > LEAST_LIT) for axis in (1, 0))
    return float(rows * columns)
