"""The tables and figures of a run. Only the tab on screen is drawn."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QWidget

from sonocadx.engine.repeatability import figures, tables
from sonocadx.gui.core.controls import column, label, show_text
from sonocadx.gui.pages.repeatability.cases_table import Ranking
from sonocadx.gui.plots.base import Shown
from sonocadx.gui.plots.chart import ChartView
from sonocadx.gui.widgets.lazy_tabs import LazyTabs
from sonocadx.gui.widgets.sharing import mark
from sonocadx.gui.widgets.text_table import TextTableView


class ResultTabs(LazyTabs):
    case_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._shown: Shown | None = None
        self._drawers: list[Callable[[Shown], None]] = []
        self.tables = {name: TextTableView() for name in ("1", "3", "4", "5", "sigma", "best")}
        self.differences, self.selection = TextTableView(), TextTableView()
        self.convergence, self.sigma, self.profile = ChartView(170), ChartView(190), ChartView(170)
        self.operating, self.ranking, self.notes = ChartView(250), Ranking(), label(role="muted")
        t = self.tables
        accuracy = t["3"], self.differences, self.selection, self.convergence, t["1"], self.notes
        self._add("AUC", self._draw_auc, self.convergence, *accuracy)
        self._add("Cases", self.ranking.draw, self.ranking, self.ranking)
        self._add("Overall σ", self._draw_sigma, self.sigma, self.sigma, t["sigma"])
        self._add("Profile", self._draw_profile, self.profile, self.profile, t["best"])
        self._add("Thresholds", self._draw_thresholds, None, t["4"], t["5"], None)
        self._add("Operating points", self._draw_operating, self.operating, self.operating)
        for signal in (self.ranking.case_clicked, self.sigma.picked, self.profile.picked):
            signal.connect(self.case_clicked)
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

    def draw(self, shown: Shown) -> None:
        self._shown = shown
        mark(self, simulated=shown.results.run.table.simulated)
        self._redraw()

    def _redraw(self) -> None:
        if self._shown:
            self._drawers[self.currentIndex()](self._shown)

    def _draw_auc(self, shown: Shown) -> None:
        self.tables["1"].draw(tables.protocol_table(shown.results))
        self.tables["3"].draw(tables.auc_table(shown.results))
        for view, found in (
            (self.differences, tables.difference_tables(shown.one)),
            (self.selection, tables.selection_tables(shown.results)),
        ):
            view.setVisible(bool(found))
            for table in found:
                view.draw(table)
        self.convergence.draw(figures.convergence_chart(shown.results))
        show_text(self.notes, "\n".join(tables.notes(shown.results)))

    def _draw_sigma(self, shown: Shown) -> None:
        self.sigma.draw(figures.sigma_chart(*shown))
        self.tables["sigma"].draw(tables.sigma_table(shown.results))

    def _draw_profile(self, shown: Shown) -> None:
        self.profile.draw(figures.profile_chart(*shown))
        self.tables["best"].draw(tables.best_table(shown.one))

    def _draw_operating(self, shown: Shown) -> None:
        self.operating.draw(figures.operating_chart(shown.results, shown.one))

    def _draw_thresholds(self, shown: Shown) -> None:
        self.tables["4"].draw(tables.threshold_table(shown.results))
        self.tables["5"].draw(tables.operating_table(shown.results, shown.one))
