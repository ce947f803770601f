"""The page on which an observer study is analysed and explored."""

import time
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QLayout, QSplitter, QStackedWidget, QWidget

from sonocadx.engine.agreement.analysis import AGREEMENT, Settings
from sonocadx.engine.agreement.kappa_tables import headline, notes
from sonocadx.engine.agreement.results import Agreement
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.results.analysis import Options
from sonocadx.gui.analysis.invitation import Invitation
from sonocadx.gui.core.controls import action, button, column, label, panel, row, scrolling, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.core.turns import Steps, take_turns
from sonocadx.gui.core.workers import CancelledError
from sonocadx.gui.pages.agreement.diagnosis_tabs import FlipsTab, ProbabilityTab, RocTab, TransferTab
from sonocadx.gui.pages.agreement.form import AgreementForm
from sonocadx.gui.pages.agreement.kappa_tabs import CohortTab, ConfusionTab, GroupsTab, KappaTab, TimeTab
from sonocadx.gui.pages.agreement.rated_lesions import RatedLesions
from sonocadx.gui.pages.agreement.tab import AgreementTab
from sonocadx.gui.widgets.lazy_tabs import LazyTabs
from sonocadx.gui.widgets.sharing import mark

_INVITATION = (
    "Press Run.\n\nThe tables and figures show how far the readings agree, and what their differences do to "
    "the diagnosis.\nClick any cell or point to see its lesions."
)
_TABS = (KappaTab, ConfusionTab, TimeTab, GroupsTab, RocTab, ProbabilityTab, TransferTab, FlipsTab, CohortTab)


class AgreementPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.results: Agreement | None = None
        self._fresh = False
        """Whether a run has begun and shown nothing yet."""
        self._due, self._of_project = 0.0, False
        self.stale = label(role="warning")
        self.form, self.start = AgreementForm(), button("Run", self._run, "primary")
        self.problem, self.headline, self.notes = label(role="warning"), label(), label(role="muted")
        self.pair, self.tabs, self.lesions = QComboBox(), LazyTabs(), RatedLesions(session)
        self.views: dict[str, AgreementTab] = {}
        """Of the tabs that have been chosen."""
        self._lay_out()
        action(self, "Run", "Ctrl+R", self.start.click)
        for signal in (self.pair.currentIndexChanged, self.tabs.currentChanged):
            signal.connect(self._draw)
        self.lesions.case_shown.connect(self._mark_case)
        session.jobs.changed.connect(self._enable)
        self._enable()

    def _lay_out(self) -> None:
        self.pair.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.pair.setMaximumWidth(340)
        self.pair.setAccessibleName("Pair of readings")
        self.pair.setToolTip("The pair of readings that the tabs show in detail.")
        self._excuses = {kind.title: label(role="muted") for kind in _TABS}
        for kind in _TABS:
            self.tabs.add(kind.title, partial(self._make_tab, kind))
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._notes_area = scrolling(self.notes)
        self._notes_area.setFixedHeight(2 * self.notes.fontMetrics().lineSpacing() + 2)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        top = row(self.headline, self.pair, grow=self.headline)
        splitter.addWidget(panel(column(top, self.tabs, self._notes_area, grow=self.tabs)))
        splitter.addWidget(self.lesions)
        # The tables need the most of a small screen. Of a larger one, the images and answers get more.
        spare = max(self.screen().availableGeometry().width() - 1366, 0)
        splitter.setSizes([10 * 880 + 3 * spare, 10 * 470 + 7 * spare])
        self._stack = QStackedWidget()
        self._stack.addWidget(Invitation(self._session, _INVITATION, "a table under Ratings"))
        self._stack.addWidget(splitter)
        controls = row(self.form, self.start, grow=self.form)
        controls.setAlignment(self.start, Qt.AlignmentFlag.AlignBottom)
        self.setLayout(column(controls, self.problem, self.stale, self._stack, grow=self._stack, margin=8))
        self.problem.hide()
        self.stale.hide()

    def _make_tab(self, kind: type[AgreementTab]) -> QLayout:
        self.views[kind.title] = view = kind()
        view.selected.connect(self.lesions.select)
        view.case_chosen.connect(self.lesions.go_to)
        view.pair_chosen.connect(self.pair.setCurrentIndex)
        self._excuses[kind.title].setAlignment(Qt.AlignmentFlag.AlignCenter)
        return column(view, self._excuses[kind.title])

    def showEvent(self, event: QShowEvent) -> None:
        if (
            self.results
            and self.results.complete
            and self._of_project
            and not self._session.project.read_only
        ):
            project = self._session.project
            check = partial(finish, AGREEMENT.why_stale(project, AGREEMENT.ids(project)[0]))
            self._session.lane.call(check, self._show_stale, self._session.fail)

    def _show_stale(self, why: str) -> None:
        show_text(self.stale, why)
        mark(self, stale=bool(why))

    def _enable(self) -> None:
        self.start.setEnabled(not self._session.jobs.busy)

    def _run(self) -> None:
        form = self.form
        lexicon, threshold = form.lexicon.currentData(), form.threshold.value() or None
        settings = Settings.of(form.truth.path, lexicon, form.seed.value(), threshold)
        job = AGREEMENT.run(
            form.ratings.path or self._session.project, settings, Options(author=self._session.author)
        )
        self._of_project = not form.ratings.path
        self._show_stale("")
        self.problem.hide()
        self._fresh = True
        self._session.jobs.start(
            job, lambda result: self._show(result.found), self._stopped, self._show_partial
        )

    def _stopped(self, error: Exception) -> None:
        if self._fresh:  # What is on screen belongs to other settings.
            self.results = None
            self._stack.setCurrentIndex(0)
        if isinstance(error, CancelledError):
            show_text(self.problem, "Cancelled." + " These results are partial." * bool(self.results))
        else:
            self._session.explain(error, self.problem)

    def _show_partial(self, results: Agreement) -> None:
        """Tables grow with the study, so drawing them may take a fifth of the time at most."""
        if (start := time.monotonic()) >= self._due or self._fresh:
            self._show(results)
            self._due = start + 5 * (time.monotonic() - start)

    def _show(self, results: Agreement) -> None:
        self.results = results
        with QSignalBlocker(self.pair):
            if self._fresh:
                self.pair.clear()
            self.pair.addItems([pair.title for pair in results.pairs[self.pair.count() :]])
        if self._fresh:
            self._fresh = False
            self._introduce(results)
        take_turns(self, self._draw_later())

    def _draw_later(self) -> Steps:
        self._draw()
        yield

    def _introduce(self, results: Agreement) -> None:
        mark(self, simulated=results.answers.source.simulated)
        self.headline.setText(headline(results))
        self.notes.setText(" ".join(notes(results)))
        self._notes_area.setVisible(bool(self.notes.text()))
        self.pair.setVisible(bool(results.pairs))
        self._stack.setCurrentIndex(1)
        self.lesions.adopt(results)
        if _TABS[self.tabs.currentIndex()].lacks(results):
            best = next(one for one in (RocTab, KappaTab, CohortTab) if not one.lacks(results))
            self.tabs.setCurrentIndex(_TABS.index(best))

    def _mark_case(self) -> None:
        if _TABS[self.tabs.currentIndex()] is ProbabilityTab:
            self._draw()

    def _draw(self) -> None:
        """Only the tab on screen."""
        if results := self.results:
            view = self.views[_TABS[self.tabs.currentIndex()].title]
            excuse = view.lacks(results)
            show_text(self._excuses[view.title], excuse)
            view.setVisible(not excuse)
            view.results, view.case = results, self.lesions.case or 0
            if results.pairs:
                view.pair = results.pairs[self.pair.currentIndex()]
            if not excuse:
                view.draw()
