"""On these forms the researcher writes a package, and settles a merge's conflicts."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QFileDialog, QFormLayout, QLineEdit

from sonocadx.engine.observer.progress import Board
from sonocadx.engine.observer.remote.merge import Conflict, Merged, merge
from sonocadx.engine.observer.remote.merge_tables import conflicts_table, merge_summary
from sonocadx.engine.observer.remote.write_package import Packaged, write_package
from sonocadx.engine.storage.parcel import PACKAGE, file_name
from sonocadx.engine.study.reconcile import KEEP_FILE, KEEP_PROJECT
from sonocadx.gui.core.controls import button, column, label, panel, row, table_view, ticked
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.observer.step_form import StepForm
from sonocadx.gui.widgets.path_field import PathField
from sonocadx.gui.widgets.sharing import share_table
from sonocadx.gui.widgets.table_model import Rows

_ABOUT_PACKAGES = (
    "A package is one file for one reader, who opens it in sonocadx and sends back a small answers file. "
    "It holds the de-identified images, the questions and that reader's order of cases, with what the "
    "design shows, and no name or other reader's answer. Only the teaching cases come with their "
    "pathology.\n\nAfter the first package, as after the first answer, a change to the design is an "
    "amendment."
)
_ABOUT_CONFLICTS = (
    "These cases were answered twice in one session, as when it is read in two places. Choose which answer "
    "counts; the earlier one was given without the memory of the case. The other is set aside, not deleted."
)


class PackageForm(StepForm):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._default = session.project.path.resolve().parent
        self.reader = QComboBox()
        self.aided = ticked("Include the aided sessions, and with them the computer's outputs")
        self.out = PathField("Folder for the package", str(self._default), QFileDialog.FileMode.Directory)
        self.write = button("Write the package", self._write, "primary")
        fields = QFormLayout()
        fields.addRow("Reader", self.reader)
        fields.addRow("Folder", self.out)
        content = column(
            *(label("A package for a reader elsewhere", "heading"), label(_ABOUT_PACKAGES)),
            *(fields, self.aided, row(self.write, self.cancel, None), self.problem, None),
        )
        content.setSpacing(12)
        self.setLayout(row(panel(content, 760), None))
        session.jobs.changed.connect(self._enable)

    def _enable(self) -> None:
        for control in (self.write, self.cancel):
            control.setEnabled(not self._session.jobs.busy)

    def fill(self, board: Board) -> None:
        self.reader.clear()
        self.reader.addItems([standing.reader for standing in board.standings if standing.session])
        self.aided.setVisible(board.has_aided)
        self.problem.hide()

    def _write(self) -> None:
        session, reader = self._session, self.reader.currentText()
        out = (self.out.path or self._default) / file_name(reader, PACKAGE)
        job = write_package(session.project, reader, out, self.aided.isChecked(), session.author)
        self.problem.hide()
        session.jobs.start(job, self._written, self._refused, owner=self)

    def _written(self, packaged: Packaged) -> None:
        self.closed.emit(str(packaged), packaged.notes)


class MergeForm(StepForm):
    wanted = Signal()
    """There are conflicts to settle."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._paths: Sequence[Path] = ()
        self._merged = Merged([], [], 0, [])
        self._keep: dict[Conflict, str] = {}
        self.summary, self.detail = label(role="heading"), label()
        self.rows, self.view = Rows(), table_view()
        self.view.setModel(self.rows)
        self.view.setAccessibleName("Conflicts")
        share_table(self.view)
        self.view.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.view.setWordWrap(True)
        self.view.verticalHeader().setDefaultSectionSize(3 * self.fontMetrics().lineSpacing() + 6)
        self.keep = {
            side: button(f"Keep the {side}'s", partial(self._choose, side))
            for side in (KEEP_PROJECT, KEEP_FILE)
        }
        self.reason = QLineEdit(placeholderText="The reason, which is recorded")
        self.reason.setAccessibleName("Reason")
        self.settle = button("Merge", self._run, "primary")
        self.setLayout(
            column(
                *(self.summary, label(_ABOUT_CONFLICTS), self.view, self.detail),
                row(label("For the selected rows:", wrap=False), *self.keep.values(), None),
                *(row(self.reason, self.settle, self.cancel, grow=self.reason), self.problem),
                grow=self.view,
            )
        )
        self.view.selectionModel().currentRowChanged.connect(lambda at: self._describe(at.row()))

    def begin(self, paths: Sequence[Path]) -> None:
        self._paths, self._keep = paths, {}
        self.reason.clear()
        self._run()

    def _run(self) -> None:
        session = self._session
        self.problem.hide()
        self.settle.setEnabled(False)
        job = merge(session.project, self._paths, dict(self._keep), self.reason.text(), session.author)
        session.jobs.start(job, self._ran, self._failed, owner=self)

    def _failed(self, error: Exception) -> None:
        if self._keep:
            self._refused(error)
            self._draw()
        else:
            self._session.fail(error)

    def _ran(self, merged: Merged) -> None:
        if not merged.conflicts:
            self.closed.emit(merge_summary(merged), merged.notes)
            return
        self._merged = merged
        self.summary.setText(merge_summary(merged))
        self._draw()
        for place, width in enumerate((80, 120, 120, 120, 340, 340)):
            self.view.setColumnWidth(place, width)
        self.view.selectRow(0)
        self._describe(0)
        self.wanted.emit()

    def _draw(self) -> None:
        table, kept = (
            conflicts_table(self._merged),
            [self._keep.get(conflict) for conflict in self._merged.conflicts],
        )
        rows = [[side or "?", *cells] for side, cells in zip(kept, table.rows, strict=True)]
        self.rows.show(["Keep", *table.header], rows)
        self.settle.setEnabled(all(kept))

    def _describe(self, place: int) -> None:
        if 0 <= place < len(self._merged.conflicts):
            conflict = self._merged.conflicts[place]
            self.detail.setText(
                f"In the project: {conflict.in_project[:600]}\nIn the file: {conflict.in_file[:600]}"
            )

    def _choose(self, side: str) -> None:
        chosen = self.view.selectionModel().selectedRows()
        self._keep |= {self._merged.conflicts[at.row()]: side for at in chosen}
        self._draw()
