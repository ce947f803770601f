"""A further analysis's answer, figures and tables."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from sonocadx.engine.reports.chart import Chart
from sonocadx.engine.reports.outcome import Outcome
from sonocadx.engine.reports.text import TextTable
from sonocadx.engine.wording import SIMULATED
from sonocadx.gui.models.grid import meaning
from sonocadx.gui.plots.chart import ChartView
from sonocadx.gui.widgets.parts import column, label, show_text
from sonocadx.gui.widgets.sharing import mark
from sonocadx.gui.widgets.text_table import TextTableView


class OutcomeView(QWidget):
    picked = Signal(int)
    """The key of the point that was clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.outcome: Outcome | None = None
        self.charts: list[ChartView] = []
        self.tables: list[TextTableView] = []
        self.summary, self.notes = label(role="answer"), label(role="muted")
        self._chart_area, self._table_area = column(), column()
        self.setLayout(layout := column(self.summary, self.notes, self._chart_area, self._table_area, None))
        for one in (layout, self._chart_area, self._table_area):
            one.setSpacing(12)
        self._steps: list[partial[None]] = []
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._step)

    def draw(self, outcome: Outcome) -> None:
        self.outcome = outcome
        mark(self, simulated=outcome.simulated)
        self.summary.setText(f"{SIMULATED}. " * outcome.simulated + outcome.summary)
        self.summary.setToolTip(meaning(outcome.summary))
        show_text(self.notes, " ".join(outcome.notes))
        for spare in (*self.charts[len(outcome.charts) :], *self.tables[len(outcome.tables) :]):
            spare.hide()
        # One at a time, so that the window goes on answering.
        self._steps = [partial(self._chart, *one) for one in enumerate(outcome.charts)]
        self._steps += [partial(self._table, *one) for one in enumerate(outcome.tables)]
        self._timer.start()

    @property
    def drawing(self) -> bool:
        return bool(self._steps) or any(chart.drawing for chart in self.charts)

    def _step(self) -> None:
        if self._steps:
            self._steps.pop(0)()
            self._timer.start()

    def _chart(self, place: int, chart: Chart) -> None:
        if place == len(self.charts):
            self.charts.append(ChartView())
            self.charts[-1].picked.connect(self.picked)
            self._chart_area.addWidget(self.charts[-1])
        self.charts[place].draw(chart)
        self.charts[place].show()

    def _table(self, place: int, table: TextTable) -> None:
        if place == len(self.tables):
            self.tables.append(TextTableView())
            self._table_area.addWidget(self.tables[-1])
        self.tables[place].draw(table)
        self.tables[place].show()
