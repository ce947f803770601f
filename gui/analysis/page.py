"""A page for one further analysis: its settings, Run, and the latest outcome."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from sonocadx.engine.core.errors import EXPECTED
from sonocadx.engine.core.wording import repeat_verdict
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.results.file import Analysis
from sonocadx.engine.results.store import latest_analysis, repeat_analysis, run_analysis, why_stale
from sonocadx.gui.analysis.invitation import Invitation
from sonocadx.gui.analysis.outcome_view import OutcomeView
from sonocadx.gui.core.controls import action, button, column, label, row, scrolling, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.widgets.sharing import mark

_TABLES = {
    "plan": "a features table under More settings",
    "validation": "another project or a table above",
    "aided": "a table under Readings",
}


class FurtherPage(QWidget):
    """`settings` reads the form, and may raise `InputError`. `table` gives the table chosen, if any."""

    shown = Signal(object)
    """The `Outcome`."""

    def __init__(
        self,
        session: Session,
        kind: str,
        intro: str,
        form: QWidget,
        settings: Callable[[], Any],
        table: Callable[[], Path | None] = lambda: None,
        options: Callable[[], dict[str, Any]] = dict,
    ) -> None:
        super().__init__()
        self.session, self._kind, self._settings, self._table = session, kind, settings, table
        self._options = options
        self.stored: Analysis | None = None
        """The one on screen, unless that was not stored."""
        self.start, self.repeat = button("Run", self._run, "primary"), button("Repeat", self._repeat)
        self.repeat.setToolTip("Run this result again from its recorded settings, and compare.")
        self.problem, self.stale, self.origin = (
            label(role="warning"),
            label(role="warning"),
            label(role="muted"),
        )
        self.view = OutcomeView()
        self._stack = QStackedWidget()
        self._stack.addWidget(Invitation(session, intro, _TABLES.get(kind, "")))
        self._stack.addWidget(scrolling(self.view))
        controls = row(form, self.start, grow=form)
        controls.setAlignment(self.start, Qt.AlignmentFlag.AlignBottom)
        self.body = row(self._stack, grow=self._stack)
        """A page may add a side panel to this."""
        footer = row(self.origin, self.repeat, grow=self.origin)
        self.setLayout(
            column(controls, self.problem, self.stale, self.body, footer, grow=self.body, margin=8)
        )
        for unused in (self.problem, self.stale, self.repeat):
            unused.hide()
        action(self, "Run", "Ctrl+R", self.start.click)
        session.jobs.changed.connect(self._enable)
        self._enable()

    def showEvent(self, event: QShowEvent) -> None:
        if self.stored or not self.view.outcome:
            self._look_up()

    def _enable(self) -> None:
        for one in (self.start, self.repeat):
            one.setEnabled(not self.session.jobs.busy)

    def _look_up(self) -> None:
        project, kind = self.session.project, self._kind

        def find() -> tuple[Analysis | None, str]:
            latest = latest_analysis(project, kind)
            return latest, why_stale(project, latest) if latest else ""

        self.session.lane.call(find, self._found, self._stopped)

    def _found(self, found: tuple[Analysis | None, str]) -> None:
        latest, stale = found
        if latest and not (self.stored and self.stored.id == latest.id):
            self._show(latest.outcome, latest)
        self._show_stale(stale)

    def _show_stale(self, why: str) -> None:
        show_text(self.stale, why)
        mark(self.view, stale=bool(why))

    def _show(self, outcome: Outcome, stored: Analysis | None = None) -> None:
        self.stored = stored
        self.view.draw(outcome)
        self._stack.setCurrentIndex(1)
        self.origin.setText(f"Run by {stored.stamp}." if stored else "")
        self.repeat.setVisible(bool(stored))
        self._show_stale("")
        self.shown.emit(outcome)

    def _run(self) -> None:
        self.problem.hide()
        project = self.session.project
        try:
            table = self._table()
            job = run_analysis(
                self._kind, table or project, self._settings(), None, self.session.author, **self._options()
            )
        except EXPECTED as error:
            self._stopped(error)
            return
        done = self._show if table or project.read_only else lambda _: self._look_up()
        self.session.jobs.start(self.session.when_ready(job), done, self._stopped)

    def _repeat(self) -> None:
        assert self.stored is not None
        job = self.session.when_ready(repeat_analysis(self.session.project, self.stored, **self._options()))
        self.session.jobs.start(job, partial(self._repeated, self.stored), self._stopped)

    def _repeated(self, stored: Analysis, same: bool) -> None:
        self.origin.setText(f"Run by {stored.stamp}. {repeat_verdict(same)}")

    def _stopped(self, error: Exception) -> None:
        self.session.explain(error, self.problem)
