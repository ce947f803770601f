"""This plot draws one panel of a chart."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent, QWheelEvent

from sonocadx.engine.render.chart import Kind, Panel
from sonocadx.gui.core import theme
from sonocadx.gui.plots import layers
from sonocadx.gui.widgets.axes_view import AxesView

_REACH_PIXELS = 14
_LEFT, _RIGHT, _BOTTOM = 58, 52, 42
"""The room for an axis, in pixels."""


class PanelPlot(AxesView):
    picked = Signal(int)
    """The key of the point nearest to a click."""

    panel: Panel | None = None

    def __init__(self) -> None:
        super().__init__(_new_axis, theme.BASE)
        self.box.setMouseEnabled(False, False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)  # The chart has the menu.
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._layers: list[list[Any]] = []
        self._looks: object = None
        self._frame: object = None
        self._gap = False
        self.scene().sigMouseClicked.connect(self._clicked)

    def sizeHint(self) -> QSize:
        """Ask for the least, so that a page fits the screen first and its plots then share what is left."""
        return QSize(200, self.minimumHeight())

    def make_room(self, least_height: int, panel: Panel) -> None:
        """Grow, if the title of the upright axis would be cut short."""
        title = self.fontMetrics().horizontalAdvance(panel.y_label)
        self.setMinimumHeight(max(least_height, title + _BOTTOM))

    def draw(self, panel: Panel, gap: bool) -> None:
        """With `gap`, leave room for the right axis of the panel above."""
        self.panel, self._gap = panel, gap
        self._draw_axes(panel)
        if (
            looks := [(drawn.kind, layers.colour(drawn), drawn.tone) for drawn in panel.series]
        ) != self._looks:
            for item in (item for layer in self._layers for item in layer):
                self.box.removeItem(item)
            self._looks, self._layers = looks, list(map(layers.make, panel.series))
            for item in (item for layer in self._layers for item in layer):
                self.box.addItem(item, ignoreBounds=True)
        across, up = _limits(panel)
        self.box.setRange(xRange=across, yRange=up, padding=0)
        for layer, series in zip(self._layers, panel.series, strict=True):
            layers.fill(layer, series, across, up, sideways=bool(panel.y_names))

    def _draw_axes(self, panel: Panel) -> None:
        top, right = panel.top_axis or ("", 1), panel.right_axis or ("", 1)
        for side, (title, scale) in (("top", top), ("right", right)):
            if title:
                self.axis(side).setScale(scale)
        titles = {"left": panel.y_label, "bottom": panel.x_label, "top": top[0], "right": right[0]}
        whole = panel.counts and max((max(series.y, default=0) for series in panel.series), default=0) < 12
        frame = titles, list(panel.x_names), list(panel.y_names), whole, panel.square, self._gap, theme.BASE
        if frame == self._frame:
            return
        self._frame = frame
        self.setBackground(theme.BASE)
        self.setAccessibleName(panel.title or panel.y_label)
        for side, title in titles.items():
            if title or side in ("left", "bottom"):
                axis = self.axis(side)
                axis.setPen(theme.MUTED)
                axis.setTextPen(theme.MUTED)
                axis.setLabel(html.escape(title))
                axis.showLabel(bool(title))
                axis.show()
            elif side in self.axes:
                self.axes[side].hide()
        if "right" in self.axes:
            self.axes["right"].setWidth(_RIGHT if panel.right_axis else 0)
        self.axis("bottom").setTicks([list(enumerate(panel.x_names))] if panel.x_names else None)
        ticks: Any = [(at, str(at)) for at in range(0, 12, 2)] if whole else None
        if panel.strip:
            ticks = [(at, f"{at:g}") for at in panel.y_range] if panel.y_label else []
        widest = max(map(self.fontMetrics().horizontalAdvance, panel.y_names), default=0)
        self.axis("left").setWidth(max(_LEFT, widest + 16))
        if panel.y_names:
            ticks = [(-row, name) for row, name in enumerate(panel.y_names)]
        self.axis("left").setTicks(None if ticks is None else [ticks])
        clickable = any(len(series.keys) for series in panel.series)
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor
        )
        self._set_margins()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._set_margins()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The page scrolls on. An axis would keep the event, with nothing to zoom.

    def _set_margins(self) -> None:
        if self.panel:
            spare = (self.width() - _LEFT - 8 - self.height() + _BOTTOM) // 2 if self.panel.square else 0
            side, end = max(spare, 0), max(-spare, 0)
            self.sheet.setContentsMargins(
                2 + side, 4 + end, 10 + side + (_RIGHT if self._gap else 0), 2 + end
            )

    def _clicked(self, event: Any) -> None:
        keyed = [series for series in self.panel.series if len(series.keys)] if self.panel else []
        if keyed and event.button() == Qt.MouseButton.LeftButton:
            box = self.box
            at, (width, height) = box.mapSceneToView(event.scenePos()), box.viewPixelSize()
            x, y, keys = (
                np.concatenate([getattr(series, part) for series in keyed]) for part in ("x", "y", "keys")
            )
            distance = np.hypot((x - at.x()) / width, (y - at.y()) / height)
            if (distance <= _REACH_PIXELS).any():
                self.picked.emit(int(keys[np.nanargmin(distance)]))


def _new_axis(side: str) -> Any:
    axis = pg.AxisItem(side)
    axis.enableAutoSIPrefix(False)
    axis.setStyle(tickLength=4, maxTickLevel=0, maxTextLevel=0)
    axis.setTickDensity(1.5)
    if side in ("bottom", "top"):  # The last label may reach into the margin.
        axis.setStyle(hideOverlappingLabels=10)
    return axis


def _limits(panel: Panel) -> tuple[layers.Limits, layers.Limits]:
    across: list[Any] = [[-0.5, len(panel.x_names) - 0.5] if panel.x_names else []]
    up: list[Any] = [[0.5 - len(panel.y_names), 0.5] if panel.y_names else []]
    for series in panel.series:
        wide = series.kind in (Kind.BARS, Kind.STEPS)
        across += [np.add(series.x, np.multiply(series.width, side / 2 if wide else 0)) for side in (-1, 1)]
        up += [series.y, [0] if series.kind == Kind.BARS else []]
        (across if panel.y_names else up).extend([series.low, series.high])
    return _span([panel.x_range] if len(panel.x_range) else across), _span(
        [panel.y_range] if len(panel.y_range) else up
    )


def _span(parts: list[Any]) -> layers.Limits:
    values = np.concatenate([np.asarray(part, float) for part in parts])
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if known.size else (0, 1)
    margin = 0.03 * (high - low) or 0.5
    return float(low - margin), float(high + margin)
