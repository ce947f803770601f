"""This view shows any result: its finding, then its figures and tables."""

from typing import Any

from PySide6.QtCore import Signal

from sonocadx.engine.core.wording import SIMULATED
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.results.analysis import Result
from sonocadx.gui.analysis.parts import ResultView
from sonocadx.gui.core.controls import column, label, panel, scrolling, show_text
from sonocadx.gui.core.turns import Steps, take_turns
from sonocadx.gui.plots.chart import ChartView
from sonocadx.gui.widgets.sharing import mark
from sonocadx.gui.widgets.table_model import meaning
from sonocadx.gui.widgets.text_table import TextTableView

_MAIN_HEIGHT = 380


class OutcomeView(ResultView[Any, Any]):
    picked = Signal(int)
    """The key of the point that was clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.outcome: Outcome | None = None
        self.charts: list[ChartView] = []
        self.tables: list[TextTableView] = []
        self.summary, self.notes = label(role="answer"), label(role="muted")
        self._chart_area, self._table_area = column(), column()
        layout = column(self.summary, self._chart_area, self._table_area, self.notes, None)
        for part in (layout, self._chart_area, self._table_area):
            part.setSpacing(12)
        self.setLayout(column(scrolling(panel(layout))))

    def show_result(self, result: Result[Any, Any]) -> None:
        self.draw(result.outcome)

    def draw(self, outcome: Outcome) -> None:
        self.outcome = outcome
        mark(self, simulated=outcome.simulated)
        self.summary.setText(f"{SIMULATED}. {outcome.summary}" if outcome.simulated else outcome.summary)
        self.summary.setToolTip(meaning(outcome.summary))
        show_text(self.notes, " ".join(outcome.notes))
        for spare in (*self.charts[len(outcome.charts) :], *self.tables[len(outcome.tables) :]):
            spare.hide()
        take_turns(self, self._draw_parts(outcome))

    def _draw_parts(self, outcome: Outcome) -> Steps:
        for place, chart in enumerate(outcome.charts):
            if place == len(self.charts):
                self.charts.append(ChartView() if place else ChartView(_MAIN_HEIGHT))
                self.charts[-1].picked.connect(self.picked)
                self._chart_area.addWidget(self.charts[-1])
            self.charts[place].draw(chart)
            self.charts[place].show()
            yield
        for place, table in enumerate(outcome.tables):
            if place == len(self.tables):
                self.tables.append(TextTableView())
                self._table_area.addWidget(self.tables[-1])
            self.tables[place].draw(table)
            self.tables[place].show()
            yield
