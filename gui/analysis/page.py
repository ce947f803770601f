"""Every analysis has this page: its stored results, its settings, Run and Repeat, and a view."""

from functools import partial
from typing import Generic

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QInputDialog, QStackedWidget, QWidget

from sonocadx.engine.core.errors import EXPECTED
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.core.jobs import Result as Returned
from sonocadx.engine.results.analysis import Analysis, FoundT, Options, Result, SettingsT, Verdict
from sonocadx.engine.results.listing import Listed, list_results, rename_result
from sonocadx.gui.analysis.invitation import Invitation
from sonocadx.gui.analysis.parts import ResultView, SettingsForm
from sonocadx.gui.analysis.result_picker import ResultPicker
from sonocadx.gui.core.controls import action, button, column, label, row, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.core.turns import after_drawing
from sonocadx.gui.widgets.sharing import mark


class AnalysisPage(QWidget, Generic[SettingsT, FoundT]):
    """The page opens on its latest result, with the settings folded away."""

    shown = Signal(object)
    """This `Result` is now on screen."""

    def __init__(
        self,
        session: Session,
        analysis: Analysis[SettingsT, FoundT],
        form: SettingsForm[SettingsT],
        view: ResultView[SettingsT, FoundT],
        intro: str,
        table_hint: str = "",
    ) -> None:
        """`table_hint` tells the user of an empty project which table would do, and where to choose it."""
        super().__init__()
        self.session, self.analysis, self.form, self.view = session, analysis, form, view
        self.result: Result[SettingsT, FoundT] | None = None
        """The result on screen, unless that is partial."""
        self._running = self._showing_partial = False
        self.picker = ResultPicker()
        self.start = button("Run", self._run, "primary")
        self.repeat, self.rename = button("Repeat", self._repeat), button("Rename…", self._ask_name)
        self.repeat.setToolTip("Run this result again from its recorded settings, and compare.")
        self.unfold = button("Settings", lambda: None)
        self.unfold.setCheckable(True)
        self.unfold.setChecked(True)
        self.unfold.toggled.connect(form.setVisible)
        self.problem, self.stale, self.origin = (
            label(role="warning"),
            label(role="warning"),
            label(role="muted"),
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(Invitation(session, intro, table_hint))
        self._stack.addWidget(view)
        self.banners = column(self.problem, self.stale)
        """A page may add a message of its own to this."""
        self.body = row(self._stack, grow=self._stack)
        """A page may add a side panel to this."""
        bar = row(self.picker, self.rename, self.repeat, self.unfold, self.start, grow=self.picker)
        self.setLayout(column(bar, form, self.banners, self.body, self.origin, grow=self.body, margin=8))
        self.problem.hide()
        self.stale.hide()
        action(self, "Run", "Ctrl+R", self.start.click)
        self.picker.chosen.connect(self.open_result)
        session.jobs.changed.connect(self._enable)
        self._enable()

    def showEvent(self, event: QShowEvent) -> None:
        self._list_results()

    def _enable(self) -> None:
        idle, stored = not self.session.jobs.busy, bool(self.picker.selected)
        self.start.setEnabled(idle)
        self.picker.setEnabled(not self._running and bool(self.picker.results))
        self.repeat.setEnabled(idle and stored)
        self.rename.setEnabled(stored and not self.session.project.read_only)

    def options(self) -> Options:
        session = self.session
        return Options(
            scheduler=self.form.scheduler(),
            author=session.author,
            live=self.view.live,
            keep_in=session.project,
        )

    def _run(self) -> None:
        try:
            source = self.form.chosen_table() or self.session.project
            job = self.analysis.run(source, self.form.settings(), self.options())
        except EXPECTED as error:
            self.explain(error)
        else:
            self.start_run(job)

    def start_run(self, job: Job[Result[SettingsT, FoundT]]) -> None:
        """Start any job that ends in a new result of this page's analysis."""
        self.problem.hide()
        self._running = True
        show = self._show_partial if self.view.live else None
        self.session.jobs.start(self._when_ready(job), self._finished, self._stopped, show, owner=self)

    def _when_ready(self, job: Job[Returned]) -> Job[Returned]:
        return self.session.when_ready(job) if self.analysis.compiled else job

    def _show_partial(self, found: FoundT) -> None:
        if not self._showing_partial:
            self._showing_partial, self.result = True, None
            self.picker.select("")
            self.origin.clear()
            self._show_stale("")
            self._stack.setCurrentWidget(self.view)
        self.view.show_partial(found)

    def _finished(self, result: Result[SettingsT, FoundT]) -> None:
        self._running = False
        self.show_result(result)
        self._list_results()
        self.session.marks_changed.emit()  # Views that lacked an outline may now have one.

    def _stopped(self, error: Exception) -> None:
        self._running = False
        consequence = "These results are partial, and were not stored." if self._showing_partial else ""
        self.session.explain_stop(error, self.problem, consequence)
        self._enable()

    def show_result(self, result: Result[SettingsT, FoundT]) -> None:
        self.result, self._showing_partial = result, False
        self.picker.select(result.id)
        self.unfold.setChecked(False)
        self.origin.setText(f"Run by {result.stamp}." if result.id else "This result is not stored.")
        mark(self.view, simulated=result.outcome.simulated)
        self._show_stale("")
        self._stack.setCurrentWidget(self.view)
        self.view.show_result(result)
        self._enable()
        self.shown.emit(result)

    def _list_results(self) -> None:
        listing = partial(list_results, self.session.project, self.analysis)
        self.session.lane.call(listing, self._listed, self.explain, owner=self)

    def _listed(self, results: list[Listed]) -> None:
        self.picker.fill(results, self.result.id if self.result else "")
        self._enable()
        if self.result:
            self._check_stale()
        elif results and not (self._running or self._showing_partial):
            self.open_result(results[0].id)

    def open_result(self, id_: str) -> None:
        self.problem.hide()
        self.picker.select(id_)
        opening = partial(self.analysis.open, self.session.project, id_)
        self.session.lane.call(opening, self._opened, self._not_opened, owner=self)

    def _opened(self, result: Result[SettingsT, FoundT]) -> None:
        if self.picker.selected and self.picker.selected.id == result.id and not self._running:
            self.form.restore(result.settings)
            self.show_result(result)
            after_drawing(self, self._check_stale)

    def _not_opened(self, error: Exception) -> None:
        self.picker.select(self.result.id if self.result else "")
        self.explain(error)

    def _check_stale(self) -> None:
        """Comparing may have to measure every lesion, so it is a job that gives way to any other."""
        if self.result and self.result.id and not self.session.jobs.busy:
            job = self.analysis.why_stale(self.session.project, self.result.id)
            done = partial(self._checked, self.result.id)
            self.session.jobs.start(job, done, self.explain, gives_way=True, owner=self)

    def _checked(self, id_: str, why: str) -> None:
        if self.result and self.result.id == id_:
            self._show_stale(why)

    def _show_stale(self, why: str) -> None:
        show_text(self.stale, why)
        mark(self.view, stale=bool(why))

    def _repeat(self) -> None:
        if listed := self.picker.selected:
            self.problem.hide()
            job = self._when_ready(self.analysis.repeat(self.session.project, listed.id, self.options()))
            self.session.jobs.start(job, partial(self._repeated, listed), self.explain, owner=self)

    def _repeated(self, listed: Listed, verdict: Verdict) -> None:
        if verdict.same:
            self.origin.setText(f"Run by {listed.stamp}. {verdict.sentence}")
        else:
            show_text(self.problem, verdict.sentence)
        self._check_stale()  # Repeating may have cut the check short.

    def _ask_name(self) -> None:
        if listed := self.picker.selected:
            dialog = QInputDialog(self)
            dialog.setWindowTitle("Rename the result")
            dialog.setLabelText("Name:")
            dialog.setTextValue(listed.name)
            dialog.textValueSelected.connect(partial(self._rename, listed.id))
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    def _rename(self, id_: str, name: str) -> None:
        renaming = partial(rename_result, self.session.project, id_, name)
        self.session.lane.call(renaming, lambda _: self._list_results(), self.explain, owner=self)

    def explain(self, error: Exception) -> None:
        self.session.explain(error, self.problem)
