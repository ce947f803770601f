"""This shows a scan on millimetre rulers, with a marker, calipers, zoom, pan and window/level."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPen

from sonocadx.gui.core import theme
from sonocadx.gui.viewer.calipers import Calipers
from sonocadx.gui.widgets.axes_view import AxesView
from sonocadx.imaging.geometry import Point, Spacing
from sonocadx.imaging.outlines import Curve
from sonocadx.imaging.scan import ASSUMED_SPACING, Scan

_FULL_RANGE = 127.5, 255.0


class _Ruler(pg.AxisItem):  # type: ignore[misc]
    """The ruler ends where the scan does: there is no depth above the skin."""

    length_mm = 0.0

    def tickValues(self, *span: float) -> list[tuple[float, list[float]]]:  # noqa: N802
        return [
            (step, [mm for mm in ticks if 0 <= mm <= self.length_mm])
            for step, ticks in super().tickValues(*span)
        ]

    def measure(self, length_mm: float) -> None:
        """With no length it is invisible, but keeps its room."""
        if length_mm != self.length_mm:
            self.length_mm, self.picture = length_mm, None
            self.update()
        self.setOpacity(length_mm > 0)


class ScanViewer(AxesView):
    levels_changed = Signal(float, float)

    def __init__(self) -> None:
        super().__init__(lambda side: _Ruler(side, theme.RULER, theme.RULER), "black")
        self._rulers = [self.axis("left"), self.axis("bottom")]
        self.level, self.window_width = _FULL_RANGE
        self.scan: Scan | None = None
        self._spacing = ASSUMED_SPACING
        self._levelling: QPointF | None = None
        self.image = pg.ImageItem()
        self.marker = pg.ScatterPlotItem(
            symbol="+", size=15, pen=pg.mkPen("black", width=0.5), brush=theme.OUTLINE
        )
        self.marker.setZValue(10)
        for item in (self.image, self.marker):
            self.box.addItem(item)
        self.calipers = Calipers(self, self._to_mm)
        self._unit = pg.TextItem(color=theme.ON_SCAN, fill=theme.faded("black", 170), anchor=(0, 0))
        self._unit.setParentItem(self.box)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.sheet.setContentsMargins(1, 4, 1, 1)  # Room for the upper half of the 0.
        self.box.invertY()
        self.box.setAspectLocked()
        for ruler in self._rulers:
            ruler.setStyle(tickLength=5, maxTickLevel=1, maxTextLevel=0)
            ruler.setTickDensity(1.6)
            ruler.measure(0)

    def sizeHint(self) -> QSize:
        return QSize(200, 200)

    def pen(self, colour: str, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
        """Return a pen for an outline. Its width is in the screen's own pixels, however small they are."""
        return QPen(pg.mkPen(colour, width=1.5 * self.devicePixelRatioF(), style=style))

    def blank(self) -> None:
        self.scan = None
        self.image.clear()
        self._unit.setText("")
        for ruler in self._rulers:
            ruler.measure(0)

    def show_scan(self, scan: Scan, spacing: Spacing) -> None:
        """Zoom and window stay as they are until `reset`."""
        self.scan, self._spacing = scan, spacing
        for ruler, pixels, size_mm in zip(self._rulers, scan.shape, spacing, strict=True):
            ruler.measure(pixels * size_mm if scan.calibrated else 0)
        self.image.setImage(scan.pixels, autoLevels=False, levels=self._levels())
        self.image.setRect(QRectF(0, 0, scan.shape[1] * spacing.width_mm, scan.shape[0] * spacing.depth_mm))
        unit = "mm" if len({pane.spacing for pane in scan.panes}) == 1 else "mm, true of the marked pane only"
        self._unit.setText(unit if scan.calibrated else "no scale")

    def reset(self) -> None:
        self.calipers.cancel()
        self._set_levels(*_FULL_RANGE)
        if self.image.image is not None:
            self.box.setRange(self.image.mapRectToParent(self.image.boundingRect()), padding=0.01)

    def zoom(self, factor: float) -> None:
        self.box.scaleBy(1 / factor * np.ones(2))

    def draw_curves(self, item: pg.PlotCurveItem, curves: list[Curve]) -> None:
        gap = np.full((1, 2), np.nan)
        points = np.vstack([np.empty((0, 2)), *(part for curve in curves for part in (gap, curve))])[1:]
        item.setData(*self._to_mm(points), connect="finite")

    def place_marker(self, point: Point | None) -> None:
        self.marker.setData(*self._to_mm(np.array([point] if point else []).reshape(-1, 2)))

    def point_at(self, position: QPointF) -> Point:
        """Return the pixel under a position in the widget."""
        mm = self.box.mapSceneToView(self.mapToScene(position.toPoint()))
        return Point(mm.y() / self._spacing.depth_mm - 0.5, mm.x() / self._spacing.width_mm - 0.5)

    def position_of(self, point: Point) -> QPointF:
        (x,), (y,) = self._to_mm(np.array([point]))
        return QPointF(self.mapFromScene(self.box.mapViewToScene(QPointF(x, y))))

    def _to_mm(self, points: Curve) -> tuple[Curve, Curve]:
        return (points[:, 1] + 0.5) * self._spacing.width_mm, (points[:, 0] + 0.5) * self._spacing.depth_mm

    def _levels(self) -> tuple[float, float]:
        return self.level - self.window_width / 2, self.level + self.window_width / 2

    def _set_levels(self, level: float, width: float) -> None:
        self.level, self.window_width = min(max(level, 0), 255), min(max(width, 8), 510)
        self.image.setLevels(self._levels())
        self.levels_changed.emit(self.level, self.window_width)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self._levelling = event.position()
        elif self._measures(event):
            self.calipers.press(event.position())
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._levelling is None:
            self.calipers.move(event.position())
            super().mouseMoveEvent(event)
        else:
            moved, self._levelling = event.position() - self._levelling, event.position()
            self._set_levels(self.level + moved.y() / 2, self.window_width + moved.x())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self._levelling = None
        elif self._measures(event):
            self.calipers.release(event.position())
        else:
            super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._measures(event):
            self.calipers.press(event.position())
        else:
            super().mouseDoubleClickEvent(event)

    def _measures(self, event: QMouseEvent) -> bool:
        return self.calipers.in_use and event.button() == Qt.MouseButton.LeftButton
