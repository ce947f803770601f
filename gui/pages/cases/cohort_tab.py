"""Shows the cohort table, with a column for each site or for each level of another variable."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QWidget

from sonocadx.engine.cohort.case_table import CaseTable
from sonocadx.engine.cohort.summary import project_cohort
from sonocadx.engine.cohort.variables import PATHOLOGY, SITE
from sonocadx.engine.render.table import TextTable
from sonocadx.gui.core.controls import column, label, panel, row, scrolling, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.widgets.text_table import TextTableView


class CohortTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.by, self.table, self.problem = QComboBox(), TextTableView(), label(role="warning")
        self.by.setAccessibleName("A column for each")
        self.by.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.by.currentIndexChanged.connect(self._load)
        sheet = scrolling(panel(column(self.table, None)))
        choice = row(label("A column for each", wrap=False), self.by, None)
        self.setLayout(column(choice, self.problem, sheet, grow=sheet, margin=6))
        self.problem.hide()

    def show_table(self, table: CaseTable) -> None:
        with QSignalBlocker(self.by):
            chosen = self.by.currentData() or SITE
            self.by.clear()
            self.by.addItem("Pathology", PATHOLOGY)
            for known in table.variables:
                self.by.addItem(known.title, known.name)
            self.by.setCurrentIndex(max(self.by.findData(chosen), 0))
        self._load()

    def _load(self) -> None:
        work = partial(project_cohort, self._session.project, "", self.by.currentData())
        self._session.lane.call(work, self._loaded, self._failed, owner=self)

    def _loaded(self, table: TextTable) -> None:
        show_text(self.problem, "")
        self.table.show()
        self.table.draw(table)

    def _failed(self, error: Exception) -> None:
        self.table.hide()
        self._session.explain(error, self.problem)
