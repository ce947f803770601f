"""This widget stacks any number of figures and tables, and draws them one at a time."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sonocadx.engine.render.chart import Chart
from sonocadx.engine.render.table import TextTable
from sonocadx.gui.core.controls import column
from sonocadx.gui.core.turns import Steps, take_turns
from sonocadx.gui.plots.chart import ChartView
from sonocadx.gui.widgets.text_table import TextTableView


class Exhibits(QWidget):
    picked = Signal(int)
    """The key of the point that was clicked."""

    def __init__(self, first_height: int | None = None) -> None:
        """`first_height` makes the first figure larger than the rest."""
        super().__init__()
        self._first_height = first_height
        self.charts: list[ChartView] = []
        self.tables: list[TextTableView] = []
        self._chart_area, self._table_area = column(), column()
        self.setLayout(layout := column(self._chart_area, self._table_area))
        for part in (layout, self._chart_area, self._table_area):
            part.setSpacing(12)

    def draw(self, charts: Sequence[Chart], tables: Sequence[TextTable]) -> None:
        for spare in (*self.charts[len(charts) :], *self.tables[len(tables) :]):
            spare.hide()
        take_turns(self, self._draw_parts(charts, tables))

    def _draw_parts(self, charts: Sequence[Chart], tables: Sequence[TextTable]) -> Steps:
        for place, chart in enumerate(charts):
            if place == len(self.charts):
                self.charts.append(
                    ChartView(self._first_height) if self._first_height and not place else ChartView()
                )
                self.charts[-1].picked.connect(self.picked)
                self._chart_area.addWidget(self.charts[-1])
            self.charts[place].draw(chart)
            self.charts[place].show()
            yield
        for place, table in enumerate(tables):
            if place == len(self.tables):
                self.tables.append(TextTableView())
                self._table_area.addWidget(self.tables[-1])
            self.tables[place].draw(table)
            self.tables[place].show()
            yield
