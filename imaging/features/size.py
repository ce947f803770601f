"""This module measures how large an outlined lesion is."""

from typing import NamedTuple

import numpy as np

from sonocadx.imaging.geometry import Mask, Spacing, bounding_box
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.tissue import in_tissue

DIRECTIONS = np.radians(np.arange(180))
"""Calipers turned in steps of 1° miss the longest diameter by under 0.004 %."""


class Size(NamedTuple):
    width_mm: float
    depth_mm: float
    longest_mm: float
    area_mm2: float


def lesion_size(scan: Scan, outline: Mask) -> Size:
    """Return the width, depth, longest diameter and area of the outline's part in the tissue.

    An uncalibrated scan gives them at its assumed spacing.
    """
    pane, inside = in_tissue(scan, outline)
    lesion = inside[bounding_box(inside).slices]
    width = lesion.shape[1] * pane.spacing.width_mm
    depth = lesion.shape[0] * pane.spacing.depth_mm
    area = int(lesion.sum()) * pane.spacing.depth_mm * pane.spacing.width_mm
    return Size(width, depth, _longest_diameter(lesion, pane.spacing), area)


def _longest_diameter(lesion: Mask, spacing: Spacing) -> float:
    """Return the widest span of calipers, in mm: between pixel centres, plus one pixel."""
    rows = np.flatnonzero(lesion.any(axis=1))
    first = lesion[rows].argmax(axis=1)
    last = lesion.shape[1] - 1 - lesion[rows, ::-1].argmax(axis=1)
    down, across = np.sin(DIRECTIONS) * spacing.depth_mm, np.cos(DIRECTIONS) * spacing.width_mm
    along = np.outer(np.r_[rows, rows], down) + np.outer(np.r_[first, last], across)
    return float((np.ptp(along, axis=0) + np.hypot(down, across)).max())
