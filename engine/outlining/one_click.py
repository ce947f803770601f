"""This module outlines a lesion from one click, by either automatic method."""

from sonocadx.engine.study.marks import Method
from sonocadx.imaging.geometry import Mask, Point, dice
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation import horsch, learned
from sonocadx.imaging.segmentation.horsch import Segmentation

DISAGREEMENT = "the learned and classical outlines disagree"
LEAST_AGREEMENT = 0.7
"""This is a Dice overlap between the two outlines."""


def outline_by(method: Method, scan: Scan, centre: Point, compare: bool = True) -> Segmentation:
    """Return an outline and the doubts about it. A click outside the tissue raises ImageError.

    The learned outline is checked against Horsch's, unless `compare` is off. Horsch's stands alone.
    """
    if method is not Method.LEARNED:
        return horsch.outline_lesion(scan, centre)
    outline = learned.outline_lesion(scan, centre)
    return checked_against(outline, horsch.outline_lesion(scan, centre).mask) if compare else outline


def checked_against(outline: Segmentation, classical: Mask) -> Segmentation:
    agree = dice(outline.mask, classical) >= LEAST_AGREEMENT
    return outline if agree else outline._replace(doubts=(*outline.doubts, DISAGREEMENT))
