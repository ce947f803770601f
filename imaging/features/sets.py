"""This module names the feature sets, and says what each feature is called in front of a radiologist."""

from typing import NamedTuple

from sonocadx.imaging.features.classic import FEATURE_NAMES, Measurement, measure
from sonocadx.imaging.features.extended import Added, measure_added
from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.opinion import embedding
from sonocadx.imaging.scan import Scan

VERSION = 1
"""Raise this whenever a definition changes, so that stored values are measured again."""

FEATURE_SETS = {"classic": FEATURE_NAMES, "extended": FEATURE_NAMES + Added._fields, "deep": embedding.NAMES}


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
    "orientation": Feature("Orientation", "−1 lies along the skin, 0 is round, 1 stands up towards it."),
    "angularity": Feature("Angularity", "0 for an oval, near 1 for straight sides that meet in corners."),
    "lobulation": Feature(
        "Lobulation", "How far the outline turns inwards in all. 0 with no notch.", "turns"
    ),
    "spiculation": Feature(
        "Spiculation", "Of the tissue in front: 0 if its lines wrap the lesion, 1 if they run into it."
    ),
    "margin_sharpness": Feature(
        "Margin sharpness", "The steepest slope of grey across the margin. Low is indistinct.", "/mm"
    ),
    "circumscription": Feature("Circumscription", "Near 1, the margin is one clean line all round."),
    "halo": Feature("Halo", "Above 0, a thick rim around the lesion is brighter than the tissue beyond."),
    "echo_level": Feature("Echo level", "Against the tissue around. Below 0 is hypoechoic, 0 isoechoic."),
    "heterogeneity": Feature("Heterogeneity", "How much the echoes inside vary, speckle aside."),
    "echo_direction": Feature(
        "Echo direction", "0 if the echoes inside lie in layers along the skin, 1 if along the beam."
    ),
}


def measure_set(scan: Scan, outline: Mask, feature_set: str) -> Measurement:
    """Return finite values for any outline that is not empty, in the order of `FEATURE_SETS[feature_set]`."""
    if feature_set == "deep":
        return Measurement(embedding.embed(scan, outline), ())
    classic = measure(scan, outline)
    if FEATURE_SETS[feature_set] == FEATURE_NAMES:
        return classic
    return classic._replace(values=classic.values + measure_added(scan, outline))
