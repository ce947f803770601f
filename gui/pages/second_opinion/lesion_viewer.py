"""In this viewer a click outlines the lesion, a drag corrects the outline, and a tint shows the evidence."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from sonocadx.engine.frozen_model.views import OpenView
from sonocadx.engine.outlining.editor import Stroke
from sonocadx.gui.core import theme
from sonocadx.gui.viewer.outlines_viewer import OutlinesViewer
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.scan import Pixels


class LesionViewer(OutlinesViewer):
    loop_drawn = Signal(object, object)
    """It carries the curve and the stroke."""

    def __init__(self) -> None:
        super().__init__("The image")
        self.stroke: Stroke | None = None
        """A drag draws this. With None, it pans."""
        self._loop: list[Point] = []
        self._pixels: Pixels | None = None
        self.tint, self._trace = pg.ImageItem(), pg.PlotCurveItem(pen=self.pen(theme.TRACE))
        self.box.addItem(self.tint)
        self.box.addItem(self._trace)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.setAcceptDrops(False)  # It would keep a dropped file from the page.

    def show_view(self, view: OpenView, tint: Pixels | None) -> None:
        """Keep the zoom and the window while the picture and its size stay the same."""
        scan, outlined = view.picture.scan, view.outlined
        before = self._extent()
        self.show_scan(scan, scan.spacing_at(outlined.outline.centre if outlined else None))
        self.show_outlines([(outlined.outline.centre, outlined.curves, theme.OUTLINE)] if outlined else [])
        self.tint.setVisible(tint is not None)
        if tint is not None:
            self.tint.setImage(tint, autoLevels=False, levels=(0, 255))
            self.tint.setRect(self._extent())
        if scan.pixels is not self._pixels or self._extent() != before:
            self._pixels = scan.pixels
            self.reset()

    def _extent(self) -> object:
        return self.image.mapRectToParent(self.image.boundingRect())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.stroke and event.button() == Qt.MouseButton.LeftButton:
            self._loop = [self.point_at(event.position())]
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._loop:
            self._loop.append(self.point_at(event.position()))
            self._trace.setData(*self._to_mm(np.array([*self._loop, self._loop[0]])))
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._loop and event.button() == Qt.MouseButton.LeftButton:
            loop, self._loop = np.array(self._loop), []
            self._trace.clear()
            self.loop_drawn.emit(loop, self.stroke or Stroke.REPLACE)
        else:
            super().mouseReleaseEvent(event)
