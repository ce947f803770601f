"""In this viewer the left button marks a centre, draws a loop, measures, or follows the depth ruler."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from sonocadx.engine.outlining.display import Display
from sonocadx.engine.outlining.editor import Stroke
from sonocadx.engine.study.form import Caliper
from sonocadx.gui.core import theme
from sonocadx.gui.viewer.viewer import Viewer
from sonocadx.imaging.geometry import Point

_GRAB_PIXELS = 12
_CLICK_PIXELS = 5


class MarkingViewer(Viewer):
    centre_chosen = Signal(object, object)
    """The view and the point."""
    loop_drawn = Signal(object, object, object)
    """The view, the curve and the stroke."""
    ruler_drawn = Signal(object, object, object)
    """The view and the two ends."""

    def __init__(self) -> None:
        super().__init__()
        self.stroke: Stroke | None = None
        """What a drag draws. With None, it moves the centre or pans."""
        self.ruling = False
        """If so, a drag draws a straight line."""
        self._pressed_at: QPointF | None = None
        self._moving_centre = False
        self._loop: list[Point] = []
        self._trace = pg.PlotCurveItem(pen=self.pen(theme.TRACE))
        self.box.addItem(self._trace)
        self._measured: Sequence[Caliper] = ()
        self._picture: object = None
        self.calipers.changed.connect(self._show_calipers)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.display and not self.calipers.in_use:
            self.setFocus()
            self._pressed_at, centre = event.position(), self.display.centre
            if self.stroke or self.ruling:
                self._loop = [self.point_at(event.position())]
                return
            if centre and (self.position_of(centre) - event.position()).manhattanLength() <= _GRAB_PIXELS:
                self._moving_centre = True
                return
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # Qt reports the second of two quick presses only this way.
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._loop:
            self._loop[1 if self.ruling else len(self._loop) :] = [self.point_at(event.position())]
            self.draw_curves(self._trace, [np.array([*self._loop, self._loop[0]])])
        elif self._moving_centre:
            self.place_marker(self.point_at(event.position()))
        else:
            if self._pressed_at and (event.position() - self._pressed_at).manhattanLength() > _CLICK_PIXELS:
                self._pressed_at = None
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        if not (left and (self._loop or self._moving_centre)):
            super().mouseReleaseEvent(event)
        if not left:
            return
        if self.display and self._loop and self.ruling:
            self.ruler_drawn.emit(self.display.view, self._loop[0], self.point_at(event.position()))
        elif self.display and self._loop:
            self.loop_drawn.emit(self.display.view, np.array(self._loop), self.stroke or Stroke.REPLACE)
        elif self.display and self._pressed_at is not None:
            self.place_marker(centre := self.point_at(event.position()))
            self.centre_chosen.emit(self.display.view, centre)
        self._pressed_at, self._moving_centre, self._loop = None, False, []
        self._trace.clear()

    def show_view(self, display: Display | None) -> None:
        super().show_view(display)
        self._show_calipers(self._measured)

    def clear_calipers(self) -> None:
        self._show_calipers(())

    def _show_calipers(self, calipers: Sequence[Caliper]) -> None:
        """They last while their picture is on screen, with the same scale."""
        view = self.display.view if self.display else None
        picture = view and (view.id, view.frame, view.spacing)
        self._measured, self._picture = calipers if picture == self._picture else (), picture
        self.calipers.show(self._measured, 0, 0)
