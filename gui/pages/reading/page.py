"""The page on which a reader answers. It sees only what a `Sitting` hands out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from sonocadx.engine.core.errors import EXPECTED, explain
from sonocadx.engine.observer.session import Sitting
from sonocadx.engine.study.blind import AllAnswered, BlindCase, Lesson, Step
from sonocadx.engine.study.form import CLICK, MAX_COMMENT
from sonocadx.gui.core.controls import button, column, label, panel, row, scrolling, show_text
from sonocadx.gui.core.workers import Lane
from sonocadx.gui.pages.reading.aid_panel import AidPanel
from sonocadx.gui.pages.reading.session_bar import SittingBar, ending_screen
from sonocadx.gui.viewer.view_controls import ViewControls
from sonocadx.gui.viewer.view_grid import ViewGrid
from sonocadx.gui.widgets.answer_form import AnswerForm
from sonocadx.gui.widgets.question_rows import ROW_WIDTH
from sonocadx.imaging.geometry import Point

READING_KEYS = """\
1 to 9\tchoose that term
0 or X\tcannot assess
Letter, ↑ ↓\tchoose a question
Backspace\ttake back the last answer
Ctrl+Z\tundo
Enter\tnext question, then save
C\tcomment
PgUp, PgDn\tback and forward
?\tdefinitions
H\thide the marker
Shift+arrows\tplace your own centre
← →\tchoose a view
Z\tenlarge it, as a double click does
+ −, F\tzoom, reset
Right drag\twindow and level
Space , .\tplay or step a cine loop
Esc\tpause"""
_ARROWS = {
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
}
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class ReadingPage(QWidget):
    left = Signal()
    """The reader paused, locked the session, or came to a case that is not due."""
    help_wanted = Signal()
    failed = Signal(object)

    def __init__(self, sitting: Sitting, lane: Lane, simulated: bool) -> None:
        super().__init__()
        self._sitting, self._lane = sitting, lane
        self.case: BlindCase | None = None
        self._lesson: Lesson | None = None
        self._busy = False
        self.views, self.aid = ViewGrid(lane), AidPanel()
        self._unaided = self.form = AnswerForm(sitting.questions, bool(sitting.aided_questions))
        self._aided = AnswerForm(sitting.aided_questions, needs_likelihood=True)
        self._images_of = 0
        """The number of the case whose images are on screen."""
        self.comment = QLineEdit(placeholderText="Comment (C)", maxLength=MAX_COMMENT)
        self.bar = SittingBar(f"{sitting.reader} · {sitting.title}", simulated, self._pause)
        self.controls = ViewControls(self.views, self._toggle_notes, self.help_wanted.emit)
        self.message, self.lesson, self.definitions = label(role="warning"), label(role="lesson"), label()
        self.back, self.next = (
            button("Back (PgUp)", partial(self._move, -1)),
            button("", self._enter, "primary"),
        )
        self._lay_out()
        for form in (self._unaided, self._aided):
            form.changed.connect(self._form_changed)
        self.comment.textEdited.connect(lambda text: self.form.edit(partial(replace, comment=text)))
        self.views.point_chosen.connect(self._point_chosen)
        self.views.point_taken_back.connect(self._unaided.undo)
        self.views.changed.connect(self._form_changed)
        self.next.installEventFilter(self)
        self.views.failed.connect(self._refused)
        self._ask(sitting.step, self._show)

    def _lay_out(self) -> None:
        self.definitions.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.definitions.setMargin(6)
        lines = max(len(question.help().splitlines()) for question in self.form.rows)
        # One place for both, of a fixed height, so that the images never jump.
        self._notes = scrolling(panel(column(self.lesson, self.definitions)))
        self._notes.setFixedHeight(max(lines, 6) * self.fontMetrics().lineSpacing() + 16)
        self._notes.setVisible(self._sitting.teaching)
        self._scroll = scrolling(panel(column(self._unaided, self.aid, self._aided)))
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        images = column(self.views, self._notes, self.controls, grow=self.views)
        side = column(
            self._scroll, self.comment, row(self.back, self.next, grow=self.next), grow=self._scroll
        )
        self._screens = QStackedWidget()
        self._screens.addWidget(panel(row(images, panel(side, ROW_WIDTH + 16), grow=images)))
        self._screens.addWidget(ending_screen(partial(self._move, -1), self._lock))
        self.setLayout(column(self.bar, self._screens, self.message, grow=self._screens, margin=6))
        for widget in (self.message, self.lesson, self.aid, self._aided):
            widget.hide()
        # The page takes every key itself, wherever the reader last clicked.
        for child in self.findChildren(QWidget):
            child.setFocusPolicy(
                Qt.FocusPolicy.ClickFocus if child is self.comment else Qt.FocusPolicy.NoFocus
            )
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def focusNextPrevChild(self, forward: bool) -> bool:
        self.setFocus()
        self.form.step(1 if forward else -1)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, text, modifiers = Qt.Key(event.key()), event.text().upper(), event.modifiers()
        if self.comment.hasFocus():
            if key in (*_ENTER, Qt.Key.Key_Escape, Qt.Key.Key_Up, Qt.Key.Key_Down):
                self.setFocus()
        elif self._busy or (event.isAutoRepeat() and key in _ENTER):
            return  # Keys meant for the last case must not answer the next.
        elif key == Qt.Key.Key_Escape:
            self._pause()
        elif key == Qt.Key.Key_PageUp:
            self._move(-1)
        elif self.case is None:
            if text == "L":
                self._lock()
            elif key in _ENTER:
                self._advance()
        elif key in _ENTER:
            self._enter()
        elif modifiers & Qt.KeyboardModifier.ControlModifier:
            if key == Qt.Key.Key_Z:
                self.form.undo()
        elif key == Qt.Key.Key_PageDown:
            self._move(1)
        elif key in _ARROWS and modifiers & Qt.KeyboardModifier.ShiftModifier:
            self.views.nudge(*_ARROWS[key])
        elif not self.form.take(event):
            if text == "C":
                self.comment.setFocus()
            self.controls.take(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A double click on Save must not also press what the button has become."""
        return event.type() == QEvent.Type.MouseButtonDblClick

    def save_draft(self) -> None:
        if self.case and not self._lesson and not self._busy:
            self._ask(partial(self._sitting.pause, self.form.response), lambda _: None)

    def _ask(self, work: Callable[[], Any], then: Callable[[Any], object]) -> None:
        def done(result: Any) -> None:
            self._busy = False
            self.message.hide()
            then(result)

        if not self._busy:
            self._busy = True
            self._lane.call(work, done, self._refused)

    def _refused(self, error: Exception) -> None:
        self._busy = False
        if isinstance(error, OSError):
            show_text(self.message, f"{explain(error).rstrip('.')}. Nothing on this screen is lost.")
        elif isinstance(error, EXPECTED):
            show_text(self.message, explain(error))
        else:
            self.failed.emit(error)

    def _enter(self) -> None:
        self.setFocus()
        if self._lesson or self.case is None:
            self._advance()
        elif not self.form.complete:
            self.form.ask_for_the_next()
        elif not self.views.all_seen:
            self.views.next_page()
        else:
            self._ask(partial(self._sitting.answer, self.form.response), self._answered)

    def _answered(self, lesson: Lesson | None) -> None:
        if lesson is None:
            self._advance()
            return
        self._lesson = lesson
        self.comment.setReadOnly(True)
        self._notes.show()
        self.form.fill(self.form.response, lesson.known)
        show_text(self.lesson, lesson.verdict(self._sitting.questions, self.form.response))

    def _advance(self, _: object = None) -> None:
        # The session has moved on: if the next case fails to load, this form must not answer it.
        self.case = None
        self._ask(self._sitting.step, self._show)

    def _move(self, cases: int) -> None:
        if self._lesson:  # The session is already at the next case.
            self._ask(partial(self._sitting.move, cases - 1, None), self._advance)
        else:
            self._ask(
                partial(self._sitting.move, cases, self.form.response if self.case else None), self._advance
            )

    def _pause(self) -> None:
        if self.case and not self._lesson:
            self._ask(partial(self._sitting.pause, self.form.response), lambda _: self.left.emit())
        elif not self._busy:
            self.left.emit()

    def _lock(self) -> None:
        self._ask(self._sitting.finish, lambda _: self.left.emit())

    def _show(self, step: Step) -> None:
        self._lesson = None
        self.lesson.hide()
        if isinstance(step, BlindCase):
            self.case = step
            self.bar.draw(step)
            self.back.setEnabled(step.number > 1)
            if step.number != self._images_of:  # The zoom stays when the computer's output appears.
                self.views.show_views(step.views, partial(self._sitting.frame, step.number))
            self._images_of = step.number
            self.comment.setReadOnly(False)
            self.aid.draw(step.reveal)
            self.form.hide()
            self.form = self._aided if step.reveal else self._unaided
            self.form.show()
            self.form.fill(step.response, earlier=step.saved)
            self._screens.setCurrentIndex(0)
        elif isinstance(step, AllAnswered):
            self.bar.draw(step)
            self.views.show_views([], partial(self._sitting.frame, 0))
            self._images_of = 0
            self._screens.setCurrentIndex(1)
        else:
            self.left.emit()

    def _form_changed(self) -> None:
        active = self.form.active
        show_text(self.definitions, active.help() if active and not self._lesson else "")
        if active:
            self._scroll.ensureWidgetVisible(active, 0, 40)
        reveal = self.case.reveal if self.case else None
        locks = self._sitting.aided_questions and self.form is self._unaided
        ready = (
            ("Lock, and see the computer" if locks else "Save")
            if self.views.all_seen
            else "See the other views"
        )
        self.next.setText(
            f"{'Next case' if self._lesson else ready if self.form.complete else 'Next question'} (Enter)"
        )
        self.views.show_clicks((reveal.locked if reveal else self.form.response).clicks)
        if self.comment.text() != self.form.response.comment:
            self.comment.setText(self.form.response.comment)

    def _toggle_notes(self) -> None:
        self._notes.setVisible(self._notes.isHidden())

    def _point_chosen(self, view: int, point: Point) -> None:
        if CLICK in self._sitting.questions and self.form is self._unaided:
            self.form.edit(lambda response: response.with_click(view, point))
