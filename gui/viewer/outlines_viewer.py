"""This shows a scan with any number of clicks and their outlines. It reports a click, and marks nothing."""

from collections.abc import Iterable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from sonocadx.gui.viewer.scan_viewer import ScanViewer
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.outlines import Curve

_CLICK_PIXELS = 5


class OutlinesViewer(ScanViewer):
    clicked = Signal(object)
    """The point."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.outlines: list[pg.PlotCurveItem] = []
        self._pressed_at: QPointF | None = None

    def show_outlines(self, drawn: Iterable[tuple[Point, list[Curve], str]]) -> None:
        """Each is a click, its outline and a colour."""
        for item in self.outlines:
            self.box.removeItem(item)
        self.outlines, spots = [], []
        for point, curves, colour in drawn:
            (x,), (y,) = self._to_mm(np.array([point]))
            spots.append({"pos": (x, y), "brush": colour})
            for curve in curves:
                self.outlines.append(pg.PlotCurveItem(*self._to_mm(curve), pen=self.pen(colour)))
                self.box.addItem(self.outlines[-1])
        self.marker.setData(spots)

    def blank(self) -> None:
        super().blank()
        self.show_outlines([])

    def close_in(self) -> None:
        """Zoom in on the outlines, with the tissue around them."""
        if self.outlines:
            self.box.autoRange(padding=0.3, items=self.outlines)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        clicks = event.button() == Qt.MouseButton.LeftButton and not self.calipers.in_use
        self._pressed_at = event.position() if clicks else None
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # Qt reports the second of two quick presses only this way.
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        pressed, self._pressed_at = self._pressed_at, None
        if pressed is not None and (event.position() - pressed).manhattanLength() <= _CLICK_PIXELS:
            self.clicked.emit(self.point_at(event.position()))
