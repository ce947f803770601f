"""The page on which the repeatability study is run and explored."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QSplitter, QStackedWidget, QWidget

from sonocadx.engine.errors import EXPECTED, InputError, explain
from sonocadx.engine.jobs import Job
from sonocadx.engine.reports.repeatability import headline
from sonocadx.engine.reports.results import Results, summarise, with_thresholds
from sonocadx.engine.study.runs import Run, Settings
from sonocadx.engine.workflows.staleness import run_staleness
from sonocadx.gui.plots.base import Shown
from sonocadx.gui.session import Session
from sonocadx.gui.widgets.case_panel import CasePanel
from sonocadx.gui.widgets.parts import action, button, column, label, panel, row, show_text
from sonocadx.gui.widgets.result_tabs import ResultTabs
from sonocadx.gui.widgets.run_form import RunForm
from sonocadx.gui.widgets.sharing import mark
from sonocadx.gui.widgets.stored_runs import StoredRuns
from sonocadx.gui.workers import CancelledError

_INVITATION = (
    "Press Run.\n\nEach classifier is trained again and again on bootstrap samples of the lesions, "
    "and tested on those left out.\nThe tables and figures then show how far each lesion's output moves."
)


class AnalysePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.results: Results | None = None
        self._case, self._case_chosen = 0, False
        self.form, self.start, self.runs = RunForm(), button("Run", self._run, "primary"), StoredRuns(session)
        self.stale = label(role="warning")
        self.problem, self.headline, self.protocol = label(role="warning"), label(), QComboBox()
        self.tabs, self.case_panel = ResultTabs(), CasePanel(session)
        self._lay_out()
        action(self, "Run", "Ctrl+R", self.start.click)
        self.protocol.activated.connect(self._draw)
        self.tabs.case_clicked.connect(self._choose_case)
        self.tabs.ranking.thresholds_changed.connect(self._recount)
        self.case_panel.edit_wanted.connect(session.lesion_wanted)
        self.runs.chosen.connect(self._reopen)
        session.jobs.changed.connect(self._enable)
        self.runs.refresh()
        self._enable()

    def showEvent(self, event: QShowEvent) -> None:
        self._check_stale()

    def _lay_out(self) -> None:
        self.protocol.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.protocol.setToolTip("The protocol that the figures, the cases and Table 5 show.")
        self.protocol.setAccessibleName("Protocol shown")
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(panel(column(row(self.headline, self.protocol, grow=self.headline), self.tabs)))
        splitter.addWidget(self.case_panel)
        for place, share in enumerate((7, 3)):
            splitter.setStretchFactor(place, share)
        splitter.setSizes([7000, 3000])
        invitation = label(_INVITATION, "muted")
        invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        for page in (invitation, splitter):
            self._stack.addWidget(page)
        side = panel(column(self.form, self.start, label("Stored runs", "heading"), self.runs), 205)
        self.setLayout(
            layout := row(side, column(self.problem, self.stale, self._stack, grow=self._stack), margin=8)
        )
        layout.setSpacing(12)
        self.problem.hide()
        self.stale.hide()

    def _enable(self) -> None:
        for widget in (self.start, self.runs):
            widget.setEnabled(not self._session.jobs.busy)

    def _run(self) -> None:
        form = self.form
        try:
            job = self._study(
                form.settings(self.tabs.ranking.thresholds()), form.features(), form.scheduler()
            )
        except InputError as error:
            self._explain(error)
            return
        self.problem.hide()
        self.runs.clearSelection()
        self.results = None
        self.stale.hide()
        self._session.jobs.start(self._session.when_ready(job), self._finished, self._stopped, self._show)

    def _study(self, settings: Settings, features: Path | None, scheduler: str | None) -> Job[Results]:
        # Imported here, in the worker: numba would hold up the launch.
        from sonocadx.engine.workflows.repeatability import study_repeatability

        project, author = self._session.project, self._session.author
        job = study_repeatability(settings, project, features, live=True, author=author, scheduler=scheduler)
        return (yield from job)

    def _finished(self, results: Results) -> None:
        self._show(results)
        if results.run.settings.thresholds != self.tabs.ranking.thresholds():
            self._recount()
        self.runs.refresh(results.run.info.id)
        self._session.marks_changed.emit()

    def _stopped(self, error: Exception) -> None:
        self._stack.setCurrentIndex(self.results is not None)
        self._explain(error)
        self._session.marks_changed.emit()

    def _explain(self, error: Exception) -> None:
        if isinstance(error, CancelledError):
            show_text(
                self.problem,
                "Cancelled." + " These results are partial, and were not stored." * bool(self.results),
            )
        elif isinstance(error, EXPECTED):
            show_text(self.problem, explain(error))
        else:
            self._session.fail(error)

    def _show(self, results: Results) -> None:
        fresh = self.results is None or self.results.run.info.id != results.run.info.id
        self.results = results
        if fresh:
            self._stale_found(results.run, "")
            self._case_chosen = False
            self.protocol.clear()
            self.protocol.addItems([str(one.protocol) for one in results.protocols])
            self.protocol.setCurrentIndex(results.reference)
            self.headline.setText(headline(results))
            self._stack.setCurrentIndex(1)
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

    def _recount(self) -> None:
        # During a run the next partial result would replace it, so the end of the run recounts instead.
        if (before := self.results) and not self._session.jobs.busy:
            work = partial(with_thresholds, before.run, self.tabs.ranking.thresholds())
            self._session.lane.call(work, self._recounted, self._explain)

    def _recounted(self, results: Results) -> None:
        if self.results and self.results.run.info.id == results.run.info.id:
            self._show(results)

    def _reopen(self, id_: str) -> None:
        project = self._session.project
        self._session.lane.call(lambda: summarise(project.load_run(id_)), self._reopened, self._explain)

    def _reopened(self, results: Results) -> None:
        if not self._session.jobs.busy:
            self.problem.hide()
            self.form.restore(results.run)
            self.tabs.ranking.adopt(results.run.settings.thresholds)
            self._show(results)
            self._check_stale()

    def _check_stale(self) -> None:
        session = self._session
        if self.results and not session.jobs.busy:
            run = self.results.run
            job = run_staleness(session.project, run)
            session.jobs.start(job, partial(self._stale_found, run), session.fail, gives_way=True)

    def _stale_found(self, run: Run, why: str) -> None:
        if self.results and self.results.run.info.id == run.info.id:
            show_text(self.stale, why)
            mark(self, stale=bool(why))
