"""This module draws each of a manuscript's figures: charts, the flow diagram and scans."""

import string
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from sonocadx.engine.render.chart_matplotlib import (
    ONE_COLUMN_MM,
    TWO_COLUMNS_MM,
    draw,
    figure_bytes,
    finished,
    sheet,
)
from sonocadx.engine.report.blocks import Drawing, Flow, Plate, Step

_LINE_MM, _PADDING_MM, _GAP_MM, _TITLE_MM = 3.3, 3.5, 7, 7
_BOX_MM, _ASIDE_MM, _ARM_MM = 44, 40, 82
_SCALE_BAR_MM = 10


def illustrate(content: Drawing, marks: Sequence[str], formats: Iterable[str]) -> dict[str, bytes]:
    if isinstance(content, Flow):
        figure = _flow(content, marks)
    else:
        figure = _plate(content, marks) if isinstance(content, Plate) else draw(content, marks)
    ready = finished(figure)
    return {format_: figure_bytes(ready, format_) for format_ in formats}


def _letter(place: int, count: int) -> str:
    return f"({string.ascii_lowercase[place % 26]}) " if count > 1 else ""


def _flow(flow: Flow, marks: Sequence[str]) -> Figure:
    count = len(flow.arms)
    columns, rows = min(count, 2), -(-count // 2)
    height = (
        max(sum(_height(step.text) + _gap(step) for step in arm.steps) for arm in flow.arms) - _GAP_MM + 1
    )
    with sheet((ONE_COLUMN_MM, TWO_COLUMNS_MM)[columns - 1], rows * (height + _TITLE_MM), marks) as figure:
        for place, (title, steps) in enumerate(flow.arms):
            axes = figure.add_subplot(rows, columns, place + 1, xlim=(-0.5, _ARM_MM), ylim=(height, -0.5))
            axes.set_title(textwrap.fill(_letter(place, count) + title, 50))
            axes.set_axis_off()
            _arm(axes, steps)
    return figure


def _aside(step: Step) -> str:
    return "\n".join(["Left out", *(textwrap.fill(reason, 27) for reason in step.left_out)])


def _height(text: str) -> float:
    return _LINE_MM * len(text.splitlines()) + _PADDING_MM


def _gap(step: Step) -> float:
    return _GAP_MM + _height(_aside(step)) if step.left_out else _GAP_MM


def _arm(axes: Axes, steps: Sequence[Step]) -> None:
    arrow: Any = {"arrowstyle": "-|>", "color": "black", "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}
    top, middle, aside = 0.0, _BOX_MM / 2, _ARM_MM - _ASIDE_MM - 0.5

    def box(left: float, top: float, width: float, text: str, fill: str) -> None:
        axes.add_patch(Rectangle((left, top), width, _height(text), fc=fill, ec="black", linewidth=0.7))
        axes.text(left + width / 2, top + _height(text) / 2, text, ha="center", va="center", size=7)

    for place, step in enumerate(steps, 1):
        box(0, top, _BOX_MM, step.text, "white")
        bottom = top + _height(step.text)
        top = bottom + _gap(step)
        if place < len(steps):
            axes.annotate("", (middle, top), (middle, bottom), arrowprops=arrow)
        if step.left_out:
            level = (top + bottom) / 2
            axes.annotate("", (aside, level), (middle, level), arrowprops=arrow)
            box(aside, bottom + _GAP_MM / 2, _ASIDE_MM, _aside(step), "#eeeeee")


def _plate(plate: Plate, marks: Sequence[str]) -> Figure:
    count = len(plate.pictures)
    tallest = max(picture.depth_mm / picture.width_mm for picture in plate.pictures)
    with sheet(TWO_COLUMNS_MM, TWO_COLUMNS_MM / count * min(tallest, 1.1) + _TITLE_MM, marks) as figure:
        for place, picture in enumerate(plate.pictures):
            axes = figure.add_subplot(1, count, place + 1)
            extent = 0, picture.width_mm, picture.depth_mm, 0
            # A PDF or SVG then holds the scan's own pixels.
            axes.imshow(picture.pixels, "gray", vmin=0, vmax=255, extent=extent, interpolation="none")
            axes.set_title(textwrap.fill(_letter(place, count) + picture.title, 52))
            axes.set_axis_off()
            if picture.calibrated:
                left, level = 0.04 * picture.width_mm, 0.95 * picture.depth_mm
                axes.hlines(level, left, left + _SCALE_BAR_MM, "white", linewidth=2)
                axes.text(left, 0.93 * picture.depth_mm, f"{_SCALE_BAR_MM} mm", color="white", size=7)
    return figure
