"""Outlines a lesion from one click, after Horsch, Giger, Venta and Vyborny, Med Phys 28:1652 (2001).

`candidates` makes and rates Horsch's regions in one window, `search` repeats that over sizes and takes
a vote, and `margin` settles the result on the nearest edge.
"""

from typing import NamedTuple

import numpy as np

from sonocadx.imaging.geometry import Mask, Point
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation.margin import trace_margin
from sonocadx.imaging.segmentation.raster import fill_polygon, one_piece
from sonocadx.imaging.segmentation.sampling import Floats, Sampler, reduced_pane
from sonocadx.imaging.segmentation.search import Consensus, search_sizes
from sonocadx.imaging.segmentation.tone import standard_tone

SKIN_MM = 1.0
"""Left out of the outline, unless the click is so shallow that the lesion may lie in the skin."""

WEAK_MARGIN = "weak margin"
OFF_CENTRE = "outline not centred on the click"
BRIGHT = "brighter than its surroundings"
LEAST_MERIT = 80
"""About a tenth of real lesions have no candidate this good."""
MOST_OFF_CENTRE = 0.25
"""As a share of the outline's radius."""


class Segmentation(NamedTuple):
    mask: Mask
    doubts: tuple[str, ...]
    """Reasons to review the outline; empty if it looks sound."""


def outline_lesion(scan: Scan, click: Point) -> Segmentation:
    """Returns one filled region at the click, in its pane. Raises ImageError for a click outside tissue."""
    box, spacing = scan.pane_at(click)
    grey, factor, (row, column) = reduced_pane(scan, box, click)
    picture = Sampler(standard_tone(grey))

    consensus = search_sizes(picture, Point(row, column), spacing.width_mm / spacing.depth_mm)
    margin = trace_margin(picture, consensus)

    lesion = fill_polygon((margin + 0.5) * factor - 0.5, (box.bottom - box.top, box.right - box.left))
    skin = round(SKIN_MM / spacing.depth_mm)
    if scan.calibrated and click.row - box.top > 2 * skin:
        lesion[:skin] = False
    if not lesion.any():
        lesion[int(row * factor), int(column * factor)] = True
    mask = np.zeros(scan.shape, bool)
    mask[box.slices] = one_piece(lesion)
    return Segmentation(mask, _doubts(consensus, margin))


def _doubts(consensus: Consensus, margin: Floats) -> tuple[str, ...]:
    """Returns the signs that go with a poor outline."""
    centre = margin.mean(axis=0)
    radii = np.ptp(margin, axis=0) / 2
    signs = {
        WEAK_MARGIN: consensus.merit < LEAST_MERIT,
        OFF_CENTRE: np.linalg.norm((centre - consensus.click) / radii) > MOST_OFF_CENTRE,
        BRIGHT: consensus.bright,
    }
    return tuple(doubt for doubt, seen in signs.items() if seen)
