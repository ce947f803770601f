"""A figure is drawn once, onto a recorder, and its strokes are then played back in each format.

Otherwise each format would find the ticks, measure the text and pack the legends again.
"""

from collections.abc import Callable
from copy import copy
from functools import lru_cache
from typing import Any

from matplotlib.artist import Artist
from matplotlib.backend_bases import FigureCanvasBase, RendererBase
from matplotlib.figure import Figure
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

POINTS_PER_INCH = 72

Stroke = Callable[[Any, Affine2D], object]
"""A stroke draws on a renderer, given the transform from points to that renderer's pixels."""

_measure = lru_cache(4096)(text_to_path.get_text_width_height_descent)


class _Recorder(RendererBase):
    """Its unit is the point. It takes no pictures."""

    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self._size = figure.bbox.width, figure.bbox.height
        self.strokes: list[Stroke] = []

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self._size

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        return _measure(s, prop.copy(), ismath)

    def open_group(self, s: str, gid: str | None = None) -> None:
        self.strokes.append(lambda renderer, _: renderer.open_group(s, gid))

    def close_group(self, s: str) -> None:
        self.strokes.append(lambda renderer, _: renderer.close_group(s))

    def draw_path(self, gc: Any, path: Any, transform: Any, rgbFace: Any = None) -> None:
        pen, place = copy(gc), transform.frozen()

        def stroke(renderer: Any, scale: Affine2D) -> None:
            renderer.draw_path(_pen_for(renderer, pen, scale), path, place + scale, rgbFace)

        self.strokes.append(stroke)

    def draw_markers(
        self, gc: Any, marker_path: Any, marker_trans: Any, path: Any, trans: Any, rgbFace: Any = None
    ) -> None:
        pen, size, place = copy(gc), marker_trans.frozen(), trans.frozen()

        def stroke(renderer: Any, scale: Affine2D) -> None:
            own = _pen_for(renderer, pen, scale)
            renderer.draw_markers(own, marker_path, size + scale, path, place + scale, rgbFace)

        self.strokes.append(stroke)

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        pen = copy(gc)

        def stroke(renderer: Any, scale: Affine2D) -> None:
            across, up = scale.transform((x, y))
            level = renderer.get_canvas_width_height()[1] - up if renderer.flipy() else up
            renderer.draw_text(_pen_for(renderer, pen, scale), across, level, s, prop, angle, ismath)

        self.strokes.append(stroke)


def _pen_for(renderer: Any, recorded_pen: Any, scale: Affine2D) -> Any:
    pen = renderer.new_gc()
    pen.copy_properties(recorded_pen)
    if (box := recorded_pen.get_clip_rectangle()) is not None:
        pen.set_clip_rectangle(box.transformed(scale))
    return pen


class RecordingCanvas(FigureCanvasBase):
    """A figure on this canvas is measured by the recorder too, so each text is measured once."""

    def __init__(self, figure: Figure) -> None:
        super().__init__(figure)
        figure.set_dpi(POINTS_PER_INCH)
        self._recorder = _Recorder(figure)

    def get_renderer(self) -> _Recorder:
        return self._recorder


class _Playback(Artist):
    def __init__(self, strokes: list[Stroke]) -> None:
        super().__init__()
        self._strokes = strokes

    def draw(self, renderer: Any) -> None:
        scale = Affine2D().scale(renderer.points_to_pixels(1))
        for stroke in self._strokes:
            stroke(renderer, scale)


def recorded(figure: Figure) -> Figure:
    """Give a figure that only plays back what this one draws."""
    recorder = RecordingCanvas(figure).get_renderer()
    figure.draw(recorder)
    played = Figure((figure.get_figwidth(), figure.get_figheight()), frameon=False)
    played.add_artist(_Playback(recorder.strokes))
    return played
