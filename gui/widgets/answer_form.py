"""The answer form holds the questions for one case, to be answered by key or by mouse."""

from collections.abc import Sequence
from functools import partial
from string import ascii_uppercase

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from sonocadx.engine.study.form import CATEGORY, CLICK, DIFFICULTY, LIKELIHOOD, SIZE, Response
from sonocadx.engine.study.lexicon import Descriptor
from sonocadx.engine.study.ratings import Terms
from sonocadx.gui.core.controls import column, set_style
from sonocadx.gui.widgets.question_rows import (
    ROW_WIDTH,
    CentreRow,
    Edit,
    LikelihoodRow,
    QuestionRow,
    SizeRow,
    TermsRow,
)

# The reading page has its own uses for these.
_TAKEN_LETTERS = "CDFHKXZ"


class AnswerForm(QWidget):
    changed = Signal()

    def __init__(self, questions: Sequence[Descriptor], needs_likelihood: bool = False) -> None:
        super().__init__()
        self.response = Response()
        self._known: Terms | None = None
        self._history: list[Response] = []
        self.rows: list[QuestionRow] = []
        self.active: QuestionRow | None = None
        for question, key in _letters(questions).items():
            self.rows.append(row := _row(question, key))
            if needs_likelihood and question == LIKELIHOOD:
                row.insist()
            row.edited.connect(partial(self._edited, row))
        self.setLayout(layout := column(*self.rows, None))
        layout.setSpacing(1)
        self.setMinimumWidth(ROW_WIDTH)

    @property
    def complete(self) -> bool:
        return not self.response.open_questions(row.question for row in self.rows)

    def fill(self, response: Response, known: Terms | None = None, earlier: Response | None = None) -> None:
        """With `known`, the form shows those terms beside the reader's and takes no more input.

        `earlier` is what undo leads back to.
        """
        self.response, self._known, self.active = response, known, None
        self._history = [earlier] if earlier and earlier.choices and earlier != response else []
        self.go_to_open_question()

    def edit(self, edit: Edit) -> None:
        if self._known is None and (edited := edit(self.response)) != self.response:
            self._history.append(self.response)
            self.response = edited
        self._draw()

    def undo(self) -> None:
        if self._history:
            self.response, self.active = self._history.pop(), None
            self.go_to_open_question()

    def go_to_open_question(self) -> None:
        """Never go past one that is open, or the next key would answer another than the reader thinks.

        With none left no row is active, so that a stray key changes nothing.
        """
        start = self.rows.index(self.active) if self.active else 0
        rows = self.rows[start:] + self.rows[:start]
        self._activate(next((row for row in rows if row.question.name not in self.response.choices), None))

    def ask_for_the_next(self) -> None:
        before = self.active
        self.go_to_open_question()
        if before and self.active is before:
            before.remind()

    def step(self, rows: int) -> None:
        place = self.rows.index(self.active) + rows if self.active else min(rows, 0)
        self._activate(self.rows[place % len(self.rows)])

    def take(self, event: QKeyEvent) -> bool:
        """Say whether the key was the form's."""
        key, active = event.text().upper(), self.active
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.step(1 if event.key() == Qt.Key.Key_Down else -1)
        elif event.key() in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete):
            self._take_back()
        elif len(key) != 1 or event.isAutoRepeat():  # A held key must not answer the next question too.
            return False
        elif not (active and active.take(key)):
            if (wanted := next((row for row in self.rows if row.key == key), None)) is None:
                return False
            self._activate(wanted)
        return True

    def _take_back(self) -> None:
        """Take back the active answer's last key, or all of it or, if it is empty, the answer before."""
        if self.active and self.active.typed:
            self.active.retype(self.active.typed[:-1])
            return
        unanswered = self.active and self.active.question.name not in self.response.choices
        if self.active is None or (unanswered and self.active != self.rows[0]):
            self.step(-1)
        if active := self.active:
            self.edit(lambda response: response.clear(active.question))

    def _edited(self, source: QuestionRow, edit: Edit, completes: bool) -> None:
        if self.active is not source:
            self._activate(source)
        self.edit(edit)
        if completes and source.question.name in self.response.choices:
            self.go_to_open_question()

    def _activate(self, active: QuestionRow | None) -> None:
        self.active = active
        for row in self.rows:
            row.typed = ""
            set_style(row, "active", row is active)
        self._draw()

    def _draw(self) -> None:
        for row in self.rows:
            row.draw(self.response, (self._known or {}).get(row.question.name, frozenset()))
        self.changed.emit()


def _letters(questions: Sequence[Descriptor]) -> dict[Descriptor, str]:
    """Give each question a key: the initial of its name or of a word of its title, if one is free."""
    letters = {
        question: key for question, key in ((CATEGORY, "A"), (LIKELIHOOD, "L")) if question in questions
    }
    for question in questions:
        initials = "".join(word[0] for word in (question.name, *question.title.split()))
        wishes = (initials + question.title).upper() + ascii_uppercase
        # Even where they are not asked, so that A and L have one meaning in all of a study's sessions.
        free = set(ascii_uppercase) - {*_TAKEN_LETTERS, "A", "L", *letters.values()}
        letters.setdefault(question, next((letter for letter in wishes if letter in free), ""))
    return {question: letters[question] for question in questions}


def _row(question: Descriptor, key: str) -> QuestionRow:
    if question == LIKELIHOOD:
        return LikelihoodRow(key)
    if question == CLICK:
        return CentreRow(key)
    if question == SIZE:
        return SizeRow(key)
    return TermsRow(question, key, by_name=question in (CATEGORY, DIFFICULTY))
