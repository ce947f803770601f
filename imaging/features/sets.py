"""The feature sets by name, and what each feature is called in front of a radiologist."""

from typing import NamedTuple

from sonocadx.imaging.features.classic import FEATURE_NAMES, Measurement, measure
from sonocadx.imaging.features.extended import ADDED_NAMES, measure_added
from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.scan import Scan

VERSION = 1
"""Raised whenever a definition changes, so that stored values are measured again."""

FEATURE_SETS = {"classic": FEATURE_NAMES, "extended": FEATURE_NAMES + ADDED_NAMES}


class Feature(NamedTuple):
    title: str
    meaning: str
    unit: str = ""


FEATURES = {
    "depth_to_width": Feature("Depth to width", "Shape. Above 1, the lesion is taller than wide."),
    "radial_gradient": Feature(
        "Radial gradient", "Margin. Near 1, the edge is sharp and faces outwards all round."
    ),
    "depth_autocorrelation": Feature(
        "Autocorrelation", "Texture, in depth. Higher when the echoes stay alike along the beam."
    ),
    "side_difference": Feature(
        "Side difference",
        "Grey levels behind the lesion less those beside. Below 0 is shadowing, above it enhancement.",
    ),
    "size": Feature("Size", "The diameter of a circle with the lesion's area.", "mm"),
}


def measure_set(scan: Scan, outline: Mask, feature_set: str) -> Measurement:
    """Finite values for any outline that is not empty, in the order of `FEATURE_SETS[feature_set]`."""
    classic = measure(scan, outline)
    if FEATURE_SETS[feature_set] == FEATURE_NAMES:
        return classic
    return classic._replace(values=classic.values + measure_added(scan, outline))
