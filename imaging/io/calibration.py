"""This module finds where a DICOM image shows tissue, and at what scale (DICOM PS3.3 C.8.5.5)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pydicom import Dataset, uid

from sonocadx.imaging.geometry import Box, Point, Spacing
from sonocadx.imaging.scan import ASSUMED_SPACING, ImageError, Pane

FORMAT_2D = 1
TISSUE, COLOUR_FLOW, GREY_BAR, COLOUR_BAR = 1, 2, 13, 14
CENTIMETRES = 3

# No scanner's pixel is finer or coarser. The upper limit also excludes the 1 mm that converters fill in.
FINEST_MM, COARSEST_MM = 0.005, 1.0
# Scanners do end regions past the image, but not this far past on both axes.
MOST_OVERSHOOT = 0.1
SCREEN_DPI = (72, 96)
CAPTURE_DPI = (*SCREEN_DPI, 100, 120, 144, 150, 192, 200, 300, 600)
SHORTEST_RULER = 20
RESIZED = "its regions describe a larger image, so their scale is withheld"


class Layout(NamedTuple):
    shown: tuple[Box, ...]
    """These rectangles hold the picture, as opposed to its banners and traces."""
    panes: tuple[Pane, ...]
    calibrated: bool
    warning: str = ""
    flow: tuple[Box, ...] = ()
    """The file says that colour flow was looked for here."""


class _Region(NamedTuple):
    box: Box
    spacing: Spacing | None
    flow: bool


def find_layout(dataset: Dataset) -> Layout:
    """Take the scale from the 2D regions, else from Pixel Spacing, else assume it."""
    whole = Box(0, 0, dataset.Rows, dataset.Columns)
    regions = _regions(dataset)
    if _resized(regions, whole):
        return Layout((whole,), (Pane(whole, _assumed_spacing(dataset)),), False, RESIZED)

    regions = _clipped(regions, whole) or [_Region(whole, None, False)]
    shown = tuple(region.box for region in regions)
    flow = tuple(region.box for region in regions if region.flow)
    tissue = [region for region in regions if not _is_overlay(region, regions)]
    if panes := tuple(Pane(region.box, region.spacing) for region in tissue if region.spacing):
        return Layout(shown, panes, True, flow=flow)
    stated = _stated_spacing(dataset)
    panes = tuple(Pane(region.box, stated or _assumed_spacing(dataset)) for region in tissue)
    return Layout(shown, panes, stated is not None, flow=flow)


def spacing_from_ruler(start: Point, end: Point, length_mm: float, shape: Spacing) -> Spacing:
    """Give the spacing that makes a line this long, with pixels of the same proportions as `shape`."""
    if math.dist(start, end) < SHORTEST_RULER:
        raise ImageError(f"the line is under {SHORTEST_RULER} pixels, too short to be exact")
    factor = length_mm / math.hypot(
        (end.row - start.row) * shape.depth_mm, (end.column - start.column) * shape.width_mm
    )
    if not (spacing := _plausible(factor * shape.depth_mm, factor * shape.width_mm)):
        raise ImageError(f"no scanner has pixels of {factor * shape.depth_mm:.2g} mm; give the length in mm")
    return spacing


def _regions(dataset: Dataset) -> list[_Region]:
    return [
        _Region(box, _region_spacing(item), item.get("RegionDataType") == COLOUR_FLOW)
        for item in dataset.get("SequenceOfUltrasoundRegions") or []
        if item.get("RegionSpatialFormat") == FORMAT_2D
        and item.get("RegionDataType") not in (GREY_BAR, COLOUR_BAR)
        and (box := _region_box(item))
    ]


def _region_box(item: Dataset) -> Box | None:
    corners = [item.get(f"RegionLocation{name}") for name in ("MinY0", "MinX0", "MaxY1", "MaxX1")]
    if None in corners:
        return None
    top, left, last_row, last_column = corners
    return Box(top, left, last_row + 1, last_column + 1) if last_row > top and last_column > left else None


def _region_spacing(item: Dataset) -> Spacing | None:
    """A delta's sign gives only the direction of its axis."""
    if not item.get("PhysicalUnitsXDirection") == item.get("PhysicalUnitsYDirection") == CENTIMETRES:
        return None
    return _plausible(10 * abs(item.get("PhysicalDeltaY") or 0), 10 * abs(item.get("PhysicalDeltaX") or 0))


def _resized(regions: Sequence[_Region], whole: Box) -> bool:
    """Say whether the regions describe a larger image, so that neither their scale nor place holds.

    Resizing changes both axes. Regions that run past one alone were cropped, or written so.
    """
    if not regions:
        return False
    overshoots = (
        max(region.box.bottom for region in regions) / whole.bottom - 1,
        max(region.box.right for region in regions) / whole.right - 1,
    )
    return min(overshoots) > MOST_OVERSHOOT


def _clipped(regions: Sequence[_Region], whole: Box) -> list[_Region]:
    return [
        _Region(Box(top, left, min(bottom, whole.bottom), min(right, whole.right)), spacing, flow)
        for (top, left, bottom, right), spacing, flow in regions
        if whole.holds(Point(top, left))
    ]


def _is_overlay(region: _Region, regions: Sequence[_Region]) -> bool:
    """A colour-flow box drawn over tissue is part of that pane, and not one of its own."""
    top, left, bottom, right = region.box
    centre = Point((top + bottom) / 2, (left + right) / 2)
    return region.flow and any(not other.flow and other.box.holds(centre) for other in regions)


def _stated_spacing(dataset: Dataset) -> Spacing | None:
    """Screen captures state the size of a monitor's pixel, which says nothing of the tissue."""
    spacing = _plausible(*_pair(dataset, "PixelSpacing"))
    if not spacing or dataset.get("PixelSpacingCalibrationType"):
        return spacing
    captured = str(dataset.get("SOPClassUID")).startswith(uid.SecondaryCaptureImageStorage)
    resolutions = CAPTURE_DPI if captured else SCREEN_DPI
    of_a_screen = any(math.isclose(25.4 / dpi, spacing.width_mm, rel_tol=0.002) for dpi in resolutions)
    return None if of_a_screen or spacing == _pair(dataset, "NominalScannedPixelSpacing") else spacing


def _assumed_spacing(dataset: Dataset) -> Spacing:
    """Give the assumed width, and the depth that keeps the pixel's stated shape."""
    vertical, horizontal = _pair(dataset, "PixelAspectRatio")
    width_mm = ASSUMED_SPACING.width_mm
    return (horizontal > 0 and _plausible(width_mm * vertical / horizontal, width_mm)) or ASSUMED_SPACING


def _pair(dataset: Dataset, keyword: str) -> tuple[float, float]:
    """Give a vertical and a horizontal value, or zeros if the attribute is absent or malformed."""
    try:
        vertical, horizontal = map(float, dataset[keyword].value)
    except (KeyError, TypeError, ValueError):
        return 0.0, 0.0
    return vertical, horizontal


def _plausible(depth_mm: float, width_mm: float) -> Spacing | None:
    spacing = Spacing(depth_mm, width_mm)
    return spacing if all(FINEST_MM <= size < COARSEST_MM for size in spacing) else None
