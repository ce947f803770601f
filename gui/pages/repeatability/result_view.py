"""One repeatability run on screen: its headline, tabs and open case, and whether it is stale."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QSplitter, QWidget

from sonocadx.engine.repeatability.analysis import REPEATABILITY
from sonocadx.engine.repeatability.results import Results
from sonocadx.engine.repeatability.tables import headline
from sonocadx.gui.core.controls import column, label, panel, row, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.repeatability.case_panel import CasePanel
from sonocadx.gui.pages.repeatability.result_tabs import ResultTabs
from sonocadx.gui.plots.base import Shown
from sonocadx.gui.widgets.sharing import mark


class ResultView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.results: Results | None = None
        self._case, self._case_chosen = 0, False
        self.stale, self.headline, self.protocol = label(role="warning"), label(), QComboBox()
        self.tabs, self.case_panel = ResultTabs(), CasePanel(session)
        self.protocol.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.protocol.setToolTip("The protocol that the figures, the cases and Table 5 show.")
        self.protocol.setAccessibleName("Protocol shown")
        top = row(self.headline, self.protocol, grow=self.headline)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(panel(column(self.stale, top, self.tabs, grow=self.tabs)))
        splitter.addWidget(self.case_panel)
        for place, share in enumerate((7, 3)):
            splitter.setStretchFactor(place, share)
        splitter.setSizes([7000, 3000])
        self.setLayout(column(splitter))
        self.stale.hide()
        self.protocol.activated.connect(self._draw)
        self.tabs.case_clicked.connect(self._choose_case)
        self.case_panel.edit_wanted.connect(session.lesion_wanted)

    @property
    def run_id(self) -> str:
        return self.results.run.info.id if self.results else ""

    def draw(self, results: Results) -> None:
        fresh = self.run_id != results.run.info.id
        self.results = results
        if fresh:
            self._show_stale("")
            self._case_chosen = False
            self.protocol.clear()
            self.protocol.addItems([str(one.protocol) for one in results.protocols])
            self.protocol.setCurrentIndex(results.reference)
            self.headline.setText(headline(results))
        if not self._case_chosen and (fresh or results.complete):
            self._case = results.least_repeatable
        self._draw()

    def _draw(self) -> None:
        if self.results:
            shown = Shown(self.results, self.results.protocols[self.protocol.currentIndex()], self._case)
            self.tabs.draw(shown)
            self.case_panel.draw(shown)

    def _choose_case(self, case: int) -> None:
        self._case, self._case_chosen = case, True
        self._draw()

    def check_stale(self) -> None:
        session = self._session
        if self.results and not session.jobs.busy and self.run_id in session.project.run_ids():
            job = REPEATABILITY.why_stale(session.project, self.results.run.info.id)
            session.jobs.start(job, partial(self._checked, self.run_id), session.fail, gives_way=True)

    def _checked(self, run_id: str, why: str) -> None:
        if run_id == self.run_id:
            self._show_stale(why)
        if why:
            self._session.marks_changed.emit()  # The check outlines what is new.

    def _show_stale(self, why: str) -> None:
        show_text(self.stale, why)
        mark(self, stale=bool(why))
