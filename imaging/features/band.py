"""The margin as the pixels show it, in a band around the outline. A smooth outline hides none of this."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sonocadx.imaging.features import contour
from sonocadx.imaging.features.patch import DARK, Patch
from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.segmentation.sampling import Floats

STEP_MM = 0.1
OFFSETS_MM = STEP_MM * np.arange(-25, 56)
"""From the outline along its normals; positive is outside."""
GRADIENT_MM = 0.15


class Band(NamedTuple):
    """The band laid out straight: a row for each point of the outline, a column for each offset."""

    grey: Floats
    slope: Floats
    """Outwards, in grey levels a millimetre."""
    slope_along: Floats
    """Along the outline."""
    tissue: Mask
    upwards: Floats
    """For each row, the cosine between its normal and the way to the skin."""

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
        """Over the tissue between two offsets, with a weight for each row. With none, over its edge."""
        part = between(first_mm, last_mm)
        return float(np.average(values[:, part], weights=(self.tissue[:, part].T * weights).T + 1e-9))

    def mean_of_peaks(self, values: Floats, first_mm: float, last_mm: float) -> float:
        """The greatest value between two offsets, averaged over the rows that lie in the tissue there."""
        part = between(first_mm, last_mm)
        return float(np.average(values[:, part].max(axis=1), weights=self.tissue[:, part].all(axis=1) + 1e-9))

    @property
    def level(self) -> float:
        return self.mean(self.grey, -2, 2) + DARK


def between(first_mm: float, last_mm: float) -> Mask:
    return np.abs(OFFSETS_MM - (first_mm + last_mm) / 2) < (last_mm - first_mm + STEP_MM) / 2


def spiculation(band: Band) -> float:
    """How far the tissue's lines run into the margin, instead of around it, within 2.5 mm in front.

    The mean of sin² of the angle between the gradient and the outline's normal: 0 for layers that wrap
    the lesion or for no texture, ½ for texture with no direction, 1 for spokes.
    The front alone is used, since shadows behind the lesion and beside it look like spokes.
    """
    along = band.slope_along**2 / (band.slope**2 + band.slope_along**2 + 0.01)
    return band.mean(along, 0, 2.5, np.maximum(band.upwards, 0) ** 2)


def margin_sharpness(band: Band) -> float:
    """The steepest slope across the margin within 1 mm of the outline, over the grey level there. In 1/mm."""
    return band.mean_of_peaks(np.abs(band.slope), -1, 1) / band.level


def capsule(band: Band) -> float:
    """How far a thin bright line along the margin stands above its neighbourhood, over the grey level."""
    along = ndimage.gaussian_filter1d(band.grey, 1.0 / contour.SPACING_MM, axis=0, mode="wrap")
    thin, wide = (ndimage.gaussian_filter1d(along, mm / STEP_MM, mode="nearest") for mm in (0.12, 0.5))
    return band.mean_of_peaks(thin - wide, -0.5, 1) / band.level


def margin_fading(band: Band) -> float:
    """How much the lesion's rim is brighter than its deeper part, as the log of their ratio."""
    return _log_ratio(band, (-1, -0.4), (-2.5, -1.5))


def halo(band: Band) -> float:
    """The log of the grey level 1–3 mm outside over that 4–5.5 mm outside. Above 0 is an echogenic rim."""
    return _log_ratio(band, (1, 3), (4, 5.5))


def _log_ratio(band: Band, first: tuple[float, float], second: tuple[float, float]) -> float:
    return float(np.log((band.mean(band.grey, *first) + DARK) / (band.mean(band.grey, *second) + DARK)))
