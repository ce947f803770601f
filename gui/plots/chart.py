"""Draws a `Chart`."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from sonocadx.engine.reports.chart import Chart, Kind, Panel, Series, Tone
from sonocadx.engine.wording import SIMULATED
from sonocadx.gui import theme
from sonocadx.gui.plots.base import Plot
from sonocadx.gui.widgets.parts import column, label, show_text

_SYMBOLS = dict(zip(Tone, ("o", "s", "t1", "d", "t", "o", "t1", "o"), strict=True))
_ACROSS = 3


class PanelPlot(Plot):
    def __init__(self) -> None:
        super().__init__("", "")
        self.setMinimumHeight(230)
        self._legend = self.addLegend(offset=(-6, 4), labelTextColor=theme.TEXT, verSpacing=-6)
        self._legend.setBrush(theme.faded(theme.BASE, 190))

    def draw(self, panel: Panel) -> None:
        self.clear()
        self._legend.clear()
        self.setTitle(html.escape(panel.title) or None, color=theme.TEXT, size="9pt")
        self.setAccessibleName(panel.title or panel.y_label)
        self.label_axis("bottom", html.escape(panel.x_label))
        self.label_axis("left", html.escape(panel.y_label))
        self.getAxis("bottom").setTicks([list(enumerate(panel.x_names))] if panel.x_names else None)
        self.plotItem.setAspectLocked(panel.square)
        across: list[Any] = [[]]
        up: list[Any] = [[]]
        for series in panel.series:
            x, y, low, high = (np.asarray(v, float) for v in (series.x, series.y, series.low, series.high))
            for item in _items(series, x, y, low, high):
                self.add(item)
            if series.label:
                self._legend.addItem(_sample(series), html.escape(series.label))
            bars = series.kind is Kind.BARS
            across += [x - series.width / 2, x + series.width / 2] if bars else [x]
            up += [y, low, high, [0] * bars]
        self._legend.setVisible(bool(self._legend.items))
        self.limit(panel.x_range or np.concatenate(across), panel.y_range or np.concatenate(up))


def _pen(series: Series) -> Any:
    solid = series.kind in (Kind.LINE, Kind.POINTS)
    style = Qt.PenStyle.SolidLine if solid else Qt.PenStyle.DashLine
    return pg.mkPen(theme.colour_of(series.tone), width=1.5, style=style)


def _dots(series: Series, x: Any, y: Any) -> Any:
    colour = theme.faded(theme.colour_of(series.tone), 230 if len(x) < 50 else 150)
    return pg.ScatterPlotItem(x, y, symbol=_SYMBOLS[series.tone], size=7, pen=None, brush=colour)


def _items(series: Series, x: Any, y: Any, low: Any, high: Any) -> list[Any]:
    colour, pen = theme.colour_of(series.tone), _pen(series)
    match series.kind:
        case Kind.LINE | Kind.DASHED:
            return [pg.PlotCurveItem(x, y, pen=pen, connect="finite")]
        case Kind.POINTS:
            known = np.isfinite(x + y)
            items = [_dots(series, x[known], y[known])]
            if low.size:
                known &= np.isfinite(low + high)
                ends = np.column_stack([low, high])[known].ravel()
                items.append(pg.PlotCurveItem(x[known].repeat(2), ends, pen=pen, connect="pairs"))
            return items
        case Kind.BARS:
            base = low if low.size else np.zeros_like(y)
            known = np.isfinite(x + y + base)
            spans = {"x": x[known], "y0": base[known], "y1": y[known], "width": series.width}
            return [pg.BarGraphItem(**spans, brush=colour, pen=pg.mkPen(theme.BASE))]
        case Kind.BAND:
            known = np.isfinite(x + low + high)
            edges = (pg.PlotCurveItem(x[known], edge[known]) for edge in (low, high))
            return [pg.FillBetweenItem(*edges, brush=theme.faded(colour, 55))]
        case Kind.UPRIGHT:
            return [pg.InfiniteLine(at, 90, pen) for at in x[np.isfinite(x)]]
        case Kind.LEVEL:
            return [pg.InfiniteLine(at, 0, pen) for at in y[np.isfinite(y)]]
        case Kind.SPAN:
            shade = {"movable": False, "brush": theme.faded(colour, 40), "pen": pg.mkPen(None)}
            return [pg.LinearRegionItem(tuple(x), **shade)] if np.isfinite(x).all() else []


def _sample(series: Series) -> Any:
    """For the legend."""
    if series.kind is Kind.POINTS:
        return _dots(series, [], [])
    if series.kind in (Kind.BARS, Kind.BAND, Kind.SPAN):
        brush = theme.faded(theme.colour_of(series.tone), 255 if series.kind is Kind.BARS else 90)
        return pg.ScatterPlotItem(symbol="s", size=11, pen=None, brush=brush)
    return pg.PlotDataItem(pen=_pen(series))


class ChartView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.plots: list[PanelPlot] = []
        self._title, self._caption, self._grid = label(role="heading"), label(role="muted"), QGridLayout()
        self.setLayout(layout := column(self._title, self._grid, self._caption, grow=self._grid))
        layout.setSpacing(3)

    def draw(self, chart: Chart, simulated: bool = False) -> None:
        self.chart = chart
        show_text(self._title, chart.title + f" ({SIMULATED.lower()})" * simulated)
        show_text(self._caption, chart.caption)
        while len(self.plots) < len(chart.panels):
            self._grid.addWidget(plot := PanelPlot(), *divmod(len(self.plots), _ACROSS))
            self.plots.append(plot)
        for place, plot in enumerate(self.plots):
            plot.setVisible(place < len(chart.panels))
        for plot, panel in zip(self.plots, chart.panels, strict=False):
            plot.draw(panel)
