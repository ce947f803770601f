"""This module finds the part of an outline that can be measured."""

import numpy as np

from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.scan import ImageError, Pane, Scan


def in_tissue(scan: Scan, outline: Mask) -> tuple[Pane, Mask]:
    """Return the pane that holds most of the outline, and the outline cut to that pane's box.

    An outline that touches no pane is measured on the whole picture, at the first pane's spacing.
    """
    if outline.shape != scan.shape:
        raise ImageError(f"the outline's shape is {outline.shape}, but the image's is {scan.shape}")
    if not outline.any():
        raise ImageError("the outline is empty")
    pane = max(scan.panes, key=lambda pane: int(np.count_nonzero(outline[pane.box.slices])))
    if not outline[pane.box.slices].any():
        pane = Scan.whole(scan.pixels, pane.spacing).panes[0]
    return pane, outline[pane.box.slices]
