"""This shows one case beside its form. The reading page decides what is saved, and when."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from sonocadx.engine.study.blind import BlindCase, Lesson
from sonocadx.engine.study.contradiction import contradiction
from sonocadx.engine.study.form import CLICK, LIKELIHOOD, MAX_COMMENT, SIZE, Caliper, Response
from sonocadx.engine.study.lexicon import Descriptor
from sonocadx.gui.core.controls import column, label, panel, row, scrolling, show_text
from sonocadx.gui.core.workers import Lane
from sonocadx.gui.pages.reading.aid_panel import AidPanel
from sonocadx.gui.viewer.view_controls import ViewControls
from sonocadx.gui.viewer.view_grid import LoadFrame, ViewGrid
from sonocadx.gui.widgets.answer_form import AnswerForm
from sonocadx.gui.widgets.question_rows import ROW_WIDTH
from sonocadx.imaging.geometry import Point

_ARROWS = {
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
}


class CaseScreen(QWidget):
    help_wanted = Signal()

    def __init__(
        self, questions: Sequence[Descriptor], aided_questions: Sequence[Descriptor], lane: Lane
    ) -> None:
        super().__init__()
        self._questions, self._is_aided = questions, bool(aided_questions)
        self._case: BlindCase | None = None
        self._taught = self._measuring = False
        self._queried: Response | None = None
        """The answer whose contradiction the reader has just been asked about."""
        self.views, self.aid = ViewGrid(lane), AidPanel(questions)
        self._unaided = self.form = AnswerForm(questions, needs_likelihood=self._is_aided)
        self._aided = AnswerForm(aided_questions, needs_likelihood=True)
        self.comment = QLineEdit(placeholderText="Comment (C)", maxLength=MAX_COMMENT)
        self.controls = ViewControls(self.views, self._toggle_notes, self.help_wanted.emit)
        self.query, self.lesson, self.definitions = label(role="warning"), label(role="lesson"), label()
        self.back, self.to_list = QPushButton("Back (PgUp)"), QPushButton("All answers (End)")
        self.keep, self.next = QPushButton("Keep my answer (K)"), QPushButton()
        self.next.setProperty("role", "primary")
        self._lay_out()
        for form in (self._unaided, self._aided):
            form.changed.connect(self._refresh)
        self.comment.textEdited.connect(lambda text: self.form.edit(partial(replace, comment=text)))
        self.views.point_chosen.connect(self._point_chosen)
        self.views.point_taken_back.connect(self._unaided.undo)
        self.views.measured.connect(self._measured)
        self.views.changed.connect(self._refresh)
        self.controls.calipers_wanted.connect(self._toggle_calipers)
        self.controls.calipers_cleared.connect(partial(self._measured, ()))
        for widget in (self.next, self.keep):
            widget.installEventFilter(self)

    def _lay_out(self) -> None:
        self.definitions.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.definitions.setMargin(6)
        lines = max(len(question.help().splitlines()) for question in self.form.rows)
        # One place for both, of a fixed height, so that the images never jump.
        self.notes = scrolling(panel(column(self.lesson, self.definitions)))
        self.notes.setFixedHeight(max(lines, 6) * self.fontMetrics().lineSpacing() + 16)
        self._scroll = scrolling(panel(column(self._unaided, self.aid, self._aided)))
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        images = column(self.views, self.notes, self.controls, grow=self.views)
        buttons = row(self.back, self.to_list, self.next, grow=self.next)
        side = column(self._scroll, self.keep, self.query, self.comment, buttons, grow=self._scroll)
        self.setLayout(row(images, panel(side, ROW_WIDTH + 16), grow=images))
        for widget in (self.query, self.lesson, self.aid, self._aided, self.keep, self.to_list):
            widget.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A double click on Save must not also press what the button has become."""
        return event.type() == QEvent.Type.MouseButtonDblClick

    def show_case(self, case: BlindCase, load: LoadFrame) -> None:
        is_new = self._case is None or self._case.number != case.number
        self._case, self._taught, self._queried = case, False, None
        if is_new:  # The zoom stays when the computer's output appears.
            self.views.show_views(case.views, load)
        self.views.show_outlines(case.reveal.outlines if case.reveal else {})
        self.lesson.hide()
        self.back.setEnabled(case.number > 1)
        self.to_list.setVisible(case.answered == case.total)
        self.keep.setVisible(case.reveal is not None)
        self.comment.setReadOnly(False)
        self.aid.draw(case.reveal)
        self.form.hide()
        self.form = self._aided if case.reveal else self._unaided
        self.form.show()
        self._scroll.verticalScrollBar().setValue(0)
        self.form.fill(case.response, earlier=case.saved)

    def clear(self, load: LoadFrame) -> None:
        self._case = None
        self.views.show_views([], load)

    def show_lesson(self, lesson: Lesson) -> None:
        self._taught, self._queried = True, None
        self.comment.setReadOnly(True)
        self.notes.show()
        self.form.fill(self.form.response, lesson.known)
        show_text(self.lesson, lesson.verdict(self._questions, self.form.response))

    def ready(self) -> bool:
        """Say whether the answer can be saved. If not, lead the reader to what it still needs."""
        response = self.form.response
        is_settled = response == self._queried or (self._case and response == self._case.saved)
        if not self.form.complete:
            self.form.ask_for_the_next()
        elif not self.views.all_seen:
            self.views.next_page()
        elif contradiction(response) and not is_settled:
            self._queried = response
            self._refresh()
            QTimer.singleShot(0, self, self._show_likelihood)  # Once the query has taken its room.
        else:
            return True
        return False

    def _show_likelihood(self) -> None:
        for question_row in self.form.rows:
            if question_row.question == LIKELIHOOD:
                self._scroll.ensureWidgetVisible(question_row, 0, 0)

    def take(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROWS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.views.nudge(*_ARROWS[key])
        elif not self.form.take(event):
            if event.text().upper() == "C":
                self.comment.setFocus()
            self.controls.take(event)

    def _refresh(self) -> None:
        active, response = self.form.active, self.form.response
        show_text(self.definitions, active.help() if active and not self._taught else "")
        if active:
            self._scroll.ensureWidgetVisible(active, 0, 40)
        if response != self._queried:
            self._queried = None
        show_text(
            self.query, f"{contradiction(response)} Change it, or press Enter again." if self._queried else ""
        )
        self.next.setText(f"{self._next_step()} (Enter)")
        reveal = self._case.reveal if self._case else None
        self.views.show_response(reveal.locked if reveal else response)
        asked = active.question if active else None
        editable = not (reveal or self._taught)
        in_use = editable and (asked == SIZE or (self._measuring and asked != CLICK))
        self.views.use_calipers(in_use)
        self.controls.show_calipers(editable, in_use, bool(response.calipers))
        if self.comment.text() != response.comment:
            self.comment.setText(response.comment)

    def _next_step(self) -> str:
        if self._taught:
            return "Next case"
        if not self.form.complete:
            return "Next question"
        if not self.views.all_seen:
            return "See the other views"
        if self._is_aided and self.form is self._unaided:
            return "Lock, and see the computer"
        return "Save it as it is" if self._queried else "Save"

    def _toggle_notes(self) -> None:
        self.notes.setVisible(self.notes.isHidden())

    def _toggle_calipers(self) -> None:
        self._measuring = self.controls.calipers.isChecked()
        self._refresh()

    def _point_chosen(self, view: int, point: Point) -> None:
        if CLICK in self._questions and self.form is self._unaided:
            self.form.edit(lambda response: response.with_click(view, point))

    def _measured(self, calipers: Sequence[Caliper]) -> None:
        self.form.edit(lambda response: response.with_calipers(calipers, SIZE in self._questions))
