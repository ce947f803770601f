"""This module measures the lesion's region, and the echoes inside it."""

import numpy as np
from scipy import ndimage

from sonocadx.imaging.features.patch import DARK, FLAT, Patch
from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.segmentation.sampling import Floats

SPECKLE_MM = 0.3
"""This is the σ of the Gaussian that takes out speckle."""
RIM_MM = 0.7


def second_moments(patch: Patch) -> Floats:
    """Return the 2 × 2 covariance of the region's points, depth first, in mm². A pixel is a square."""
    points = np.argwhere(patch.lesion)
    return np.asarray(np.cov(points, rowvar=False, bias=True) + np.eye(2) / 12) * patch.step_mm**2


def orientation(moments: Floats) -> float:
    """Compare the variances in depth and width: −1 lies along the skin, 0 is round, 1 stands up.

    Unlike the angle of the long axis, it does not jump when a nearly round outline changes a little.
    """
    return float((moments[0, 0] - moments[1, 1]) / np.trace(moments))


def core(patch: Patch) -> Mask:
    """Return the lesion without its rim, whose slope would count as texture, or all of a thin one."""
    inner = ndimage.distance_transform_edt(patch.lesion) * patch.step_mm > RIM_MM
    return inner if inner.any() else patch.lesion


def echo_level(patch: Patch, inside: Mask) -> float:
    """Return the log of the mean grey level inside over that of the tissue around. Below 0 is hypoechoic."""
    around = patch.grey[patch.tissue & ~patch.lesion]
    return float(np.log((patch.grey[inside].mean() + DARK) / (around.mean() + DARK))) if around.size else 0.0


def heterogeneity(patch: Patch, inside: Mask) -> float:
    """Return the SD of the grey levels inside over their mean, without the speckle."""
    greys = patch.smoothed(SPECKLE_MM)[inside]
    return float(greys.std() / (greys.mean() + DARK))


def echo_direction(patch: Patch) -> float:
    """Return the mean, inside, of sin² of the angle between the gradient and the beam.

    0 for echoes in layers along the skin or for none, ½ for no direction, 1 for streaks along the beam.
    """
    down, across = (slope[patch.lesion] ** 2 for slope in patch.gradient(SPECKLE_MM))
    return float(np.mean(across / (down + across + FLAT)))
