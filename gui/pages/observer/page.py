"""The researcher's side of the observer study: its design, and a board of the readers' progress."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from sonocadx.engine.core.errors import EXPECTED, explain
from sonocadx.engine.observer.design import Plan, current_plan
from sonocadx.engine.observer.progress import Board, read_board
from sonocadx.engine.storage.parcel import ANSWERS, SUFFIXES
from sonocadx.gui.core.controls import button, column, label, panel, row, scrolling, show_text, table_view
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.observer.design import DesignForm
from sonocadx.gui.pages.observer.remote import MergeForm, PackageForm
from sonocadx.gui.widgets.file_choice import Mode, choose
from sonocadx.gui.widgets.sharing import share_table
from sonocadx.gui.widgets.table_model import Rows
from sonocadx.gui.widgets.text_table import TextTableView

_NO_STUDY = (
    "In an observer study, readers describe the same lesions in blinded sessions, weeks apart. "
    "Choose the lexicon, the readers and the lesions to begin."
)


class ObserversPage(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._board: Board | None = None
        self.summary, self.advice, self.progress = label(), label(role="warning"), TextTableView()
        self.result, self._aid = label(role="heading"), label(role="muted")
        self.read, self.edit = (
            button("Start reading", session.reading_wanted.emit, "primary"),
            button("", self._edit),
        )
        self.read.setToolTip("Hides every other page until you leave reader mode.")
        self.package, self.merge = (
            button("Write a package…", self._package),
            button("Merge answers…", self._ask_files),
        )
        self.package.setToolTip("One file with which a reader reads elsewhere.")
        self.merge.setToolTip("Add the answers files that readers elsewhere sent back.")
        self.form, self.package_form, self.merge_form = (
            DesignForm(session),
            PackageForm(session),
            MergeForm(session),
        )
        self.record, self._record_view = Rows(), table_view()
        self._record_view.setModel(self.record)
        self._record_view.setWordWrap(True)
        self._record_view.setAccessibleName("Record of the observer study")
        share_table(self._record_view)
        record = label("Record", "heading"), self._record_view, self._aid
        self._tables = panel(column(self.progress, *record, grow=self._record_view))
        buttons = row(self.read, self.edit, self.package, self.merge, None)
        board = column(self.summary, buttons, self.result, self.advice, self._tables, margin=12)
        board.addStretch()
        board.setStretchFactor(self._tables, 1)
        board.setSpacing(12)
        self.addWidget(scrolling(panel(board)))
        for form in (self.form, self.package_form, self.merge_form):
            self.addWidget(scrolling(panel(column(form, margin=12))))
        for widget in (self.advice, self.result):
            widget.hide()
        self.form.closed.connect(partial(self._done, ""))
        self.package_form.closed.connect(self._done)
        self.merge_form.closed.connect(self._done)
        self.merge_form.wanted.connect(partial(self.setCurrentIndex, 3))
        session.study_changed.connect(partial(self._show_board, "", []))
        session.jobs.changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        free = not self._session.project.read_only and not self._session.jobs.busy
        self.read.setEnabled(free)
        self.merge.setEnabled(free)
        self.package.setEnabled(
            free and bool(self._board and any(standing.session for standing in self._board.standings))
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        self._session.lane.call(partial(read_board, self._session.project), self._draw, self._unreadable)

    def _unreadable(self, error: Exception) -> None:
        if not isinstance(error, EXPECTED):
            self._session.fail(error)
            return
        self._draw(None)
        self.summary.setText(f"The observer study cannot be shown. {explain(error)}")
        self.edit.setEnabled(False)

    def _draw(self, board: Board | None) -> None:
        project, self._board = self._session.project, board
        self.summary.setText(
            board.summary if board else _NO_STUDY if project.study.views else "Import images first."
        )
        change = "Amend the protocol…" if board and board.frozen else "Change the design…"
        self.edit.setText(change if board else "Design the study…")
        self.edit.setEnabled(bool(project.study.views) and not project.read_only)
        for widget in (self.read, self.package, self.merge, self._tables):
            widget.setVisible(board is not None)
        self._enable()
        if board:
            self.progress.draw(board.table)
            self.record.show(board.record.header, board.record.rows)
            show_text(self._aid, board.record.note)
            for place, width in enumerate((140, 140, 620)):
                self._record_view.setColumnWidth(place, width)
            self._record_view.resizeRowsToContents()

    def _edit(self) -> None:
        self._session.lane.call(
            partial(current_plan, self._session.project), self._open_form, self._session.fail
        )

    def _open_form(self, plan: Plan) -> None:
        self.form.fill(plan, bool(self._board and self._board.frozen))
        self.setCurrentIndex(1)

    def _package(self) -> None:
        if self._board:
            self.package_form.fill(self._board)
            self.setCurrentIndex(2)

    def _ask_files(self) -> None:
        start = self._session.project.path.resolve().parent
        kinds = f"Answers (*{SUFFIXES[ANSWERS]});;All files (*)"
        choose(self, "Merge answers files", Mode.ExistingFiles, kinds, self.merge_form.begin, start)

    def _done(self, result: str, advice: list[str]) -> None:
        self._show_board(result, advice)
        self._session.readings_changed.emit()

    def _show_board(self, result: str, advice: list[str]) -> None:
        show_text(self.result, result)
        show_text(self.advice, "\n".join(advice))
        self.setCurrentIndex(0)
        self._refresh()
