"""The case table is the page on which a cohort is looked over and curated."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from sonocadx.engine.cohort.case_table import CaseTable, case_table, totals
from sonocadx.engine.cohort.confounding import confounding_warnings
from sonocadx.engine.cohort.draft import next_steps
from sonocadx.engine.cohort.take_in import TakenIn
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.storage.project import Project
from sonocadx.gui.core.controls import button, column, label, row, show_text
from sonocadx.gui.core.messages import tell
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.cases.cohort_tab import CohortTab
from sonocadx.gui.pages.cases.copies_tab import CopiesTab
from sonocadx.gui.pages.cases.lesions_tab import LesionsTab
from sonocadx.gui.pages.cases.outlines_tab import OutlinesTab
from sonocadx.gui.pages.cases.site_dialog import SiteDialog


class _Contents(NamedTuple):
    table: CaseTable
    totals: str
    warnings: list[str]
    steps: Mapping[str, str]


def _contents(project: Project) -> _Contents:
    with project.marking:
        table = case_table(project)
        warnings = confounding_warnings(project, [case.case for case in table.rows if not case.excluded])
        return _Contents(table, totals(table.rows), warnings, next_steps(project))


class CasesPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._table = session, CaseTable([], [])
        self._loading = self._again = False
        self.totals, self.warnings = label("Reading the lesions…", "answer"), label(role="warning")
        self.take_in = button("Take in another project…", self._ask_to_take_in)
        self.take_in.setEnabled(not session.project.read_only)
        self.lesions, self.cohort = LesionsTab(session), CohortTab(session)
        self.copies, self.outlines = CopiesTab(session), OutlinesTab(session)
        self.tabs = QTabWidget()
        titles = "Lesions", "Cohort table", "Near-copies", "Outlines"
        for tab, title in zip((self.lesions, self.cohort, self.copies, self.outlines), titles, strict=True):
            self.tabs.addTab(tab, title)
        heading = row(self.totals, self.take_in, grow=self.totals)
        self.setLayout(column(heading, self.warnings, self.tabs, grow=self.tabs, margin=8))
        self.warnings.hide()
        self.tabs.currentChanged.connect(self._refresh_tab)
        for changed in (session.study_changed, session.marks_changed):
            changed.connect(self._load)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._load()

    def _load(self) -> None:
        if self._loading:
            self._again = True
        elif self.isVisible():
            self._loading, self._again, project = True, False, self._session.project
            self._session.lane.call(lambda: _contents(project), self._loaded, self._failed, owner=self)

    def _loaded(self, contents: _Contents) -> None:
        self._loading, self._table = False, contents.table
        self.totals.setText(
            contents.totals if contents.table.rows else "There are no lesions yet. Import some."
        )
        show_text(self.warnings, "\n".join(contents.warnings))
        self.lesions.show_table(contents.table, contents.steps)
        self._refresh_tab()
        if self._again:
            self._load()

    def _failed(self, error: Exception) -> None:
        self._loading = False
        self._session.explain(error, self.warnings)

    def _refresh_tab(self) -> None:
        shown = self.tabs.currentWidget()
        if shown is self.cohort:
            self.cohort.show_table(self._table)
        elif shown is self.copies:
            self.copies.refresh()
        elif shown is self.outlines:
            self.outlines.refresh()

    def _ask_to_take_in(self) -> None:
        dialog = SiteDialog(self._session, self)
        dialog.requested.connect(self._start_taking_in)
        dialog.open()

    def _start_taking_in(self, job: Job[TakenIn]) -> None:
        self._session.jobs.start(job, self._taken_in, self._session.fail, owner=self)

    def _taken_in(self, taken: TakenIn) -> None:
        self._session.study_changed.emit()
        self._session.readings_changed.emit()
        self._session.outline_all()
        tell(self, "\n\n".join([str(taken), *taken.notes]))
