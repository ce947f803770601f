"""This resamples a lesion and the tissue around it to square pixels of a known size, whatever the zoom."""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sonocadx.imaging.geometry import Mask, bounding_box
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation.sampling import Floats, Sampler
from sonocadx.imaging.tissue import in_tissue

STEP_MM = 0.1
AROUND_MM = 6.0
MOST_SAMPLES = 600
"""This holds for each side. Only a lesion over 48 mm is sampled more coarsely."""
DARK = 10.0
"""These grey levels are added to each side of a ratio, so that noise in black is not magnified."""
FLAT = 0.01
"""This is added to a squared slope, in (grey levels / mm)², so that a flat region has no direction."""


class Patch(NamedTuple):
    grey: Floats
    """Beyond the tissue, its edge is repeated."""
    cover: Floats
    """This is the share of each pixel that the outline holds, scaled to a maximum of 1."""
    tissue: Mask
    step_mm: float

    @property
    def lesion(self) -> Mask:
        return self.cover >= 0.5

    def smoothed(self, sigma_mm: float) -> Floats:
        return np.asarray(ndimage.gaussian_filter(self.grey, sigma_mm / self.step_mm, mode="nearest"))

    def gradient(self, sigma_mm: float) -> tuple[Floats, ...]:
        """Return the gradient in depth and in width, in grey levels a millimetre."""
        return tuple(np.gradient(self.smoothed(sigma_mm), self.step_mm))


def lesion_patch(scan: Scan, outline: Mask) -> Patch:
    """Resample the outline's part in the tissue, on a grid fixed to the pane, which no correction moves."""
    pane, lesion = in_tissue(scan, outline)
    box, grey = bounding_box(lesion), scan.grey[pane.box.slices]
    extents_mm = np.multiply(lesion[box.slices].shape, pane.spacing) + 2 * AROUND_MM
    step_mm = max(STEP_MM, float(extents_mm.max()) / MOST_SAMPLES)
    cell = step_mm / pane.spacing.depth_mm, step_mm / pane.spacing.width_mm
    rows, columns = (
        step * (round((part.start + part.stop - 1) / 2 / step) + np.arange(-half, half + 1))
        for part, step, half in zip(box.slices, cell, np.ceil(extents_mm / step_mm / 2), strict=True)
    )
    window = _reach(rows, cell[0]), _reach(columns, cell[1])
    greys = Sampler(grey[window])
    down, across = rows - window[0].start, columns - window[1].start
    cover = Sampler(np.pad(lesion[box.slices], 1)).grid(rows - box.top + 1, columns - box.left + 1, cell)
    # The sampler repeats the edge, which must not carry the outline beyond its own rectangle.
    cover *= np.outer(_touches(rows, cell[0], box.slices[0]), _touches(columns, cell[1], box.slices[1]))
    tissue = greys.holds(down[:, None], across)
    return Patch(greys.grid(down, across, cell), cover / cover.max(), tissue, step_mm)


def _reach(positions: Floats, cell: float) -> slice:
    return slice(max(math.floor(positions[0] - cell), 0), math.ceil(positions[-1] + cell) + 1)


def _touches(positions: Floats, cell: float, part: slice) -> Mask:
    half = (max(cell, 1) + 1) / 2
    return np.asarray((positions > part.start - half) & (positions < part.stop - 1 + half))
