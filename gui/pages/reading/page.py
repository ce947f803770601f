"""This is the page on which a reader answers. It sees only what a `Sitting` hands out."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from sonocadx.engine.core.errors import EXPECTED, explain
from sonocadx.engine.observer.session import Sitting
from sonocadx.engine.study.blind import AllAnswered, BlindCase, Lesson, Step
from sonocadx.engine.study.form import Response
from sonocadx.gui.core.controls import column, label, show_text
from sonocadx.gui.core.workers import Lane
from sonocadx.gui.pages.reading.answer_list import AnswerList
from sonocadx.gui.pages.reading.case_screen import CaseScreen
from sonocadx.gui.pages.reading.session_bar import SittingBar
from sonocadx.gui.widgets.answer_form import AnswerForm

READING_KEYS = """\
1 to 9\tchoose that term
0 or X\tcannot assess
Letter, ↑ ↓\tchoose a question
Backspace\ttake back the last answer
Ctrl+Z\tundo
Enter\tnext question, then save
K\tkeep your answer after the computer's
C\tcomment
PgUp, PgDn\tback and forward
End\tthe first open case, or all your answers
?\tdefinitions
D\tcalipers
H\thide the marker
Shift+arrows\tplace your own centre
← →\tchoose a view
Z\tenlarge it, as a double click does
+ −, F\tzoom, reset
Right drag\twindow and level
Space , .\tplay or step a cine loop
Esc\tpause
Ctrl+L\tlock the session, after the last case"""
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
        self._busy = True
        """It takes no key until it has begun."""
        self.bar = SittingBar(f"{sitting.reader} · {sitting.title}", simulated, self._pause)
        self.case_screen = screen = CaseScreen(sitting.questions, sitting.aided_questions, lane)
        self.views, self.aid, self.lesson, self.next = screen.views, screen.aid, screen.lesson, screen.next
        self.answers = AnswerList(sitting.questions, sitting.aided_questions, self._lock)
        self.message, self._screens = label(role="warning"), QStackedWidget()
        self._screens.addWidget(screen)
        self._screens.addWidget(self.answers)
        self.setLayout(column(self.bar, self._screens, self.message, grow=self._screens, margin=6))
        self.message.hide()
        screen.notes.setVisible(sitting.teaching)
        # The page takes every key itself, wherever the reader last clicked.
        for child in self.findChildren(QWidget):
            child.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        screen.comment.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        screen.next.clicked.connect(self._enter)
        screen.keep.clicked.connect(self._keep)
        screen.back.clicked.connect(lambda: self._move(-1))
        screen.to_list.clicked.connect(self._go_to_the_end)
        screen.help_wanted.connect(self.help_wanted)
        screen.views.failed.connect(self._refused)
        self.answers.case_wanted.connect(lambda place: self._move(place - self.answers.model.size))

    def begin(self) -> None:
        self._busy = False
        self._ask(self._sitting.step, self._show)

    @property
    def form(self) -> AnswerForm:
        return self.case_screen.form

    def focusNextPrevChild(self, forward: bool) -> bool:
        self.setFocus()
        self.form.step(1 if forward else -1)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if self.case_screen.comment.hasFocus():
            if key in (*_ENTER, Qt.Key.Key_Escape, Qt.Key.Key_Up, Qt.Key.Key_Down):
                self.setFocus()
        elif self._busy or (event.isAutoRepeat() and key in _ENTER):
            return  # Keys meant for the last case must not answer the next.
        elif key == Qt.Key.Key_Escape:
            self._pause()
        elif key == Qt.Key.Key_PageUp:
            self._move(-1)
        elif self._screens.currentWidget() is self.answers:
            self._key_in_list(event)
        elif key in _ENTER:
            self._enter()
        elif self.case:
            self._key_in_case(event)

    def _key_in_list(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_L and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._lock()
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.answers.step(1 if event.key() == Qt.Key.Key_Down else -1)
        elif event.key() in _ENTER:
            self.answers.open_chosen()

    def _key_in_case(self, event: QKeyEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            if event.key() == Qt.Key.Key_Z:
                self.form.undo()
        elif event.key() == Qt.Key.Key_PageDown:
            self._move(1)
        elif event.key() == Qt.Key.Key_End:
            self._go_to_the_end()
        elif event.text().upper() == "K" and not event.isAutoRepeat():
            self._keep()
        else:
            self.case_screen.take(event)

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
            self._lane.call(work, done, self._refused, owner=self)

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
        elif self.case_screen.ready():
            self._ask(partial(self._sitting.answer, self.form.response), self._answered)

    def _keep(self) -> None:
        """Give the locked answer again as the aided one."""
        if self.case and self.case.reveal:
            locked = self.case.reveal.locked.choices
            choices = {question.name: locked[question.name] for question in self._sitting.aided_questions}
            kept = Response(choices, comment=self.form.response.comment)
            self._ask(partial(self._sitting.answer, kept), self._answered)

    def _answered(self, lesson: Lesson | None) -> None:
        if lesson is None:
            self._advance()
        else:
            self._lesson = lesson
            self.case_screen.show_lesson(lesson)

    def _advance(self, _: object = None) -> None:
        # The session has moved on: if the next case fails to load, this form must not answer it.
        self.case = None
        self._ask(self._sitting.step, self._show)

    def _move(self, cases: int) -> None:
        if self._lesson:  # The session is already at the next case.
            self._ask(partial(self._sitting.move, cases - 1, None), self._advance)
        else:
            on_screen = self.form.response if self.case else None
            self._ask(partial(self._sitting.move, cases, on_screen), self._advance)

    def _go_to_the_end(self) -> None:
        if self.case and (self._lesson or self.case.number <= self.case.answered):
            self._move(self.case.total)

    def _pause(self) -> None:
        if self.case and not self._lesson:
            self._ask(partial(self._sitting.pause, self.form.response), lambda _: self.left.emit())
        elif not self._busy:
            self.left.emit()

    def _lock(self) -> None:
        self._ask(self._sitting.finish, lambda _: self.left.emit())

    def _show(self, step: Step) -> None:
        self._lesson = None
        if isinstance(step, BlindCase):
            self.case = step
            self.bar.draw(step)
            self.case_screen.show_case(step, partial(self._sitting.frame, step.number))
            self._screens.setCurrentWidget(self.case_screen)
        elif isinstance(step, AllAnswered):
            self.bar.draw(step)
            self.case_screen.clear(partial(self._sitting.frame, 0))
            self.answers.draw(self._sitting.answers())
            self._screens.setCurrentWidget(self.answers)
        else:
            self.left.emit()
