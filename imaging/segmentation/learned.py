"""Small neural networks outline a lesion from one click. docs/methods/outline-model.md describes them.

They look several times, each time at a patch sized to what was last seen, so they need no scale.
"""

from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.special import expit

from sonocadx.imaging.geometry import Point
from sonocadx.imaging.networks import run_network
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation.horsch import Segmentation
from sonocadx.imaging.segmentation.patch import Patch, lesion_cells, likely, network_input
from sonocadx.imaging.segmentation.raster import one_piece
from sonocadx.imaging.segmentation.sampling import Floats, Greys, Sampler, reduced_pane

MEMBERS = range(5)
NEAR_START = 0.45
"""Of the first guess at the size. Growing from a small patch finds more lesions than shrinking does."""
CLOSE, CLOSEST = 0.85, 0.75
"""Of the lesion's size. A patch that is a little tight shows the margin in more cells."""
FRINGE = 4
"""Cells around a look's lesion that keep their probability. Other dark regions lose theirs."""
DETAIL = 0.2
SHARPENING = 0.7
"""A mean of probabilities rounds off spicules and notches, so detail under DETAIL radii gains this much."""

UNCERTAIN = "uncertain margin"
LEAST_CERTAINTY = 0.9
"""This is the Dice that the outline would score if the looks' median probabilities were right."""


class Look(NamedTuple):
    patch: Patch
    chances: Greys
    """That each cell lies in the lesion."""
    centroid: Floats
    deviations: Floats


def fold_of(patient: int) -> int:
    """Returns the one member that was trained without this patient of either public data set."""
    return patient % len(MEMBERS)


def outline_lesion(scan: Scan, click: Point, members: Sequence[int] = MEMBERS) -> Segmentation:
    """Returns one filled region at the click, in its pane. Raises ImageError for a click outside tissue."""
    box, spacing = scan.pane_at(click)
    grey, factor, centre = reduced_pane(scan, box, click)
    looks = _looks(Sampler(grey), centre, np.array(spacing), members)

    mask = np.zeros(scan.shape, bool)
    pane = mask[box.slices]
    rows, columns = ((np.arange(count) + 0.5) / factor - 0.5 for count in pane.shape)
    down, across = _span(looks, 0, rows), _span(looks, 1, columns)
    chances = [look.patch.spread(look.chances, rows[down], columns[across]) for look in looks]
    pane[down, across] = lesion = one_piece(likely(_sharpened(np.mean(chances, axis=0))))
    # The looks from afar may miss a small lesion that the others are sure of.
    typical = np.median(chances, axis=0)
    certainty = 2 * typical[lesion].sum() / (typical.sum() + lesion.sum())
    return Segmentation(mask, (UNCERTAIN,) if certainty < LEAST_CERTAINTY else ())


def _looks(picture: Sampler, click: Point, pixel: Floats, members: Sequence[int]) -> list[Look]:
    """Takes two looks that close in from afar, and three that grow from the click. Members take turns."""
    turns = cycle(members)

    def look(patch: Patch, mirrored: bool) -> Look:
        return _look(picture, patch, next(turns), mirrored)

    def fitted(seen: Look, centre: Point) -> Patch:
        return Patch.around(centre, 2 * np.hypot(seen.deviations, seen.centroid - centre), pixel)

    first = Patch.first(click, picture.shape, pixel)
    far = look(first, mirrored=True)
    closer = look(fitted(far, click).scaled(CLOSE), mirrored=False)
    glimpse = look(first.scaled(NEAR_START), mirrored=False)
    grown = look(fitted(glimpse, click), mirrored=True)
    # This one forgets the click, which may be off the centre.
    centred = look(fitted(grown, Point(*grown.centroid)).scaled(CLOSE), mirrored=False)
    return [far, closer, grown, centred, look(fitted(centred, click).scaled(CLOSEST), mirrored=True)]


def _look(picture: Sampler, patch: Patch, member: int, mirrored: bool) -> Look:
    tissue, order = patch.tissue(picture), np.s_[..., :: -1 if mirrored else 1]
    (logits,) = run_network(
        f"outline-member-{member}", network_input(patch.read(picture), tissue)[None][order]
    )
    chances = expit(logits[0, 0][order].clip(-20, 20)) * tissue
    cells = lesion_cells(chances)
    return Look(patch, chances * ndimage.binary_dilation(cells, iterations=FRINGE), *patch.moments(cells))


def _sharpened(chances: Greys) -> Greys:
    # Two passes of a box are nearly a Gaussian, at a cost that does not grow with the lesion.
    box = 2 * round(1.2 * DETAIL * np.sqrt(chances.sum() / np.pi)) + 1
    around = ndimage.uniform_filter(chances, box, mode="constant")
    sharp: Greys = chances + SHARPENING * (chances - ndimage.uniform_filter(around, box, mode="constant"))
    return sharp


def _span(looks: list[Look], axis: int, positions: Floats) -> slice:
    """Returns the rows or columns of pixels in which any look sees some lesion."""
    seen = np.concatenate([look.patch.centres[axis][look.chances.any(axis=1 - axis)] for look in looks])
    start, stop = np.searchsorted(positions, [seen.min(), seen.max()])
    return slice(max(start - 1, 0), stop + 1)
