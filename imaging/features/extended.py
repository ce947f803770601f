"""What the extended set adds to the four classic features."""

import math

from sonocadx.imaging.features.size import lesion_size
from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.scan import Scan

ADDED_NAMES = ("size",)


def measure_added(scan: Scan, outline: Mask) -> tuple[float, ...]:
    return (2 * math.sqrt(lesion_size(scan, outline).area_mm2 / math.pi),)
