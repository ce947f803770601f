"""A series is drawn as pyqtgraph's items. Making one is slow and filling it quick, so they are kept."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from sonocadx.engine.render.chart import Kind, Series, Tone
from sonocadx.gui.core import theme

Limits = tuple[float, float]

_SYMBOLS = dict(zip(Tone, ("o", "s", "t1", "d", "t", "o", "t1", "o"), strict=True))
_GLYPHS = dict(zip(Tone, "●■▲◆▼●▲●", strict=True))


def colour(series: Series) -> str:
    return theme.TEXT if series.kind in (Kind.RING, Kind.STEPS) else theme.colour_of(series.tone)


def glyph(series: Series) -> str:
    """Give the series' sign in the legend."""
    if series.kind in (Kind.POINTS, Kind.DOTS):
        return _GLYPHS[series.tone]
    return {
        Kind.LINE: "━",
        Kind.STEPS: "━",
        Kind.RING: "○",
        Kind.BARS: "█",
        Kind.BAND: "▒",
        Kind.SPAN: "▒",
    }.get(series.kind, "╍╍")


def make(series: Series) -> list[Any]:
    ink, symbol = colour(series), _SYMBOLS[series.tone]
    match series.kind:
        case Kind.POINTS:
            return [pg.ScatterPlotItem(symbol=symbol, size=9, pen=None, brush=ink), pg.PlotCurveItem(pen=ink)]
        case Kind.DOTS:
            size = 5 if symbol in "os" else 6
            return [pg.ScatterPlotItem(symbol=symbol, size=size, pen=None, brush=theme.faded(ink, 160))]
        case Kind.RING:
            return [pg.ScatterPlotItem(size=14, pen=pg.mkPen(ink, width=2), brush=None)]
        case Kind.STEPS:
            return [pg.PlotCurveItem(pen=pg.mkPen(ink, width=2)), pg.PlotCurveItem(pen=theme.faded(ink, 170))]
        case Kind.BARS:
            brush = theme.faded(ink, 110) if series.tone == Tone.MUTED else ink  # Points show over these.
            return [pg.BarGraphItem(x=[], height=[], width=1, brush=brush, pen=pg.mkPen(theme.BASE))]
        case Kind.BAND | Kind.SPAN:
            return [pg.PlotCurveItem(pen=pg.mkPen(None), brush=theme.faded(ink, 50), fillLevel="enclosed")]
        case _:
            style = Qt.PenStyle.SolidLine if series.kind == Kind.LINE else Qt.PenStyle.DashLine
            return [
                pg.PlotCurveItem(
                    pen=pg.mkPen(ink, width=1 if series.tone == Tone.MUTED else 1.5, style=style)
                )
            ]


def fill(items: list[Any], series: Series, across: Limits, up: Limits, sideways: bool = False) -> None:
    x, y, low, high = (np.asarray(part, float) for part in (series.x, series.y, series.low, series.high))
    width, item = np.broadcast_to(np.asarray(series.width, float), x.shape), items[0]
    match series.kind:
        case Kind.LINE | Kind.DASHED:
            item.setData(x, y, connect="finite")
        case Kind.POINTS | Kind.DOTS | Kind.RING:
            item.setData(*_known(x, y))
        case Kind.STEPS:
            _strokes(item, x - width / 2, y, x + width / 2, y)
        case Kind.BARS:
            x, y, base, width = _known(x, y, low if low.size else np.zeros_like(y), width)
            item.setOpts(x=x, y0=base, height=y - base, width=width)
        case Kind.BAND | Kind.SPAN:
            x, low, high = _known(x, low, high) if series.kind == Kind.BAND else _known(x, *up)
            item.setData(np.r_[x, x[::-1]], np.r_[low, high[::-1]])
        case Kind.UPRIGHT:
            _strokes(item, x, up[0], x, up[1])
        case Kind.LEVEL:
            _strokes(item, across[0], y, across[1], y)
    for bars in items[1:]:
        if not low.size:
            _strokes(bars, [], [], [], [])
        elif sideways:
            _strokes(bars, low, y, high, y)
        else:
            _strokes(bars, x, low, x, high)


def _known(*parts: Any) -> Any:
    columns = np.array(np.broadcast_arrays(*parts), float)
    return columns[:, np.isfinite(columns).all(axis=0)]


def _strokes(item: Any, *ends: Any) -> None:
    x0, y0, x1, y1 = _known(*ends)
    item.setData(np.c_[x0, x1].ravel(), np.c_[y0, y1].ravel(), connect="pairs")
