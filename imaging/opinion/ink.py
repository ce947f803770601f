"""Wipes calipers and typed text from a picture, so that they cannot move its score."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from sonocadx.imaging.io.pictures import brightest
from sonocadx.imaging.scan import Scan

WHITE = 225
WIDEST = 4
"""A stroke is at most this many pixels wide."""
EDGE = 90
"""Ink is this much brighter than a pixel next to it. An echo is blurred by the beam, and is seldom so."""
RIM = 25
"""A pixel beside ink that is this much brighter than the tissue is its smoothed edge."""
REACH = 1.5
"""Ink is filled from the tissue within about this many pixels."""


def without_ink(scan: Scan) -> Scan:
    """Returns the scan with thin marks of white or of a full colour filled from around them."""
    levels = brightest(scan.pixels)
    thin = (levels >= WHITE) & (ndimage.grey_opening(levels, WIDEST + 1) < WHITE)
    ink = thin & (levels - ndimage.minimum_filter(levels, 3) > EDGE)
    if not ink.any():
        return scan
    grey, near = scan.grey, ndimage.binary_dilation(ink)
    clear = (~near).astype(np.float32)
    weights = ndimage.gaussian_filter(clear, REACH)
    tissue = ndimage.gaussian_filter(grey * clear, REACH) / np.maximum(weights, 1e-6)
    wiped = (ink | (near & (grey > tissue + RIM))) & (weights > 1e-3)
    return replace(scan, pixels=np.where(wiped, tissue, grey).round().astype(np.uint8))
