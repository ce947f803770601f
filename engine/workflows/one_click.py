"""A lesion's outline from one click, by either automatic method."""

from sonocadx.engine.study.marks import Method
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation import horsch
from sonocadx.imaging.segmentation.horsch import Segmentation


def outline_by(method: Method, scan: Scan, centre: Point, compare: bool = True) -> Segmentation:
    """Raises ImageError for a click outside the tissue."""
    return horsch.outline_lesion(scan, centre)
