"""This module measures the four classic features, after Horsch et al., Med Phys 29:157 (2002)."""

import math
from typing import NamedTuple

import numpy as np

from sonocadx.imaging.geometry import Box, Mask, Spacing, bounding_box, centroid
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation.sampling import Floats, Greys, Sampler
from sonocadx.imaging.tissue import in_tissue

FEATURE_NAMES = ("depth_to_width", "radial_gradient", "depth_autocorrelation", "side_difference")

UNCALIBRATED = "uncalibrated"
NOTHING_BESIDE = "no tissue beside the lesion"
NOTHING_BEHIND = "no tissue behind the lesion"
OUTSIDE_TISSUE = "outline reaches outside the tissue"

COMMON_SPACING_MM = 0.1
MOST_SAMPLES = 2000
"""This holds for each side. Only a lesion over 20 cm, so a wrong calibration, is sampled more coarsely."""
POSTERIOR_DEPTH_MM = 10.0

SOBEL_SLOPE = (-1.0, -2.0, 0.0, 2.0, 1.0)
SOBEL_SMOOTH = (1.0, 4.0, 6.0, 4.0, 1.0)
RIM = 2
"""The Sobel kernel needs this many samples around the bounding rectangle."""


class Measurement(NamedTuple):
    values: tuple[float, ...]
    """They are finite, and in the order of FEATURE_NAMES."""
    flags: tuple[str, ...]


def measure(scan: Scan, outline: Mask) -> Measurement:
    """Return the four features of any outline that is not empty, from its part inside the tissue."""
    pane, lesion = in_tissue(scan, outline)
    grey = scan.grey[pane.box.slices]
    box = bounding_box(lesion)
    patch, region = _at_common_spacing(grey, lesion, box, pane.spacing)
    difference, flags = side_difference(grey, box, pane.spacing)
    values = (
        depth_to_width(box, pane.spacing),
        radial_gradient(patch, region),
        depth_autocorrelation(patch[RIM:-RIM, RIM:-RIM]),
        difference,
    )
    if pane not in scan.panes or np.count_nonzero(lesion) < np.count_nonzero(outline):
        flags += (OUTSIDE_TISSUE,)
    if not scan.calibrated:
        flags += (UNCALIBRATED,)
    return Measurement(values, flags)


def depth_to_width(box: Box, spacing: Spacing) -> float:
    """Return extent along the beam over extent across it. Above 1, the lesion is taller than wide."""
    return (box.bottom - box.top) * spacing.depth_mm / ((box.right - box.left) * spacing.width_mm)


def radial_gradient(grey: Floats, region: Mask) -> float:
    """Return Σ ∇I·r̂ / Σ ‖∇I‖ over the region's outermost pixels, with r̂ pointing away from its centroid.

    1 for a dark disc, −1 for a bright one, 0 where the margin has no gradient. Pixels must be square.
    """
    padded = np.pad(region, 1)
    enclosed = padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]
    rows, columns = np.nonzero(region & ~enclosed)
    offsets = np.arange(-RIM, RIM + 1)
    windows = np.pad(grey, RIM, mode="edge")[
        (rows + RIM)[:, None, None] + offsets[:, None], (columns + RIM)[:, None, None] + offsets
    ]
    down = np.einsum("nij,ij->n", windows, np.outer(SOBEL_SLOPE, SOBEL_SMOOTH))
    across = np.einsum("nij,ij->n", windows, np.outer(SOBEL_SMOOTH, SOBEL_SLOPE))
    total = np.hypot(down, across).sum()
    if total < 1e-3 * len(rows):  # rounding error in a flat picture is no gradient
        return 0.0
    centre = centroid(region)
    y, x = rows - centre.row, columns - centre.column
    return float(np.sum((down * y + across * x) / np.maximum(np.hypot(y, x), 1e-9)) / total)


def depth_autocorrelation(rectangle: Floats) -> float:
    """Return Σₙ C(n) / C(0) over the lags n ≥ 0, where C(n) = Σ I²(x, y) · I²(x, y + n). In rows.

    A uniform rectangle of N rows gives (N + 1) / 2, and a black one counts as uniform.
    """
    squares = rectangle**2
    at_zero = np.sum(squares**2)
    if at_zero < 1e-12:
        return (len(rectangle) + 1) / 2
    # The square of a column's sum holds every pair of its rows twice, and each row with itself once.
    return float((np.sum(squares.sum(axis=0) ** 2) / at_zero + 1) / 2)


def side_difference(grey: Greys, box: Box, spacing: Spacing) -> tuple[float, tuple[str, ...]]:
    """Return the mean grey level behind the lesion minus that of the brighter side, and flags.

    The three regions are two thirds of the lesion's width wide, and as deep as it, up to 10 mm.
    Means need no resampling: zoom does not change them.
    """
    width = box.right - box.left
    depth = min(box.bottom - box.top, math.ceil(POSTERIOR_DEPTH_MM / spacing.depth_mm))
    band = grey[box.bottom : box.bottom + depth]
    if not band.size:
        return 0.0, (NOTHING_BEHIND,)
    inset = round(width / 6)
    reach = width - 2 * inset
    behind = float(band[:, box.left + inset : box.right - inset].mean(dtype=float))
    sides = band[:, max(box.left - reach, 0) : box.left], band[:, box.right : box.right + reach]
    means = [float(side.mean(dtype=float)) for side in sides if side.size]
    if not means:
        return behind - float(band.mean(dtype=float)), (NOTHING_BESIDE,)
    return behind - max(means), ()


def _at_common_spacing(grey: Greys, lesion: Mask, box: Box, spacing: Spacing) -> tuple[Floats, Mask]:
    """Return the bounding rectangle with a rim around it, and the lesion in it, at 0.1 mm a pixel."""
    rows, row_step = _positions(box.bottom - box.top, spacing.depth_mm)
    columns, column_step = _positions(box.right - box.left, spacing.width_mm)
    cell = row_step, column_step
    top = max(box.top - math.ceil(RIM * row_step) - 1, 0)
    left = max(box.left - math.ceil(RIM * column_step) - 1, 0)
    around = Box(
        top, left, box.bottom + math.ceil(RIM * row_step) + 1, box.right + math.ceil(RIM * column_step) + 1
    )
    rows, columns = rows + box.top - top, columns + box.left - left
    patch = Sampler(grey[around.slices]).grid(rows, columns, cell)
    cover = Sampler(lesion[around.slices]).grid(rows[RIM:-RIM], columns[RIM:-RIM], cell)
    # Relative to the maximum, so that an outline thinner than a sample does not vanish.
    return patch, np.pad(cover >= cover.max() / 2, RIM)


def _positions(pixels: int, spacing_mm: float) -> tuple[Floats, float]:
    """Return the centres of the samples that tile so many pixels and a rim, and the step between them."""
    count = min(max(round(pixels * spacing_mm / COMMON_SPACING_MM), 1), MOST_SAMPLES)
    step = pixels / count
    return (np.arange(-RIM, count + RIM, dtype=np.float64) + 0.5) * step - 0.5, step
