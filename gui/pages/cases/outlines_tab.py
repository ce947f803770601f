"""Compares the computer's outlines with the imported ones, and replaces the outlines of all views at once."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QWidget

from sonocadx.engine.core.jobs import Job
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.outlining.display import display_view
from sonocadx.engine.outlining.imported import (
    OutlineAgreement,
    compare_outlines,
    use_imported_outlines,
    views_with_imported_outline,
)
from sonocadx.engine.outlining.outline import outline_again
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import View
from sonocadx.gui.core.controls import button, column, label, panel, row, show_text, table_view
from sonocadx.gui.core.messages import confirm
from sonocadx.gui.core.session import Session
from sonocadx.gui.viewer.viewer import Viewer
from sonocadx.gui.widgets.sharing import share_table
from sonocadx.gui.widgets.table_model import Rows

_AFTERWARDS = (
    "Results that used the old outlines turn stale. Each view keeps its old one among its earlier outlines."
)
_USE = f"Use the imported outline of every view that has one? Those drawn by hand here stay.\n\n{_AFTERWARDS}"
_AGAIN = (
    "Make every automatic outline anew from its click, as this release would? "
    f"Those that a person drew or accepted stay.\n\n{_AFTERWARDS}"
)


class OutlinesTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._project = session, session.project
        self._views: list[View] = []
        self.finding, self.notes, self._offered = label(role="answer"), label(role="muted"), label()
        self.compare = button("Compare with the computer's", self._compare)
        self.use = button(
            "Use the imported outlines…", partial(self._ask, _USE, "Use them", use_imported_outlines)
        )
        self.again = button("Outline again…", partial(self._ask, _AGAIN, "Outline again", outline_again))
        self.model, self.view, self.viewer = Rows(), table_view(), Viewer()
        self.view.setModel(self.model)
        self.view.setAccessibleName("Overlap of the computer's outline with the imported one")
        self.view.setFixedWidth(320)
        self.view.selectionModel().currentRowChanged.connect(self._load_view)
        share_table(self.view)
        self.viewer.reference.show()
        key = label("Dashed blue: the imported outline. Yellow: the outline that the view has now.", "muted")
        picture = column(self.viewer, key, grow=self.viewer)
        self._cases = panel(row(self.view, picture, grow=picture))
        actions = row(self._offered, self.compare, self.use, self.again, grow=self._offered)
        layout = column(actions, self.finding, self.notes, self._cases, grow=self._cases, margin=6)
        layout.addStretch()
        self.setLayout(layout)
        self._cases.hide()
        session.jobs.changed.connect(self._enable)

    def refresh(self) -> None:
        count = len(views_with_imported_outline(self._project))
        views = count_of(len(self._project.study.views), "view")
        self._offered.setText(f"{count:,} of {views} came with an outline.")
        self._enable()

    def _enable(self) -> None:
        free, writable = not self._session.jobs.busy, not self._project.read_only
        offered = any(view.reference for view in self._project.study.views)
        self.compare.setEnabled(free and offered)
        self.use.setEnabled(free and offered and writable)
        self.again.setEnabled(free and writable)

    def _compare(self) -> None:
        job = self._session.when_ready(compare_outlines(self._project))
        self._session.jobs.start(job, self._compared, self._stopped, owner=self)

    def _compared(self, agreement: OutlineAgreement) -> None:
        self.finding.setText(str(agreement))
        show_text(self.notes, " ".join(agreement.notes))
        worst_first = sorted(zip(agreement.dice, agreement.views, strict=True), key=lambda pair: pair[0])
        self._views = [view for _, view in worst_first]
        self.model.show(["Lesion", "Overlap"], [[view.lesion, f"{dice:.2f}"] for dice, view in worst_first])
        self.view.setColumnWidth(0, 200)
        self._cases.show()
        self.view.selectRow(0)

    def _load_view(self, index: QModelIndex) -> None:
        if index.isValid() and (view := self._project.study.view_by_id.get(self._views[index.row()].id)):
            work = partial(display_view, self._project, view)
            self._session.lane.call(work, self.viewer.show_view, self._session.fail, owner=self)

    def _ask(self, question: str, verb: str, work: Callable[[Project], Job[list[str]]]) -> None:
        def start() -> None:
            job = self._session.when_ready(work(self._project))
            self._session.jobs.start(job, self._replaced, self._stopped, owner=self)

        confirm(self, question, verb, start)

    def _replaced(self, notes: list[str]) -> None:
        self.finding.setText(" ".join(notes))
        self.notes.hide()
        self._cases.hide()
        self._session.marks_changed.emit()

    def _stopped(self, error: Exception) -> None:
        self._session.explain_stop(error, self.finding, "Any outlines that were replaced stay so.")
        self._session.marks_changed.emit()
