"""Says why a picture cannot be judged."""

from sonocadx.imaging.io.overlays import has_flow
from sonocadx.imaging.networks import run_network
from sonocadx.imaging.opinion.crop import WIDE, Lesion
from sonocadx.imaging.scan import Scan

COLOUR = "it shows colour, as Doppler and elastography do, and the model knows only grey B-mode pictures"
TOO_DEEP = "by its scale it reaches deeper than a breast scan does"
TOO_SMALL = "the outline holds too few pixels"
NOT_BREAST = "it does not look like a B-mode scan of a breast"

DEEPEST_MM = 100
"""The deepest picture of BrEaST reaches 77 mm."""
LEAST_PIXELS = 8
"""Along the lesion's longer side."""
LEAST_LOG_ODDS = -1.0
"""The gate must be fairly sure, since a breast from an unfamiliar scanner is the likelier case."""


def refusal_of(scan: Scan, lesion: Lesion) -> str:
    """Returns the reason, to follow "I can't judge this: ", or nothing."""
    pane = lesion.pane
    if has_flow(Scan(scan.pixels, (pane,), scan.calibrated)):
        return COLOUR
    if run_network("opinion-gate", lesion.patch(WIDE))[0].item() < LEAST_LOG_ODDS:
        return NOT_BREAST
    if scan.calibrated and (pane.box.bottom - pane.box.top) * pane.spacing.depth_mm > DEEPEST_MM:
        return TOO_DEEP
    return TOO_SMALL if lesion.extent.max() < LEAST_PIXELS else ""
