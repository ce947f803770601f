"""Turns what is done to the view on screen into the annotator's edits, in the order in which it was done."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from sonocadx.engine.outlining.editor import Stroke
from sonocadx.engine.study.records import View
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.annotate.commands import ask_length
from sonocadx.gui.pages.annotate.marking_viewer import MarkingViewer
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.outlines import Curve
from sonocadx.imaging.scan import Scan


class ViewEdits(QObject):
    begun = Signal()
    done = Signal(object)
    """The view that an undo or a redo changed; otherwise None."""
    refused = Signal(object)
    length_given = Signal()

    def __init__(self, page: QWidget, session: Session, viewer: MarkingViewer) -> None:
        super().__init__(page)
        self._page, self._viewer, self._lane, self._annotator = page, viewer, session.lane, session.annotator
        viewer.centre_chosen.connect(self._click)
        viewer.loop_drawn.connect(self._draw_loop)
        viewer.ruler_drawn.connect(self._ask_length)

    def make(self, edit: Callable[[], View | None]) -> None:
        self.begun.emit()
        self._lane.call(edit, self.done.emit, self.refused.emit)

    def make_on_view(self, edit: Callable[[View], None]) -> None:
        if self._viewer.display:
            self.make(partial(edit, self._viewer.display.view))

    def flag(self, doppler: bool, calipers: bool) -> None:
        self.make_on_view(lambda view: self._annotator.flag(view, doppler, calipers))

    def _click(self, view: View, centre: Point) -> None:
        self.make(partial(self._annotator.click, view, centre, self._scan()))

    def _draw_loop(self, view: View, curve: Curve, stroke: Stroke) -> None:
        self.make(partial(self._annotator.draw, view, curve, stroke, self._scan()))

    def _scan(self) -> Scan | None:
        return self._viewer.display.scan if self._viewer.display else None

    def _ask_length(self, view: View, start: Point, end: Point) -> None:
        def chosen(length_mm: float) -> None:
            self.make(partial(self._annotator.set_scale, view, start, end, length_mm))
            self.length_given.emit()

        ask_length(self._page, chosen)
