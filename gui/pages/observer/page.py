"""This is the researcher's side of the reader study: a board of the readers' progress, and its forms."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from sonocadx.engine.core.errors import EXPECTED, explain
from sonocadx.engine.observer.design import Plan, offered_plan
from sonocadx.engine.observer.progress import Board, read_board
from sonocadx.engine.storage.parcel import ANSWERS, SUFFIXES
from sonocadx.gui.core.controls import button, column, label, panel, row, scrolling, show_text, table_view
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.observer.computer_form import ComputerForm
from sonocadx.gui.pages.observer.design import DesignForm
from sonocadx.gui.pages.observer.password_form import PasswordForm
from sonocadx.gui.pages.observer.remote import MergeForm, PackageForm
from sonocadx.gui.widgets.file_choice import Mode, choose
from sonocadx.gui.widgets.sharing import share_table
from sonocadx.gui.widgets.table_model import Rows
from sonocadx.gui.widgets.text_table import TextTableView

_NO_STUDY = (
    "In a reader study, readers describe the same lesions in blinded sessions, weeks apart. "
    "Choose the lexicon, the readers and the lesions to begin."
)


class ObserversPage(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._board: Board | None = None
        self._frames: dict[QWidget, QWidget] = {}
        """What holds each form in the stack."""
        self.summary, self.advice, self.progress = label(), label(role="warning"), TextTableView()
        self.result, self._aid = label(role="heading"), label(role="muted")
        self.form, self.package_form = DesignForm(session), PackageForm(session)
        self.merge_form, self.computer_form = MergeForm(session), ComputerForm(session)
        self.password_form = PasswordForm(session)
        self.read, self.edit = (
            button("Start reading", session.reading_wanted.emit, "primary"),
            button("", self._edit),
        )
        self.package = button("Write a package…", partial(self._open, self.package_form))
        self.merge = button("Merge answers…", self._ask_files)
        self.computer = button("Computer as a reader…", partial(self._open, self.computer_form))
        self.password = button("Password…", partial(self._open, self.password_form))
        self.record, self._record_view = Rows(), table_view()
        self._lay_out()
        self.form.closed.connect(partial(self._done, ""))
        for form in (self.package_form, self.merge_form, self.computer_form, self.password_form):
            form.closed.connect(self._done)
        self.merge_form.wanted.connect(partial(self._show, self.merge_form))
        session.study_changed.connect(self._study_changed)
        session.jobs.changed.connect(self._enable)
        self._enable()

    def _lay_out(self) -> None:
        self._steps = {
            self.read: "Hides every other page until you leave reader mode.",
            self.package: "One file with which a reader reads elsewhere.",
            self.merge: "Add the answers files that readers elsewhere sent back.",
            self.computer: "Let a model read the same lesions, to compare it with the radiologists.",
            self.password: "Ask for a password before anyone leaves reader mode.",
        }
        for step, tip in self._steps.items():
            step.setToolTip(tip)
        self._record_view.setModel(self.record)
        self._record_view.setWordWrap(True)
        self._record_view.setAccessibleName("Record of the reader study")
        share_table(self._record_view)
        record = label("Record", "heading"), self._record_view, self._aid
        self._tables = panel(column(self.progress, *record, grow=self._record_view))
        buttons = row(self.read, self.edit, self.package, self.merge, None, self.computer, self.password)
        board = column(self.summary, buttons, self.result, self.advice, self._tables, margin=12)
        board.addStretch()
        board.setStretchFactor(self._tables, 1)
        board.setSpacing(12)
        self.addWidget(scrolling(panel(board)))
        for form in (self.form, self.package_form, self.merge_form, self.computer_form, self.password_form):
            self._frames[form] = scrolling(panel(column(form, margin=12)))
            self.addWidget(self._frames[form])
        for widget in (self.advice, self.result):
            widget.hide()

    def _show(self, form: QWidget) -> None:
        self.setCurrentWidget(self._frames[form])

    def _enable(self) -> None:
        free = not self._session.project.read_only and not self._session.jobs.busy
        for step in self._steps:
            step.setEnabled(free)
        if not (self._board and any(standing.session for standing in self._board.standings)):
            self.package.setEnabled(False)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        self._session.lane.call(
            partial(read_board, self._session.project), self._draw, self._unreadable, owner=self
        )

    def _unreadable(self, error: Exception) -> None:
        if not isinstance(error, EXPECTED):
            self._session.fail(error)
            return
        self._draw(None)
        self.summary.setText(f"The reader study cannot be shown. {explain(error)}")
        self.edit.setEnabled(False)

    def _draw(self, board: Board | None) -> None:
        project, self._board = self._session.project, board
        self.summary.setText(
            board.summary if board else _NO_STUDY if project.study.views else "Import images first."
        )
        change = "Amend the protocol…" if board and board.frozen else "Change the design…"
        self.edit.setText(change if board else "Design the study…")
        self.edit.setEnabled(bool(project.study.views) and not project.read_only)
        for widget in (*self._steps, self._tables):
            widget.setVisible(board is not None)
        self._enable()
        if board:
            self.progress.draw(board.table)
            self.record.show(board.record.header, board.record.rows)
            computer = f"The computer is a reader too: {board.computer}." if board.computer else ""
            show_text(self._aid, "\n".join(filter(None, [board.record.note, computer])))
            for place, width in enumerate((140, 140, 560)):
                self._record_view.setColumnWidth(place, width)
            self._record_view.resizeRowsToContents()

    def _edit(self) -> None:
        session = self._session
        session.lane.call(partial(offered_plan, session.project), self._open_design, session.fail, owner=self)

    def _open_design(self, plan: Plan) -> None:
        self.form.fill(plan, bool(self._board and self._board.frozen))
        self._show(self.form)

    def _open(self, form: PackageForm | ComputerForm | PasswordForm) -> None:
        if self._board:
            form.fill(self._board)
            self._show(form)

    def _ask_files(self) -> None:
        start = self._session.project.path.resolve().parent
        kinds = f"Answers (*{SUFFIXES[ANSWERS]});;All files (*)"
        choose(self, "Merge answers files", Mode.ExistingFiles, kinds, self.merge_form.begin, start)

    def _study_changed(self) -> None:
        if self.currentWidget() is self._frames[self.form]:  # What is typed there must not be lost.
            self.form.roles.follow_study()
            self.form.setCurrentIndex(0)
        else:
            self._show_board("", [])

    def _done(self, result: str, advice: list[str]) -> None:
        self._show_board(result, advice)
        self._session.readings_changed.emit()

    def _show_board(self, result: str, advice: list[str]) -> None:
        show_text(self.result, result)
        show_text(self.advice, "\n".join(advice))
        self.setCurrentIndex(0)
        self._refresh()
