"""This module measures a closed curve. Curves are points × (depth, width) in millimetres, evenly spaced."""

import numpy as np
from scipy import ndimage

from sonocadx.imaging.segmentation.sampling import Floats

SPACING_MM = 0.2
POINTS = 64, 2000
"""These are the fewest and the most."""
SMOOTHING_MM = 0.25
SMOOTHING_SHARE = 0.008
"""This is a share of the perimeter. The larger of the two applies, so that no pixel's step is a corner."""


def trace(cover: Floats, step_mm: float) -> Floats:
    """Return the longest border of the region where `cover` is over a half, clockwise as it is displayed."""
    from skimage.measure import find_contours

    longest = max(find_contours(np.pad(cover, 1), 0.5, positive_orientation="low"), key=len)
    return _evenly_spaced((longest[:-1] - 1) * step_mm)


def _lengths(curve: Floats) -> Floats:
    return np.asarray(np.linalg.norm(np.roll(curve, -1, axis=0) - curve, axis=1))


def _evenly_spaced(curve: Floats) -> Floats:
    along = np.cumsum(np.r_[0, _lengths(curve)])
    wanted = np.linspace(0, along[-1], int(np.clip(along[-1] / SPACING_MM, *POINTS)), endpoint=False)
    return np.column_stack([np.interp(wanted, along, np.r_[axis, axis[0]]) for axis in curve.T])


def smoothed(curve: Floats, sigma_mm: float) -> Floats:
    """Smooth a curve. σ is at most an eighth of the perimeter, or a speck would shrink to a point."""
    sigma = min(sigma_mm / _lengths(curve).mean(), len(curve) / 8)
    return np.asarray(ndimage.gaussian_filter1d(curve, sigma, axis=0, mode="wrap", truncate=5))


def normals(curve: Floats) -> Floats:
    """Return unit vectors that point outwards."""
    down, across = (np.roll(curve, -1, axis=0) - np.roll(curve, 1, axis=0)).T
    heading = np.arctan2(down, across)
    return np.column_stack([-np.cos(heading), np.sin(heading)])


def turning(curve: Floats, moments: Floats) -> Floats:
    """Return the curve's turn at each point, in radians: negative where it is concave.

    The curve is first stretched so that the region with these second moments becomes round,
    keeping its area. So an ellipse counts as a circle.
    """
    variances, axes = np.linalg.eigh(moments)
    stretch = axes * (variances[::-1] / variances) ** 0.25 @ axes.T
    round_ = _evenly_spaced(smoothed(curve, SMOOTHING_MM) @ stretch)
    round_ = smoothed(round_, SMOOTHING_SHARE * _lengths(round_).sum())
    down, across = (np.roll(round_, -1, axis=0) - round_).T
    steps = across + 1j * down
    return np.asarray(np.angle(steps * np.roll(steps, 1).conj()))


def lobulation(turns: Floats) -> float:
    """Return how far the curve turns inwards in all, in full turns: 0 if convex, more for each notch."""
    return float(np.maximum(-turns, 0).sum() / (2 * np.pi))


def angularity(turns: Floats) -> float:
    """Measure how unevenly the turning is spread: 1 − mean(|κ|)² / mean(κ²), for curvature κ.

    0 for a circle or an ellipse, and near 1 for straight sides that meet in corners.
    """
    return float(1 - np.mean(np.abs(turns)) ** 2 / np.mean(turns**2))
