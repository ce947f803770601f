"""After the last case, the reader sees a list of their answers, and then locks the session."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from sonocadx.engine.core.wording import count_of
from sonocadx.engine.study.blind import GivenAnswer
from sonocadx.engine.study.contradiction import contradiction
from sonocadx.engine.study.form import Response, short_title
from sonocadx.engine.study.lexicon import Descriptor
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import button, column, label, row, table_view
from sonocadx.gui.widgets.table_model import Grid

_WIDEST = 220


class _Answers(Grid):
    def __init__(self, questions: Sequence[Descriptor], aided_questions: Sequence[Descriptor]) -> None:
        super().__init__()
        self._questions, self._aided_questions = questions, aided_questions
        self._answers: Sequence[GivenAnswer] = ()

    def show(self, answers: Sequence[GivenAnswer]) -> None:
        self._answers = answers
        titles = list(map(short_title, self._questions))
        titles += [f"Aided {short_title(question).lower()}" for question in self._aided_questions]
        self.refill(["Case", *titles, "Query or comment"], len(answers))

    def text(self, row: int, column: int) -> str:
        own, aided = self._answers[row].own, self._answers[row].aided or Response()
        cells = [str(row + 1), *map(own.wording, self._questions), *map(aided.wording, self._aided_questions)]
        remarks = self._query(row), own.comment, aided.comment
        return [*cells, " ".join(dict.fromkeys(filter(None, remarks)))][column]

    def colour(self, row: int, column: int) -> QColor | None:
        return QColor(theme.ORANGE) if self._query(row) else None

    def _query(self, row: int) -> str:
        return contradiction(self._answers[row].aided or self._answers[row].own)


class AnswerList(QWidget):
    case_wanted = Signal(int)
    """Its place in the session, from 0."""

    def __init__(
        self,
        questions: Sequence[Descriptor],
        aided_questions: Sequence[Descriptor],
        lock: Callable[[], object],
    ) -> None:
        super().__init__()
        self.model, self.view, self._title = (
            _Answers(questions, aided_questions),
            table_view(),
            label(role="large"),
        )
        self.view.setModel(self.model)
        self.view.setAccessibleName("Your answers")
        self.view.horizontalHeader().setResizeContentsPrecision(50)
        self.view.horizontalHeader().setMaximumSectionSize(4 * _WIDEST)
        self._open = button("Open the case (Enter)", self.open_chosen)
        self._remark = label(role="muted")
        self.lock = button("Lock the session (Ctrl+L)", lock, "primary")
        note = label(
            "Locking ends the session. After that, no answer in it can be changed.", "muted", wrap=False
        )
        self.setLayout(
            column(
                self._title, self.view, self._remark, row(self._open, None, note, self.lock), grow=self.view
            )
        )
        self.view.doubleClicked.connect(self.open_chosen)
        self.view.selectionModel().selectionChanged.connect(self._enable)

    def draw(self, answers: Sequence[GivenAnswer]) -> None:
        self.model.show(answers)
        title = f"You have answered {count_of(len(answers), 'case')}. Look them over, then lock."
        if queried := sum(bool(contradiction(answer.aided or answer.own)) for answer in answers):
            title += f" In orange: {count_of(queried, 'answer')} with a contradiction."
        self._title.setText(title)
        self.view.clearSelection()
        self.view.resizeColumnsToContents()
        for place in range(len(self.model.header) - 1):
            self.view.setColumnWidth(place, min(self.view.columnWidth(place) + 8, _WIDEST))
        self._enable()

    def step(self, rows: int) -> None:
        chosen = self._chosen()
        start = chosen if chosen is not None else min(-rows, 0)
        self.view.selectRow((start + rows) % self.model.size)

    def open_chosen(self) -> None:
        if (chosen := self._chosen()) is not None:
            self.case_wanted.emit(chosen)

    def _chosen(self) -> int | None:
        return next((index.row() for index in self.view.selectionModel().selectedRows()), None)

    def _enable(self) -> None:
        chosen = self._chosen()
        self._open.setEnabled(chosen is not None)
        self._remark.setText("" if chosen is None else self.model.text(chosen, len(self.model.header) - 1))
