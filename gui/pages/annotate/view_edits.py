"""This turns what is done to the view on screen into edits, in order, and asks before one that loses work."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from sonocadx.engine.outlining.editor import Stroke
from sonocadx.engine.study.marks import Method
from sonocadx.engine.study.records import View
from sonocadx.gui.core.messages import confirm
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.annotate.marking_viewer import MarkingViewer
from sonocadx.gui.viewer.calibration import ask_length
from sonocadx.gui.viewer.calipers import measured
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.outlines import Curve
from sonocadx.imaging.scan import Scan

_ORIGINS = {Method.HAND: "was drawn or corrected by hand", Method.REFERENCE: "is the imported one"}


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
        viewer.ruler_drawn.connect(self._calibrate)

    def make(self, edit: Callable[[], View | None]) -> None:
        self.begun.emit()
        self._lane.call(edit, self.done.emit, self.refused.emit, owner=self)

    def replace_outline(self, view: View, edit: Callable[[], View | None], doing: str) -> None:
        """Make the edit at once, unless a person drew or accepted the outline that it replaces."""
        mark = None if self._annotator.project.mark_is_damaged(view) else self._annotator.mark(view)
        if not (mark and mark.checked):
            self.make(edit)
            return
        if display := self._viewer.display:
            self._viewer.place_marker(display.centre)
        origin = _ORIGINS.get(mark.method, "was accepted by a person")
        question = (
            f"This view's outline {origin} ({mark.stamp}). {doing}?\n\n"
            "You can get it back under Earlier outlines."
        )
        confirm(self._page, question, doing.split()[0], partial(self.make, edit), title="Keep the outline?")

    def replace_on_view(self, edit: Callable[[View], None], doing: str) -> None:
        if display := self._viewer.display:
            self.replace_outline(display.view, partial(edit, display.view), doing)

    def make_on_view(self, edit: Callable[[View], None]) -> None:
        if self._viewer.display:
            self.make(partial(edit, self._viewer.display.view))

    def flag(self, doppler: bool, calipers: bool) -> None:
        self.make_on_view(lambda view: self._annotator.flag(view, doppler, calipers))

    def _click(self, view: View, centre: Point) -> None:
        click = partial(self._annotator.click, view, centre, self._scan())
        self.replace_outline(view, click, "Replace it with an automatic one from your click")

    def _draw_loop(self, view: View, curve: Curve, stroke: Stroke) -> None:
        draw = partial(self._annotator.draw, view, curve, stroke, self._scan())
        if stroke is Stroke.REPLACE:
            self.replace_outline(view, draw, "Replace it with what you have just drawn")
        else:
            self.make(draw)

    def _scan(self) -> Scan | None:
        return self._viewer.display.scan if self._viewer.display else None

    def _calibrate(self, view: View, start: Point, end: Point) -> None:
        scan = self._scan()
        length_mm = measured(scan, 0, 0, start, end).mm if scan else None
        set_scale = partial(self._set_scale, view, start, end)
        if length_mm is None:
            ask_length(self._page, set_scale)
            return
        question = (
            f"This picture already has a scale, by which your line is {length_mm:.1f} mm long.\n\n"
            "Calibrate replaces that scale, and so changes the lesion's size and every feature. "
            "To measure, cancel and choose Calipers (D)."
        )
        ask = partial(ask_length, self._page, set_scale, length_mm)
        confirm(self._page, question, "Replace the scale…", ask, title="Replace a known scale?")

    def _set_scale(self, view: View, start: Point, end: Point, length_mm: float) -> None:
        self.make(partial(self._annotator.set_scale, view, start, end, length_mm))
        self.length_given.emit()
