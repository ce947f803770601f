"""Calipers measure distances on a scan. They change neither its scale nor any mark."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QObject, QPointF, Qt, Signal

from sonocadx.engine.study.form import MAX_CALIPERS, Caliper
from sonocadx.gui.core import theme
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.outlines import Curve
from sonocadx.imaging.scan import Scan

if TYPE_CHECKING:
    from sonocadx.gui.viewer.scan_viewer import ScanViewer

KEY = "D"
HINT = "Drag from edge to edge, or click each edge. Drag an end to move it."
_GRAB_PIXELS = 10
_CLICK_PIXELS = 4


class Calipers(QObject):
    """The owner keeps the calipers: this reports each change, and draws those that it is then given."""

    changed = Signal(object)
    """All the calipers, with the one that was just placed or moved."""

    def __init__(self, viewer: "ScanViewer", to_mm: Callable[[Curve], tuple[Curve, Curve]]) -> None:
        super().__init__(viewer)
        self._viewer, self._to_mm = viewer, to_mm
        self.in_use = False
        """Whether the left button places calipers."""
        self._all: list[Caliper] = []
        self._view = self._frame = 0
        self._held: Caliper | None = None
        """The one whose `end` follows the mouse."""
        self._replaces: Caliper | None = None
        self._clicked_once = False
        self._lines = pg.PlotCurveItem(pen=viewer.pen(theme.TRACE, Qt.PenStyle.DotLine), connect="pairs")
        self._ends = pg.ScatterPlotItem(
            symbol="x", size=12, pen=pg.mkPen("black", width=0.5), brush=theme.TRACE
        )
        self.labels: list[pg.TextItem] = []
        for item in (self._lines, self._ends):
            item.setZValue(11)
            viewer.box.addItem(item, ignoreBounds=True)

    def show(self, calipers: Sequence[Caliper], view: int, frame: int) -> None:
        """Only those of this view and frame are drawn."""
        if (list(calipers), view, frame) != (self._all, self._view, self._frame):
            self.cancel()
        self._all, self._view, self._frame = list(calipers), view, frame
        self._draw()

    def use(self, in_use: bool) -> None:
        if in_use != self.in_use:
            self.in_use = in_use
            self.cancel()

    def cancel(self) -> None:
        """Drop a caliper that is half placed."""
        self._held, self._replaces, self._clicked_once = None, None, False
        self._draw()

    def press(self, position: QPointF) -> None:
        if self._held:  # The second click of two.
            self.move(position)
            return
        for caliper in self._on_screen():
            for grabbed, other in ((caliper.end, caliper.start), (caliper.start, caliper.end)):
                if self._distance(grabbed, position) <= _GRAB_PIXELS:
                    self._held, self._replaces = caliper._replace(start=other, end=grabbed), caliper
                    return
        point, scan = self._viewer.point_at(position), self._viewer.scan
        if scan and len(self._all) < MAX_CALIPERS and any(pane.box.holds(point) for pane in scan.panes):
            self._held = measured(scan, self._view, self._frame, point, point)
            self._draw()

    def move(self, position: QPointF) -> None:
        if self._held and (scan := self._viewer.scan):
            self._held = measured(
                scan, self._view, self._frame, self._held.start, self._viewer.point_at(position)
            )
            self._draw()

    def release(self, position: QPointF) -> None:
        """After a mere click, the other end follows the mouse. A second on the same spot cancels it."""
        self.move(position)
        if self._held is None:
            return
        if self._distance(self._held.start, self._viewer.position_of(self._held.end)) > _CLICK_PIXELS:
            calipers = (*(caliper for caliper in self._all if caliper != self._replaces), self._held)
            self.cancel()
            self.changed.emit(calipers)
        elif self._clicked_once:
            self.cancel()
        else:
            self._clicked_once = True

    def _distance(self, point: Point, position: QPointF) -> float:
        return (self._viewer.position_of(point) - position).manhattanLength()

    def _on_screen(self) -> list[Caliper]:
        return [
            caliper for caliper in self._all if (caliper.view, caliper.frame) == (self._view, self._frame)
        ]

    def _draw(self) -> None:
        drawn = [caliper for caliper in self._on_screen() if caliper != self._replaces]
        if self._held:
            drawn.append(self._held)
        if not (drawn or self.labels):
            return
        x, y = self._to_mm(np.array([(c.start, c.end) for c in drawn]).reshape(-1, 2))
        self._lines.setData(x, y)
        self._ends.setData(x, y)
        while self.labels:
            self._viewer.box.removeItem(self.labels.pop())
        for caliper, end_x, end_y in zip(drawn, x[1::2], y[1::2], strict=True):
            label = pg.TextItem(
                length(caliper), theme.TRACE, fill=theme.faded("black", 190), anchor=(-0.15, -0.2)
            )
            label.setPos(end_x, end_y)
            label.setZValue(11)
            self._viewer.box.addItem(label, ignoreBounds=True)
            self.labels.append(label)


def measured(scan: Scan, view: int, frame: int, start: Point, end: Point) -> Caliper:
    """The end stays within the pane of the start, since another pane may have another scale."""
    box, spacing = next((pane for pane in scan.panes if pane.box.holds(start)), scan.panes[0])
    end = Point(
        min(max(end.row, box.top - 0.5), box.bottom - 0.501),
        min(max(end.column, box.left - 0.5), box.right - 0.501),
    )
    mm = math.hypot((end.row - start.row) * spacing.depth_mm, (end.column - start.column) * spacing.width_mm)
    return Caliper(view, frame, start, end, round(mm, 3) if scan.calibrated else None)


def length(caliper: Caliper) -> str:
    if caliper.mm is None:
        return f"{math.dist(caliper.start, caliper.end):.0f} pixels"
    return f"{caliper.mm:.1f} mm"
