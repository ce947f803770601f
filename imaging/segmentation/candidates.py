"""Finds Horsch's candidate regions in one window around the click, and how like a lesion each is."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.segmentation.sampling import Floats

HALF = 20
"""A window is this many cells each way from the click, whatever its size in the picture."""
SIGMA = 12
"""Of the Gaussian, in cells."""
LEVELS = np.linspace(0.25, 0.95, 10)
"""Thresholds, as shares of the weighted value at the click."""

OFFSETS = np.arange(-HALF, HALF + 1, dtype=np.float64)
DOWN, ACROSS = np.meshgrid(OFFSETS, OFFSETS, indexing="ij")
RADIUS = np.hypot(DOWN, ACROSS)
SIDEWAYS = np.abs(ACROSS) > np.abs(DOWN)
INTERIOR = np.maximum(np.abs(DOWN), np.abs(ACROSS)) < HALF
GAUSSIAN = np.exp(-(RADIUS**2) / (2 * SIGMA**2)) * INTERIOR
# Joins the four neighbours within a level and never two levels, so one call labels the whole stack.
WITHIN_LEVEL = np.pad(ndimage.generate_binary_structure(2, 1)[None], ((1, 1), (0, 0), (0, 0)))


class Candidates(NamedTuple):
    regions: Mask
    """Levels × rows × columns."""
    merits: Floats


def find_candidates(window: Floats, tissue: Mask) -> Candidates:
    """Finds the dark regions that hold the centre of a median-filtered window, within its `tissue`."""
    # A percentile, not the maximum: calipers and text are white.
    darkness = np.maximum(1 - window / (np.percentile(window, 90) + 1), 0.01)
    weighted = darkness * GAUSSIAN * tissue
    # The darkest cell near the click stands for it, since the click may be on a bright fleck.
    above = weighted >= LEVELS[:, None, None] * weighted[RADIUS < 3].max()
    regions = _filled_around_centre(above | (RADIUS < 2))
    return Candidates(regions, _merits(regions, window, tissue))


def _filled_around_centre(stack: Mask) -> Mask:
    """Returns, at each level, the connected region that holds the centre, with its holes filled."""
    pieces, _ = ndimage.label(stack, WITHIN_LEVEL)
    gaps, _ = ndimage.label(pieces != pieces[:, HALF, HALF, None, None], WITHIN_LEVEL)
    filled: Mask = gaps != gaps[:, :1, :1]
    return filled


def _merits(regions: Mask, window: Floats, tissue: Mask) -> Floats:
    """Returns each region's average radial derivative (grey levels a cell), weighted by four more signs."""
    margins = _margins(regions) & tissue
    down, across = np.gradient(window)
    radial = (down * DOWN + across * ACROSS) / np.maximum(RADIUS, 1)
    derivative = np.maximum(_means(margins, radial), 0.1)
    # A layer of fat or muscle has a sharp top and bottom too, but no sides.
    sides = np.maximum(_means(margins & SIDEWAYS, radial), 1)
    # A region that has leaked into other tissue is less even, and less distinct from its margin.
    inside = _means(regions, window)
    spread = np.sqrt(np.maximum(_means(regions, window**2) - inside**2, 0))
    contrast = np.maximum(_means(margins, window) - inside, 0.5) / (spread + 3)
    # A dark speck must not win, and people click near the middle.
    radius = np.sqrt(regions.sum(axis=(1, 2)) / np.pi)
    off_centre = np.hypot(_means(regions, DOWN), _means(regions, ACROSS)) / radius
    merits: Floats = derivative * np.sqrt(sides * contrast * radius) * np.exp(-off_centre)
    return merits


def _margins(regions: Mask) -> Mask:
    """Returns the cells on both sides of each region's border."""
    margins = np.zeros_like(regions)
    middle = regions[:, 1:-1, 1:-1]
    for neighbour in regions[:, :-2, 1:-1], regions[:, 2:, 1:-1], regions[:, 1:-1, :-2], regions[:, 1:-1, 2:]:
        margins[:, 1:-1, 1:-1] |= middle != neighbour
    return margins


def _means(regions: Mask, values: Floats) -> Floats:
    """Returns the mean of `values` in each region; 0 in an empty one."""
    flat = regions.reshape(len(regions), -1)
    means: Floats = flat @ values.ravel() / np.maximum(flat.sum(axis=1), 1)
    return means
