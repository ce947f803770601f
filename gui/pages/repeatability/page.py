"""The page on which the repeatability study is run and explored."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.repeatability.results import Results, summarise, with_thresholds
from sonocadx.engine.storage.checkpoint_file import Unfinished
from sonocadx.engine.storage.project import Project
from sonocadx.gui.analysis.invitation import Invitation
from sonocadx.gui.core.controls import action, button, column, label, panel, row, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.repeatability.form import RunForm
from sonocadx.gui.pages.repeatability.result_view import ResultView
from sonocadx.gui.pages.repeatability.resume_offer import ResumeOffer
from sonocadx.gui.pages.repeatability.stored_runs import StoredRuns

_INVITATION = (
    "Press Run, or choose a stored run.\n\n"
    "Each classifier is trained again and again on bootstrap samples of the lesions, "
    "and tested on those left out.\nThe tables and figures then show how far each lesion's output moves."
)


def _workflow(module: str, name: str, *arguments: Any, **options: Any) -> Job[Any]:
    """Imported by the worker that runs it: numba would hold up the window."""
    function = getattr(import_module(f"sonocadx.engine.repeatability.{module}"), name)
    return (yield from function(*arguments, **options))


def _reopened(project: Project, id_: str) -> Job[Results]:
    yield Progress("Opening the run", 0, 0)
    return summarise(project.load_run(id_))


class AnalysePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.form, self.view, self.runs = RunForm(), ResultView(session), StoredRuns(session)
        self.tabs, self.case_panel, self.headline = self.view.tabs, self.view.case_panel, self.view.headline
        self.start, self.repeat = button("Run", self._run, "primary"), button("Repeat", self._repeat)
        self.repeat.setToolTip("Run the selected result again from its recorded settings, and compare.")
        self.problem, self.verdict, self.offer = label(role="warning"), label(), ResumeOffer(session)
        self._lay_out()
        action(self, "Run", "Ctrl+R", self.start.click)
        self.tabs.ranking.thresholds_changed.connect(self._recount)
        self.runs.chosen.connect(self._reopen)
        self.runs.filled.connect(self._enable)
        self.offer.accepted.connect(self._resume)
        session.jobs.changed.connect(self._enable)
        self.runs.refresh()
        self.offer.refresh()
        self._enable()

    @property
    def results(self) -> Results | None:
        return self.view.results

    def showEvent(self, event: QShowEvent) -> None:
        self.view.check_stale()

    def _lay_out(self) -> None:
        self._stack = QStackedWidget()
        self._stack.addWidget(Invitation(self._session, _INVITATION, "a features table under Data"))
        self._stack.addWidget(self.view)
        stored = row(label("Stored runs", "heading", wrap=False), None, self.repeat)
        side = panel(column(self.form, self.start, stored, self.runs, grow=self.runs), 205)
        main = column(self.problem, self.offer, self.verdict, self._stack, grow=self._stack)
        self.setLayout(layout := row(side, main, margin=8))
        layout.setSpacing(12)
        self._hide_messages()

    def _hide_messages(self) -> None:
        self.problem.hide()
        self.verdict.hide()

    def _enable(self) -> None:
        idle = not self._session.jobs.busy
        for widget in (self.start, self.runs, self.offer):
            widget.setEnabled(idle)
        self.repeat.setEnabled(idle and bool(self.runs.selected))

    def _run(self) -> None:
        try:
            settings, features = self.form.settings(self.tabs.ranking.thresholds()), self.form.chosen_table()
        except InputError as error:
            self._explain(error)
        else:
            self._study("study_repeatability", settings, self._session.project, features)

    def _resume(self, run: Unfinished) -> None:
        self.tabs.ranking.adopt(run.settings.thresholds)
        self._study("resume_run", self._session.project, run.key, then=self.view.check_stale)

    def _study(self, name: str, *arguments: Any, then: Callable[[], None] = lambda: None) -> None:
        session = self._session
        self._hide_messages()
        self.offer.hide()
        self.runs.clearSelection()
        self.view.results = None
        how = {"live": True, "author": session.author, "scheduler": self.form.scheduler()}
        job = session.when_ready(_workflow("run", name, *arguments, **how))
        session.jobs.start(job, partial(self._finished, then), self._stopped, self._show)

    def _finished(self, then: Callable[[], None], results: Results) -> None:
        self._show(results)
        if results.run.settings.thresholds != self.tabs.ranking.thresholds():
            self._recount()
        self.runs.refresh(results.run.info.id)
        self._ended()
        then()

    def _stopped(self, error: Exception) -> None:
        self._stack.setCurrentIndex(self.results is not None)
        consequence = "These results are partial, and were not stored." * bool(self.results)
        self._session.explain_stop(error, self.problem, consequence)
        self._ended()

    def _ended(self) -> None:
        self.offer.refresh()
        self._session.marks_changed.emit()

    def _explain(self, error: Exception) -> None:
        self._session.explain(error, self.problem)

    def _show(self, results: Results) -> None:
        self._stack.setCurrentIndex(1)
        self.view.draw(results)

    def _recount(self) -> None:
        # During a run the next partial result would replace it, so the end of the run recounts instead.
        session = self._session
        if not self.results or session.jobs.busy:
            return
        run, typed = self.results.run, self.tabs.ranking.thresholds()
        wanted = {name: value for name, value in typed.items() if name in run.settings.classifiers}
        if not run.tallies:
            session.lane.call(partial(with_thresholds, run, wanted), self._recounted, self._explain)
        elif wanted != run.settings.thresholds:  # It has kept no outputs, so they are worked out again.
            job = _workflow("run", "recount", run, wanted, scheduler=self.form.scheduler())
            session.jobs.start(job, self._recounted_at_length, self._explain)

    def _recounted(self, results: Results) -> None:
        if self.view.run_id == results.run.info.id:
            self._show(results)

    def _recounted_at_length(self, results: Results) -> None:
        self._recounted(results)
        self._recount()  # The threshold may have moved on.

    def _reopen(self, id_: str) -> None:
        session = self._session
        self._hide_messages()
        job = session.when_ready(_reopened(session.project, id_))
        session.jobs.start(job, self._loaded, self._explain, gives_way=True)

    def _loaded(self, results: Results) -> None:
        if not self._session.jobs.busy and self.runs.selected == results.run.info.id:
            self.form.restore(results.run)
            self.tabs.ranking.adopt(results.run.settings.thresholds)
            self._show(results)
            self.view.check_stale()

    def _repeat(self) -> None:
        session, scheduler = self._session, self.form.scheduler()
        self._hide_messages()
        job = _workflow("repeat", "repeat_run", session.project, self.runs.selected, scheduler=scheduler)
        session.jobs.start(session.when_ready(job), self._repeated, self._explain)

    def _repeated(self, repeated: Any) -> None:
        self.view.check_stale()  # Repeat may have cut the check short.
        show_text(self.verdict if repeated.same else self.problem, repeated.sentence)
