"""This measures the margin as the pixels show it, in a band around the outline, however smooth that is."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sonocadx.imaging.features import contour
from sonocadx.imaging.features.patch import DARK, FLAT, Patch
from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.segmentation.sampling import Floats

STEP_MM = 0.1
OFFSETS_MM = STEP_MM * np.arange(-30, 56)
"""They run from the outline along its normals, and positive is outside."""
GRADIENT_MM = 0.15


class Band(NamedTuple):
    """A band is laid out straight: a row for each point of the outline, a column for each offset."""

    grey: Floats
    slope: Floats
    """It is taken outwards, in grey levels a millimetre."""
    slope_along: Floats
    """It is taken along the outline."""
    tissue: Mask
    upwards: Floats
    """Each row has the cosine between its normal and the way to the skin."""

    @classmethod
    def around(cls, patch: Patch, curve: Floats) -> "Band":
        normals = contour.normals(contour.smoothed(curve, 1.4))
        places = contour.smoothed(curve, 0.6).T[:, :, None] + normals.T[:, :, None] * OFFSETS_MM
        places /= patch.step_mm
        grey, down, across = (
            ndimage.map_coordinates(picture, places, order=1, mode="nearest")
            for picture in (patch.grey, *patch.gradient(GRADIENT_MM))
        )
        tissue = ndimage.map_coordinates(patch.tissue, places, order=0)
        y, x = normals.T[:, :, None]
        return cls(grey, down * y + across * x, down * x - across * y, tissue, -normals[:, 0])

    def mean(self, values: Floats, first_mm: float, last_mm: float, weights: Floats | float = 1.0) -> float:
        """Average the tissue between two offsets, weighted by row, or its edge if there is none."""
        part = between(first_mm, last_mm)
        return float(np.average(values[:, part], weights=(self.tissue[:, part].T * weights).T + 1e-9))


def between(first_mm: float, last_mm: float) -> Mask:
    return np.abs(OFFSETS_MM - (first_mm + last_mm) / 2) < (last_mm - first_mm + STEP_MM) / 2


def spiculation(band: Band) -> float:
    """Measure how far the tissue's lines run into the margin, not around it, within 2.5 mm in front.

    The mean of sin² of the angle between the gradient and the outline's normal: 0 for layers that wrap
    the lesion or for no texture, ½ for texture with no direction, 1 for spokes.
    The front alone is used, since shadows behind the lesion and beside it look like spokes.
    """
    along = band.slope_along**2 / (band.slope**2 + band.slope_along**2 + FLAT)
    return band.mean(along, 0, 2.5, np.maximum(band.upwards, 0) ** 2)


def margin_sharpness(band: Band) -> float:
    """Return the steepest slope across the margin within 1 mm, over the grey level there, in 1/mm."""
    near = between(-1, 1)
    steepest = np.abs(band.slope[:, near]).max(axis=1)
    shows = band.tissue[:, near].all(axis=1)
    return float(np.average(steepest, weights=shows + 1e-9)) / (band.mean(band.grey, -2, 2) + DARK)


def circumscription(band: Band) -> float:
    """Measure how far the echoes within 1 mm of the outline form one clean line, and not a blur of speckle.

    The coherence (λ₁ − λ₂) / (λ₁ + λ₂) of the structure tensor over σ = 0.5 mm: 1 for a line, 0 for no edge.
    """
    sigma = 0.5 / contour.SPACING_MM, 0.5 / STEP_MM
    across, along, mixed = (
        ndimage.gaussian_filter(product, sigma, mode=("wrap", "nearest"))
        for product in (band.slope**2, band.slope_along**2, band.slope * band.slope_along)
    )
    return band.mean(np.hypot(across - along, 2 * mixed) / (across + along + FLAT), -1, 1)


def halo(band: Band) -> float:
    """Return the log of the grey level 1–3 mm outside over that at 4–5.5 mm. Above 0 is a bright rim."""
    return float(np.log((band.mean(band.grey, 1, 3) + DARK) / (band.mean(band.grey, 4, 5.5) + DARK)))
