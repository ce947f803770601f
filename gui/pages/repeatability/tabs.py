"""These tabs hold the tables and figures of a run. Only the tab on screen is drawn."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QWidget

from sonocadx.engine.instability.cases import Facts
from sonocadx.engine.instability.figures import crossing_chart
from sonocadx.engine.repeatability import figures
from sonocadx.engine.repeatability.shown import Shown
from sonocadx.engine.repeatability.subgroups import headings, narrowed, subgroup_chart
from sonocadx.engine.repeatability.wording import headline
from sonocadx.engine.results.subgroups import subgroup_summary, subgroup_table
from sonocadx.gui.analysis.case_list import CaseList
from sonocadx.gui.analysis.exhibits import Exhibits
from sonocadx.gui.core.controls import column, label, show_text
from sonocadx.gui.pages.repeatability.threshold import ThresholdField
from sonocadx.gui.plots.chart import ChartView
from sonocadx.gui.widgets.lazy_tabs import LazyTabs

ACCURACY, LESIONS, DECISIONS, SUBGROUPS, OUTPUTS, ADVANCED = range(6)


class ResultTabs(LazyTabs):
    case_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._shown: Shown | None = None
        self._classifier, self._case = "", 0
        self._facts: Facts = {}
        self._drawers: list[Callable[[Shown], None]] = []
        self._drawn: set[int] = set()
        self.roc = ChartView(self.screen().availableGeometry().height() * 4 // 9)
        self.crossing = ChartView(210)
        self.sigma, self.profile = ChartView(170), ChartView(170)
        self.main, self.risks, self.subgroups, self.details = Exhibits(), Exhibits(), Exhibits(), Exhibits()
        self.cases, self.threshold = CaseList(), ThresholdField()
        self.notes, self.by_subgroup = label(role="muted"), label()
        self._add("ROC curve", self._draw_accuracy, self.roc, self.roc, self.main, self.notes)
        self._add("Lesions", self._draw_cases, self.cases, self.threshold, self.cases)
        self._add("Decisions and risks", self._draw_decisions, None, self.crossing, self.risks)
        self._add("Subgroups", self._draw_subgroups, None, self.by_subgroup, self.subgroups, None)
        self._add("Spread of the outputs", self._draw_outputs, None, self.sigma, self.profile)
        self._add("Advanced", self._draw_details, None, self.details)
        self.cases.chosen.connect(self.case_clicked)
        for chart in (self.crossing, self.sigma, self.profile):
            chart.picked.connect(self._picked)
        self.currentChanged.connect(self._redraw)

    def _add(
        self, title: str, draw: Callable[[Shown], None], grow: QWidget | None, *parts: QWidget | None
    ) -> None:
        def lay_out() -> QLayout:
            layout = column(*parts, grow=grow)
            layout.setContentsMargins(0, 8, 0, 0)
            layout.setSpacing(10)
            return layout

        self._drawers.append(draw)
        self.add(title, lay_out)

    def _picked(self, case: int, _panel: int) -> None:
        self.case_clicked.emit(case)

    def draw(self, shown: Shown, classifier: str, case: int, facts: Facts) -> None:
        if shown is not self._shown or classifier != self._classifier:
            self._drawn.clear()
        self._shown, self._classifier, self._case, self._facts = shown, classifier, case, facts
        self.setTabVisible(SUBGROUPS, shown.breakdown is not None)
        self._redraw()

    def _redraw(self) -> None:
        if self._shown:
            self._drawers[self.currentIndex()](self._shown)
            self._drawn.add(self.currentIndex())

    def _is_new(self) -> bool:
        """What does not mark the open case need not be drawn again when that changes."""
        return self.currentIndex() not in self._drawn

    def _draw_accuracy(self, shown: Shown) -> None:
        if self._is_new():
            self.roc.draw(shown.roc)
            self.main.draw([], shown.main_tables)
            show_text(self.notes, "\n".join([headline(shown.results), *shown.notes]))

    def _draw_cases(self, shown: Shown) -> None:
        self.threshold.draw(shown.protocol, self._classifier)
        self.cases.draw(shown.models[self._classifier], self._facts, self._case)

    def _draw_decisions(self, shown: Shown) -> None:
        self.crossing.draw(crossing_chart(list(shown.models.values()), self._case))
        if self._is_new():
            self.risks.draw(shown.risk_charts, [])

    def _draw_subgroups(self, shown: Shown) -> None:
        if shown.breakdown and self._is_new():
            model = shown.models[self._classifier].model
            own = narrowed(shown.breakdown, headings(model))
            self.by_subgroup.setText(subgroup_summary(own))
            # The heading of each row need not name the classifier again.
            table = subgroup_table(own)
            rows = [[heading.partition(" with ")[0], *cells] for heading, *cells in table.rows]
            self.subgroups.draw([subgroup_chart(own, [model])], [table._replace(rows=rows)])

    def _draw_outputs(self, shown: Shown) -> None:
        self.sigma.draw(figures.sigma_chart(shown.protocol, self._case))
        self.profile.draw(figures.profile_chart(shown.protocol, self._case))

    def _draw_details(self, shown: Shown) -> None:
        if self._is_new():
            charts = [figures.operating_chart(shown.protocol), figures.convergence_chart(shown.results)]
            self.details.draw(charts, shown.detail_tables)
