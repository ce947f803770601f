"""This module draws a chart for print. Each tone has a symbol and a hatching, to read in grey."""

import io
import string
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.render.chart import Chart, Kind, Numbers, Panel, Series, Tone
from sonocadx.engine.render.png import png_bytes
from sonocadx.engine.render.print_font import font_families
from sonocadx.engine.render.recording import RecordingCanvas, recorded

DPI = 300
ONE_COLUMN_MM, TWO_COLUMNS_MM = 85, 174
_MM = 1 / 25.4
_LEGEND_ROW_MM = 4.2
_MOST_SYMBOLS = 8
_SHORT_NAME = 26
_TICKS = {"labelsize": 7, "major.width": 0.6, "major.size": 2.5}
_TOP_AXIS_POINTS = 28
_DATE = {"pdf": "CreationDate", "svg": "Date"}


class _Look(NamedTuple):
    colour: str
    symbol: str
    hatch: str
    open: bool = False


# Okabe and Ito's colours, the pale ones darkened for white paper.
_LOOKS = {
    Tone.FIRST: _Look("#0072b2", "o", "////"),
    Tone.SECOND: _Look("#d08a00", "s", "\\\\\\\\", open=True),
    Tone.THIRD: _Look("#009e73", "^", "...."),
    Tone.FOURTH: _Look("#a8457f", "D", "xxxx", open=True),
    Tone.FIFTH: _Look("#4d4d4d", "v", "----"),
    Tone.BENIGN: _Look("#2b8cc9", "o", "", open=True),
    Tone.MALIGNANT: _Look("#c44e00", "^", "//////"),
    Tone.MUTED: _Look("#999999", "", ""),
}


def _style() -> AbstractContextManager[None]:
    settings: dict[Any, Any] = {
        "font.family": font_families(),
        "font.size": 7.5,
        "axes.titlesize": 8,
        "axes.titlelocation": "left",
        "axes.titley": 1,  # Or every drawing would measure the axes to place the title.
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        **{f"{axis}tick.{name}": value for axis in "xy" for name, value in _TICKS.items()},
        "lines.linewidth": 1.1,
        "hatch.linewidth": 0.4,
        "legend.frameon": False,
        "legend.fontsize": 7,
        "legend.markerscale": 1.2,
        "text.hinting": "no_hinting",
        "text.parse_math": False,  # A name with two $ in it is not a formula.
        "pdf.fonttype": 42,  # Journals refuse Type 3.
        "svg.hashsalt": "sonocadx",
    }
    return mpl.rc_context(settings)


@contextmanager
def sheet(width_mm: float, height_mm: float, marks: Sequence[str]) -> Iterator[Figure]:
    """Make an empty figure in the house style. `marks`, such as 'Simulated data', head it."""
    with _style():
        size = width_mm * _MM, (height_mm + (4 if marks else 0)) * _MM
        figure = Figure(size)
        figure.set_layout_engine("none")  # `finished` lays it out, once.
        RecordingCanvas(figure)
        if marks:
            figure.suptitle(" · ".join(marks).upper(), x=0.99, ha="right", size=7, color="#8a3200")
        yield figure


def draw(chart: Chart, marks: Sequence[str] = ()) -> Figure:
    """Draw a chart one column wide for a single panel with short names, and else two."""
    groups, columns, keys, shared = chart.stacks, chart.columns, chart.legend, chart.shares_legend
    rows = max(1, -(-len(groups) // columns))
    long_names = any(len(name) > _SHORT_NAME for panel in chart.panels for name in panel.y_names)
    width = TWO_COLUMNS_MM if len(groups) > 1 or long_names else ONE_COLUMN_MM
    across = max(1, int(width // (13 + 1.35 * max(map(len, keys), default=0))))
    height = rows * max((_height_mm(group, width / columns) for group in groups), default=20)
    height += shared * _LEGEND_ROW_MM * -(-len(keys) // across)
    with sheet(width, height, marks) as figure:
        widths = _column_widths_mm(chart, width)
        grid = figure.add_gridspec(rows, columns, width_ratios=widths, wspace=0.05, hspace=0.05)
        handles = dict[str, Any]()
        for place, group in enumerate(groups):
            ratios = [1 if panel.strip else 3.4 for panel in group]
            cell = grid[place].subgridspec(len(group), 1, height_ratios=ratios, hspace=0)
            letter = f"({string.ascii_lowercase[place % 26]}) " if len(groups) > 1 else ""
            stack = cell.subplots(sharex=True, squeeze=False)[:, 0]
            title = _wrapped(letter + group[0].title, int(width / columns / 1.85))
            stack[0].set_title(title, pad=_TOP_AXIS_POINTS if group[0].top_axis else None)
            for axes, panel in zip(stack, group, strict=True):
                own = _draw_panel(axes, panel)
                handles |= own
                if axes is not stack[-1]:
                    axes.tick_params(labelbottom=False)
                if place % columns and panel.y_names and panel.y_names == groups[place - 1][0].y_names:
                    axes.tick_params(labelleft=False)
                if own and not shared:
                    axes.legend(own.values(), own.keys())
        if handles and shared:
            across = -(-len(handles) // -(-len(handles) // across))  # Rows of even length.
            below: Any = "outside lower center"
            figure.legend(handles.values(), handles.keys(), loc=below, ncols=across)
    return figure


def finished(figure: Figure) -> Figure:
    """Lay out a figure that `sheet` made, and give one that is quick to encode in every format."""
    with _style():
        shapes = [axes.get_box_aspect() for axes in figure.axes]
        for axes in figure.axes:
            axes.set_box_aspect(None)  # The layout would cut off a square panel's labels.
            axes.spines[:].set_in_layout(False)  # To measure a spine is to measure its ticks once more.
        ConstrainedLayoutEngine().execute(figure)
        for axes, shape in zip(figure.axes, shapes, strict=True):
            axes.set_box_aspect(shape)
        return figure if any(axes.images for axes in figure.axes) else recorded(figure)


def figure_bytes(figure: Figure, format_: str) -> bytes:
    """Encode a figure as png, svg or pdf. The same figure gives the same bytes, as no date is written."""
    with _style():
        if format_ == "png":
            figure.set_dpi(DPI)
            canvas: Any = FigureCanvasAgg(figure)
            canvas.draw()
            return png_bytes(np.asarray(canvas.buffer_rgba()), DPI)
        content = io.BytesIO()
        figure.savefig(content, format=format_, dpi=DPI, metadata={_DATE[format_]: None})
        return content.getvalue()


def _wrapped(title: str, characters: int) -> str:
    """Break a title after its colon, if it must be broken."""
    lines = title.replace(": ", ":\n", 1).split("\n") if len(title) > characters else [title]
    return "\n".join(textwrap.fill(line, characters) for line in lines)


def _column_widths_mm(chart: Chart, width_mm: float) -> list[float]:
    """Where the panels share their rows' names, only the first column prints them, and needs the room."""
    names = {tuple(panel.y_names) for panel in chart.panels}
    lines = [line for name in names.pop() for line in name.splitlines()] if len(names) == 1 else []
    names_mm = min(1.35 * max(map(len, lines), default=0), width_mm / 2)
    plot_mm = (width_mm - names_mm) / chart.columns
    return [plot_mm + names_mm, *[plot_mm] * (chart.columns - 1)]


def _height_mm(group: Sequence[Panel], width_mm: float) -> float:
    first = group[0]
    if first.y_names:
        lines = max(name.count("\n") + 1 for name in first.y_names)
        points = sum(len(series.x) for series in first.series if series.kind == Kind.POINTS)
        return 20 + max((2.5 + 3 * lines) * len(first.y_names), 2.6 * points)
    plot = width_mm if first.square else max(0.72 * width_mm, 52)
    return min(plot, 80) + 18 * (len(group) - 1) + (7 if first.top_axis else 0)


def _draw_panel(axes: Axes, panel: Panel) -> dict[str, Any]:
    """Draw a panel, and return what goes in the legend."""
    drawn = {series.label: _draw_series(axes, series, panel) for series in panel.series}
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
    if panel.strip and not panel.y_label:
        axes.set_yticks([])
    elif panel.counts:
        axes.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    if panel.x_names:
        crowded = sum(map(len, panel.x_names)) > 36
        turned: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
        axes.set_xticks(range(len(panel.x_names)), panel.x_names, **turned)
        axes.set_xlim(-0.6, len(panel.x_names) - 0.4)
    if panel.y_names:
        axes.set_yticks(-np.arange(len(panel.y_names)), panel.y_names)
        axes.set_ylim(0.4 - len(panel.y_names), 0.6)
    for span, limit in ((panel.x_range, axes.set_xlim), (panel.y_range, axes.set_ylim)):
        if len(span) and np.isfinite(span).all() and span[0] != span[1]:
            margin = 0.02 * (span[1] - span[0]) if not panel.has_bars or limit == axes.set_xlim else 0
            limit(span[0] - margin, span[1] + margin)
    if panel.square:
        axes.set_box_aspect(1)
    for second, add, side in (
        (panel.top_axis, axes.secondary_xaxis, "top"),
        (panel.right_axis, axes.secondary_yaxis, "right"),
    ):
        if second:
            _second_axis(add, side, *second)
    return {label: handle for label, handle in drawn.items() if label and handle is not None}


def _second_axis(add: Any, side: str, title: str, factor: float) -> None:
    axis = add(side, functions=(lambda value: value * factor, lambda value: value / factor))
    axis.set(**{"xlabel" if side == "top" else "ylabel": title})


def _draw_series(axes: Axes, series: Series, panel: Panel) -> Any:
    x, y, low, high = (np.asarray(part, float) for part in (series.x, series.y, series.low, series.high))
    colour, symbol, hatch, is_open = _LOOKS[series.tone]
    marker: dict[str, Any] = {"color": colour, "marker": symbol, "markersize": 3.8, "markeredgewidth": 0.8}
    marker["markerfacecolor"] = "white" if is_open else colour
    shade: dict[str, Any] = {"facecolor": to_rgba(colour, 0.1), "hatch": hatch[:2], "linewidth": 0}
    shade |= {"edgecolor": to_rgba(colour, 0.35), "zorder": 0}
    match series.kind:
        case Kind.LINE | Kind.DASHED:
            dashes = "--" if series.kind == Kind.DASHED else "-"
            step = max(1, len(x) // _MOST_SYMBOLS)
            every: Any = (len(axes.lines) % 6 * step // 6, step)  # Staggered, for lines that run together.
            if any(other.kind == Kind.POINTS and not len(other.low) for other in panel.series):
                every = []  # Symbols along the line would be taken for the marked points.
            if series.tone == Tone.MUTED:
                marker["linewidth"] = 0.7
            return axes.plot(x, y, linestyle=dashes, markevery=every, **marker)[0]
        case Kind.POINTS:
            if low.size and panel.y_names:
                axes.hlines(y, low, high, colour, linewidth=0.8)
            elif low.size:
                axes.vlines(x, low, high, colour, linewidth=0.8)
            marker |= {"marker": symbol or "o", "markersize": 4.5 if low.size else 5.5}
            return axes.plot(x, y, linestyle="", **marker)[0]
        case Kind.DOTS:
            marker |= {"marker": symbol or "o", "markersize": 2.6, "markeredgewidth": 0.5, "zorder": 1}
            return axes.plot(x, y, linestyle="", alpha=np.clip(160 / max(len(x), 1), 0.3, 0.8), **marker)[0]
        case Kind.RING:
            return axes.plot(x, y, "ko", markerfacecolor="none", markersize=8)[0]
        case Kind.STEPS:
            half = np.asarray(series.width) / 2
            axes.vlines(x, low, high, "black", linewidth=0.6, zorder=3)
            return axes.hlines(y, x - half, x + half, "black", linewidth=1.5, zorder=3)
        case Kind.BARS:
            bars = PolyCollection(_boxes(x, low if low.size else np.zeros_like(y), y, series.width))
            fill = to_rgba(colour, 0.35 if is_open or not symbol else 0.75)
            bars.set(facecolor=fill, edgecolor="#222222", linewidth=0.35, hatch=hatch)
            bars.sticky_edges.y.append(0)
            axes.add_collection(bars)
            axes.autoscale_view()
            return bars if x.size else None
        case Kind.BAND:
            return axes.fill_between(x, low, high, **shade)
        case Kind.SPAN:
            return axes.axvspan(x[0], x[1], **shade) if np.isfinite(x).sum() == 2 else None
        case _:
            across, at = (axes.axvline, x) if series.kind == Kind.UPRIGHT else (axes.axhline, y)
            lines = [
                across(place, color=colour, linestyle="--", linewidth=0.8) for place in at[np.isfinite(at)]
            ]
            return lines[0] if lines else None


def _boxes(x: Floats, bottom: Floats, top: Floats, width: float | Numbers) -> list[Floats]:
    """Give each bar's corners. One collection of them is drawn much faster than a patch for each."""
    left, right = x - np.asarray(width) / 2, x + np.asarray(width) / 2
    corners = np.array([(left, bottom), (left, top), (right, top), (right, bottom)]).transpose(2, 0, 1)
    return [box for box in corners if np.isfinite(box).all()]
