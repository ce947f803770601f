"""A scan is one ultrasound picture, with where its tissue lies and at what scale."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonocadx.imaging.geometry import Box, Point, Spacing

Pixels = NDArray[np.uint8]

ASSUMED_SPACING = Spacing(0.1, 0.1)
TRUNCATED = "the file is truncated"
WRONG_SIZE = "the DICOM header contradicts the size of the pixels"


class ImageError(ValueError):
    """An image, or a place in it, cannot be used. The message gives the cause; callers name the file."""


class Pane(NamedTuple):
    """A pane is a rectangle of tissue. A split screen has several, each with its own scale."""

    box: Box
    spacing: Spacing


@dataclass(frozen=True, eq=False)
class Scan:
    pixels: Pixels
    """These are rows × columns, with a last axis of red, green and blue if the picture has colour."""
    panes: tuple[Pane, ...]
    calibrated: bool
    """If not, the panes hold the assumed spacing."""

    @classmethod
    def whole(cls, pixels: Pixels, spacing: Spacing | None = None) -> "Scan":
        """Make a scan that is tissue from edge to edge."""
        box = Box(0, 0, pixels.shape[0], pixels.shape[1])
        return cls(pixels, (Pane(box, spacing or ASSUMED_SPACING),), spacing is not None)

    def scaled(self, spacing: Spacing | None) -> "Scan":
        """Give the scan this spacing, unless it has a scale of its own."""
        return self if self.calibrated else self.rescaled(spacing)

    def rescaled(self, spacing: Spacing | None) -> "Scan":
        if spacing is None:
            return self
        return Scan(self.pixels, tuple(Pane(pane.box, spacing) for pane in self.panes), True)

    @property
    def shape(self) -> tuple[int, int]:
        return self.pixels.shape[0], self.pixels.shape[1]

    @cached_property
    def grey(self) -> NDArray[np.float32]:
        """Give the luminance (ITU-R BT.601), 0–255."""
        values = self.pixels.astype(np.float32)
        return values if values.ndim == 2 else values @ np.array([0.299, 0.587, 0.114], np.float32)

    def spacing_at(self, point: Point | None) -> Spacing:
        """Give the spacing of the pane that holds the point or, if none does, of the first."""
        return ((point and self._innermost_pane(point)) or self.panes[0]).spacing

    def pane_at(self, point: Point) -> Pane:
        if pane := self._innermost_pane(point):
            return pane
        raise ImageError(f"the point x = {point.column:.0f}, y = {point.row:.0f} lies outside the tissue")

    def _innermost_pane(self, point: Point) -> Pane | None:
        """A zoomed inset lies over the overview, and has a scale of its own."""
        holding = [pane for pane in self.panes if pane.box.holds(point)]
        return min(holding, key=lambda pane: pane.box.area, default=None)
