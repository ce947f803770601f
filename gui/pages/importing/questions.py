"""The preview asks here what the import cannot know."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QScrollArea

from sonocadx.engine.importing.questions import Question
from sonocadx.gui.core.controls import button, column, label, panel, row

_AT_ONCE = 12


class QuestionList(QScrollArea):
    answered = Signal(object, str)
    shown = Signal(object)
    """This gives the question that the user turns to."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.boxes: list[QComboBox] = []
        self._questions: Sequence[Question] = ()
        self._first = 0

    def show_questions(self, questions: Sequence[Question]) -> None:
        self._questions = questions
        self._turn_to(self._first if self._first < len(questions) else 0)

    def _turn_to(self, first: int) -> None:
        scrolled = self.verticalScrollBar().value() if first == self._first else 0
        self._first, self.boxes = first, []
        content = column(margin=8)
        for question in self._questions[first : first + _AT_ONCE]:
            content.addWidget(label(question.text))
            content.addWidget(self._box(question))
            content.addSpacing(8)
        if len(self._questions) > _AT_ONCE:
            earlier = button("Earlier", partial(self._turn_to, first - _AT_ONCE))
            later = button("More", partial(self._turn_to, first + _AT_ONCE))
            earlier.setEnabled(first > 0)
            later.setEnabled(first + _AT_ONCE < len(self._questions))
            content.addLayout(row(earlier, None, later))
        content.addStretch()
        if old := self.takeWidget():
            old.deleteLater()  # One of its buttons may have led here.
        self.setWidget(panel(content))
        self.verticalScrollBar().setValue(scrolled)

    def _box(self, question: Question) -> QComboBox:
        box = QComboBox()
        box.setAccessibleName(question.text)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        box.addItems(list(question.options))
        box.setCurrentText(question.answer)
        box.highlighted.connect(lambda _: self.shown.emit(question))
        box.textActivated.connect(partial(self.answered.emit, question))
        self.boxes.append(box)
        return box
