"""The researcher's side of the observer study: its design, and a board of the readers' progress."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from sonocadx.engine.reports.board import Board, read_board
from sonocadx.engine.workflows.design import Plan, current_plan
from sonocadx.gui.models.grid import Rows
from sonocadx.gui.pages.design import DesignForm
from sonocadx.gui.session import Session
from sonocadx.gui.widgets.parts import button, column, label, panel, row, scrolling, show_text, table_view
from sonocadx.gui.widgets.text_table import TextTableView

_NO_STUDY = (
    "In an observer study, readers describe the same lesions in blinded sessions, weeks apart. "
    "Choose the lexicon, the readers and the lesions to begin."
)


class ObserversPage(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._frozen = session, False
        self.summary, self.advice, self.progress = label(), label(role="warning"), TextTableView()
        self.read, self.edit = (
            button("Start reading", session.reading_wanted.emit, "primary"),
            button("", self._edit),
        )
        self.read.setToolTip("Hides every other page until you leave reader mode.")
        self.form, self.record, self._record_view = DesignForm(session), Rows(), table_view()
        self._record_view.setModel(self.record)
        self._record_view.setWordWrap(True)
        self._tables = panel(
            column(self.progress, label("Record", "heading"), self._record_view, grow=self._record_view)
        )
        board = column(self.summary, row(self.read, self.edit, None), self.advice, self._tables, margin=12)
        board.addStretch()
        board.setStretchFactor(self._tables, 1)
        board.setSpacing(12)
        self.addWidget(scrolling(panel(board)))
        self.addWidget(panel(column(self.form, margin=12)))
        self.advice.hide()
        self.form.closed.connect(self._designed)
        session.study_changed.connect(partial(self._designed, []))
        session.jobs.changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        self.read.setEnabled(not self._session.project.read_only and not self._session.jobs.busy)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        self._session.lane.call(partial(read_board, self._session.project), self._draw, self._session.fail)

    def _draw(self, board: Board | None) -> None:
        project, self._frozen = self._session.project, bool(board and board.frozen)
        self.summary.setText(
            board.summary if board else _NO_STUDY if project.study.views else "Import images first."
        )
        self.edit.setText(
            "Amend the protocol…" if self._frozen else "Change the design…" if board else "Design the study…"
        )
        self.edit.setEnabled(bool(project.study.views) and not project.read_only)
        for widget in (self.read, self._tables):
            widget.setVisible(board is not None)
        if board:
            self.progress.draw(board.table)
            self.record.show(board.record.header, board.record.rows)
            for place, width in enumerate((140, 140, 620)):
                self._record_view.setColumnWidth(place, width)
            self._record_view.resizeRowsToContents()

    def _edit(self) -> None:
        self._session.lane.call(
            partial(current_plan, self._session.project), self._open_form, self._session.fail
        )

    def _open_form(self, plan: Plan) -> None:
        self.form.fill(plan, self._frozen)
        self.setCurrentIndex(1)

    def _designed(self, advice: list[str]) -> None:
        show_text(self.advice, "\n".join(advice))
        self.setCurrentIndex(0)
        self._refresh()
