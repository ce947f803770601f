"""This view shows one repeatability run: its finding, its tabs, and the open lesion."""

import time
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QSplitter

from sonocadx.engine.instability.cases import Facts, lesion_facts
from sonocadx.engine.repeatability.results import Results
from sonocadx.engine.repeatability.shown import Shown, prepare
from sonocadx.engine.repeatability.wording import protocol_in_words
from sonocadx.engine.results.analysis import Result
from sonocadx.engine.study.runs import TABLE, Settings, classifier_title
from sonocadx.gui.analysis.case_panel import CasePanel
from sonocadx.gui.analysis.finding import Finding
from sonocadx.gui.analysis.parts import ResultView
from sonocadx.gui.core.controls import column, panel, row
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.repeatability.tabs import ResultTabs
from sonocadx.gui.widgets.sharing import mark

_REST = 4
"""Preparing partial results takes a core from the run. A rest this many times as long follows it."""


class RunView(ResultView[Settings, Results]):
    live = True

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.results: Results | None = None
        self.shown: Shown | None = None
        self._facts: Facts = {}
        self._case: int | None = None
        """The one that the user chose. Until then the least stable is open."""
        self._preparing = False
        self._rested = 0.0
        """Until this time a run's partial results are passed over."""
        self.finding = Finding()
        self.protocol, self.classifier = QComboBox(), QComboBox()
        self.protocol.setAccessibleName("Size of the training sets")
        self.protocol.setToolTip("Smaller training sets show what a smaller study would have found.")
        self.classifier.setAccessibleName("Classifier")
        self.classifier.setToolTip("The classifier of the list of lesions, and of the open lesion.")
        for box in (self.protocol, self.classifier):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.tabs, self.case_panel = ResultTabs(), CasePanel(session)
        choices = row(self.classifier, self.protocol, None)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(panel(column(self.finding, choices, self.tabs, grow=self.tabs)))
        splitter.addWidget(self.case_panel)
        for place, share in enumerate((7, 3)):
            splitter.setStretchFactor(place, share)
        splitter.setSizes([6900, 3100])
        self.setLayout(column(splitter))
        self.protocol.activated.connect(self._prepare)
        self.classifier.activated.connect(self._draw)
        self.tabs.case_clicked.connect(self._choose_case)
        session.marks_changed.connect(self._load_facts)
        session.study_changed.connect(self._load_facts)

    def show_result(self, result: Result[Settings, Results]) -> None:
        if result.found:
            self.tabs.threshold.typed = dict(result.settings.thresholds)
            self.show_run(result.found)

    def show_partial(self, found: Results) -> None:
        if self._is_new(found) or (not self._preparing and time.monotonic() > self._rested):
            self.show_run(found)

    def _is_new(self, found: Results) -> bool:
        return not self.results or self.results.run.info.id != found.run.info.id

    def show_run(self, found: Results) -> None:
        is_new = self._is_new(found)
        self.results = found
        if is_new:
            self._case, self._facts = None, {}
            self.tabs.threshold.typed = dict(found.run.settings.thresholds)
            self.protocol.clear()
            self.protocol.addItems([protocol_in_words(protocol) for protocol in found.run.settings.protocols])
            self.protocol.setCurrentIndex(found.reference)
            self.classifier.clear()
            self.classifier.addItems(list(map(classifier_title, found.run.settings.classifiers)))
            for box in (self.protocol, self.classifier):
                box.setVisible(box.count() > 1)
        self._prepare()
        if is_new:
            self._load_facts()

    def _prepare(self) -> None:
        """Only one is prepared at a time, so that live results cannot pile up."""
        if self.results and not self._preparing:
            self._preparing = True
            work = partial(prepare, self.results, self.protocol.currentIndex())
            self._session.lane.call(work, partial(self._prepared, time.monotonic()), self._failed, owner=self)

    def _failed(self, error: Exception) -> None:
        self._preparing = False
        self._session.fail(error)

    def _prepared(self, began: float, shown: Shown) -> None:
        self._preparing, now = False, time.monotonic()
        self._rested = now + _REST * (now - began)
        assert self.results
        if shown.results.run.info.id == self.results.run.info.id:
            self.shown, simulated = shown, shown.results.run.table.simulated
            mark(self, simulated=simulated)
            self.finding.state(shown.finding, simulated)
            self._draw()
        if shown.protocol is not self.results.protocols[self.protocol.currentIndex()]:
            self._prepare()

    def _load_facts(self) -> None:
        if self.results and self.results.run.info.source != TABLE and self.isVisible():
            work = partial(lesion_facts, self._session.project)
            self._session.lane.call(work, self._facts_loaded, self._session.fail, owner=self)

    def showEvent(self, event: QShowEvent) -> None:
        self._load_facts()

    def _facts_loaded(self, facts: Facts) -> None:
        if facts != self._facts and self.results and self.results.run.info.source != TABLE:
            self._facts = facts
            self._draw()

    def _choose_case(self, case: int) -> None:
        self._case = case
        self._draw()

    def _draw(self) -> None:
        shown = self.shown
        if not (shown and self.results and shown.results.run.info.id == self.results.run.info.id):
            return
        name = shown.results.run.settings.classifiers[self.classifier.currentIndex()]
        model = shown.models[name]
        case = model.least_stable if self._case is None else self._case
        self.tabs.draw(shown, name, case, self._facts)
        self.case_panel.draw(
            model,
            case,
            in_project=shown.results.run.info.source != TABLE,
            features=shown.features(case),
            scores=shown.scores(name, case),
        )
