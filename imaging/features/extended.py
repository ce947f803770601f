"""This module measures what the extended set adds to the four classic features."""

import math
from typing import NamedTuple

from sonocadx.imaging.features import band, contour, interior
from sonocadx.imaging.features.patch import lesion_patch
from sonocadx.imaging.features.size import lesion_size
from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.scan import Scan


class Added(NamedTuple):
    size: float
    orientation: float
    angularity: float
    lobulation: float
    spiculation: float
    margin_sharpness: float
    circumscription: float
    halo: float
    echo_level: float
    heterogeneity: float
    echo_direction: float


def measure_added(scan: Scan, outline: Mask) -> Added:
    """Measure the added features. Of several pieces, the one with the longest border has the margin."""
    patch = lesion_patch(scan, outline)
    curve, moments = contour.trace(patch.cover, patch.step_mm), interior.second_moments(patch)
    turns, margin, core = (
        contour.turning(curve, moments),
        band.Band.around(patch, curve),
        interior.core(patch),
    )
    return Added(
        size=2 * math.sqrt(lesion_size(scan, outline).area_mm2 / math.pi),
        orientation=interior.orientation(moments),
        angularity=contour.angularity(turns),
        lobulation=contour.lobulation(turns),
        spiculation=band.spiculation(margin),
        margin_sharpness=band.margin_sharpness(margin),
        circumscription=band.circumscription(margin),
        halo=band.halo(margin),
        echo_level=interior.echo_level(patch, core),
        heterogeneity=interior.heterogeneity(patch, core),
        echo_direction=interior.echo_direction(patch),
    )
