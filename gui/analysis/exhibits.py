"""This widget stacks figures and tables, with the first of each on top, and draws them one at a time."""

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
        self._main, self._more_charts, self._more_tables = areas = column(), column(), column()
        self.setLayout(layout := column(*areas))
        for part in (layout, *areas):
            part.setSpacing(12)

    def draw(self, charts: Sequence[Chart], tables: Sequence[TextTable]) -> None:
        for spare in (*self.charts[len(charts) :], *self.tables[len(tables) :]):
            spare.hide()
        take_turns(self, self._draw_parts(charts, tables))

    def _draw_parts(self, charts: Sequence[Chart], tables: Sequence[TextTable]) -> Steps:
        for place in range(max(len(charts), len(tables))):
            if place < len(charts):
                self._chart_view(place).draw(charts[place])
                self.charts[place].show()
                yield
            if place < len(tables):
                self._table_view(place).draw(tables[place])
                self.tables[place].show()
                yield

    def _chart_view(self, place: int) -> ChartView:
        if place == len(self.charts):
            view = ChartView(self._first_height) if self._first_height and not place else ChartView()
            view.picked.connect(self.picked)
            self.charts.append(view)
            if place:
                self._more_charts.addWidget(view)
            else:
                self._main.insertWidget(0, view)
        return self.charts[place]

    def _table_view(self, place: int) -> TextTableView:
        if place == len(self.tables):
            self.tables.append(view := TextTableView())
            (self._more_tables if place else self._main).addWidget(view)
        return self.tables[place]
