"""This view shows a reader study's finding, tabs of detail, and the lesions behind any cell or point."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QLayout, QSplitter, QStackedWidget

from sonocadx.engine.agreement.lesions import Selection
from sonocadx.engine.agreement.results import Agreement, AgreementStudy
from sonocadx.engine.agreement.run import Settings
from sonocadx.engine.agreement.wording import study_size
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.results.analysis import Result
from sonocadx.gui.analysis.finding import Finding
from sonocadx.gui.analysis.outcome_view import OutcomeView
from sonocadx.gui.analysis.parts import ResultView
from sonocadx.gui.core.controls import column, label, panel, row, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.core.turns import Steps, take_turns
from sonocadx.gui.pages.agreement import diagnosis_tabs, kappa_tabs
from sonocadx.gui.pages.agreement.rated_lesions import RatedLesions
from sonocadx.gui.pages.agreement.tab import AgreementTab
from sonocadx.gui.widgets.lazy_tabs import LazyTabs

_TABS: tuple[type[AgreementTab], ...] = (
    kappa_tabs.SummaryTab,
    kappa_tabs.SubgroupsTab,
    kappa_tabs.PairsTab,
    kappa_tabs.TermsTab,
    kappa_tabs.TimeTab,
    kappa_tabs.SizesTab,
    diagnosis_tabs.RocTab,
    diagnosis_tabs.ProbabilityTab,
    diagnosis_tabs.TransferTab,
    diagnosis_tabs.DecisionsTab,
    kappa_tabs.StudyTab,
)


class AgreementView(ResultView[Settings, AgreementStudy]):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.results: Agreement | None = None
        self._outcome: Outcome | None = None
        self.summary, self.notes = Finding(), label(role="muted")
        self.pair, self.tabs, self.lesions = QComboBox(), LazyTabs(), RatedLesions(session)
        self.views: dict[str, AgreementTab] = {}
        """These are of the tabs that have been chosen."""
        self.plain = OutcomeView()
        """This shows a result of release 0.1.0, which was stored without its details."""
        self._excuses = {kind.title: label(role="muted") for kind in _TABS}
        self._sheets: dict[str, QLayout] = {}
        self._lay_out()
        for signal in (self.pair.currentIndexChanged, self.tabs.currentChanged):
            signal.connect(self._draw)
        self.lesions.case_shown.connect(self._mark_case)

    def _lay_out(self) -> None:
        self.pair.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.pair.setMinimumContentsLength(32)
        self.pair.setAccessibleName("Pair of readings")
        self._pair_row = panel(row(label("In detail:", wrap=False), self.pair, None))
        for kind in _TABS:
            self.tabs.add(kind.title, partial(self._make_tab, kind))
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(panel(column(self.tabs, self._pair_row, grow=self.tabs)))
        splitter.addWidget(self.lesions)
        # The tables need the most of a small screen. Of a larger one, the images and answers get more.
        spare = max(self.screen().availableGeometry().width() - 1366, 0)
        splitter.setSizes([10 * 770 + 3 * spare, 10 * 390 + 7 * spare])
        self._stack = QStackedWidget()
        self._stack.addWidget(panel(column(self.summary, splitter, grow=splitter)))
        self._stack.addWidget(self.plain)
        self.setLayout(column(self._stack))

    def _make_tab(self, kind: type[AgreementTab]) -> QLayout:
        self.views[kind.title] = view = kind()
        view.selected.connect(self.lesions.select)
        view.sought.connect(self._seek)
        view.case_chosen.connect(self.lesions.go_to)
        view.pair_chosen.connect(self.pair.setCurrentIndex)
        self._excuses[kind.title].setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._sheets[kind.title] = column(view, self._excuses[kind.title], grow=view)
        return self._sheets[kind.title]

    def show_result(self, result: Result[Settings, AgreementStudy]) -> None:
        self.results, self._outcome = None, result.outcome
        self._stack.setCurrentIndex(0 if result.found else 1)
        if result.found:
            take_turns(self, self._introduce(result.found.overall, result.outcome))
        else:
            take_turns(self, iter(()))
            self.plain.draw(result.outcome)

    def _introduce(self, results: Agreement, outcome: Outcome) -> Steps:
        self.summary.state(outcome.summary, outcome.simulated)
        self.notes.setText(" ".join([f"{study_size(results.answers)}.", *outcome.notes]))
        with QSignalBlocker(self.pair):
            self.pair.clear()
            self.pair.addItems([pair.title for pair in results.pairs])
        yield
        self.lesions.adopt(results)
        yield
        offered = [kind.is_offered(results, outcome) for kind in _TABS]
        shown = [
            is_offered and not kind.lacks(results) for kind, is_offered in zip(_TABS, offered, strict=True)
        ]
        self.tabs.setTabVisible(shown.index(True), True)
        self.tabs.setCurrentIndex(shown.index(True))
        for place, is_offered in enumerate(offered):
            self.tabs.setTabVisible(place, is_offered)
        self.results = results
        self._draw()

    def _seek(self, find: Callable[[], Selection]) -> None:
        results = self.results

        def found(selection: Selection) -> None:
            if self.results is results:
                self.lesions.select(selection)

        self._session.lane.call(find, found, self._session.fail, owner=self)

    def _mark_case(self) -> None:
        if _TABS[self.tabs.currentIndex()].marks_case:
            self._draw()

    def _draw(self) -> None:
        """Draw the tab on screen, and no other."""
        if (results := self.results) and self._outcome:
            view = self.views[_TABS[self.tabs.currentIndex()].title]
            self._sheets[view.title].addWidget(self.notes)  # They end whichever tab is open.
            excuse = view.lacks(results)
            show_text(self._excuses[view.title], excuse)
            self._pair_row.setVisible(view.of_a_pair and len(results.pairs) > 1)
            view.setVisible(not excuse)
            view.results, view.outcome, view.case = results, self._outcome, self.lesions.case or 0
            if results.pairs:
                view.pair = results.pairs[self.pair.currentIndex()]
            if not excuse:
                view.draw()
