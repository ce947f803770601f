"""A validation shows as its finding and curves, and as a list of its lesions with their images."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QSplitter, QTabWidget

from sonocadx.engine.outlining.display import Display, display_lesion
from sonocadx.engine.results.analysis import Result
from sonocadx.engine.storage.folder import is_project
from sonocadx.engine.storage.project import Project
from sonocadx.engine.validation.results import Validated
from sonocadx.engine.validation.settings import Settings
from sonocadx.gui.analysis.case_list import CaseList
from sonocadx.gui.analysis.case_panel import CasePanel
from sonocadx.gui.analysis.outcome_view import OutcomeView
from sonocadx.gui.analysis.parts import ResultView
from sonocadx.gui.core.controls import column
from sonocadx.gui.core.session import Session


class ValidationView(ResultView[Settings, Validated]):
    def __init__(self, session: Session, locate: Callable[[Settings], Settings]) -> None:
        """`locate` turns the names of a result's files into paths."""
        super().__init__()
        self._locate = locate
        self._found: Validated | None = None
        self._elsewhere: Callable[[str], list[Display]] | None = None
        self._case = 0
        self.overview, self.cases, self.case = OutcomeView(), CaseList(), CasePanel(session)
        self._lesions = QSplitter(childrenCollapsible=False)
        self._lesions.addWidget(self.cases)
        self._lesions.addWidget(self.case)
        self._lesions.setSizes([700, 460])
        self.tabs = QTabWidget(tabBarAutoHide=True)
        self.tabs.addTab(self.overview, "Result")
        self.tabs.addTab(self._lesions, "Lesions")
        self.setLayout(column(self.tabs))
        self.cases.chosen.connect(self._choose)
        self.overview.picked.connect(self._pick)
        self.tabs.currentChanged.connect(self._draw_case)

    def show_result(self, result: Result[Settings, Validated]) -> None:
        """A result of release 0.1.0 kept nothing of single lesions, and so has no list."""
        self._found = found = result.found
        self.overview.show_result(result)
        self.tabs.setTabVisible(self.tabs.indexOf(self._lesions), found is not None)
        if found:
            cohort = self._locate(result.settings).cohort
            self._elsewhere = partial(_images_in, Path(cohort)) if cohort else None
            self._choose(found.retrainings.least_stable)

    def _pick(self, case: int) -> None:
        self._choose(case)
        self.tabs.setCurrentWidget(self._lesions)

    def _choose(self, case: int) -> None:
        self._case = case
        self._draw_case()

    def _draw_case(self) -> None:
        if (found := self._found) and self.tabs.currentWidget() is self._lesions:
            self.cases.draw(found.retrainings, found.data.facts, self._case)
            self.case.draw(
                found.retrainings, self._case, in_project=not found.data.outside, elsewhere=self._elsewhere
            )


def _images_in(path: Path, lesion: str) -> list[Display]:
    if not is_project(path):
        return []
    with closing(Project(path)) as project:
        return display_lesion(project, lesion)
