"""This view draws a `Chart`, which can then be clicked, copied and saved."""

import html
from collections.abc import Iterable

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from sonocadx.engine.render.chart import Chart, Panel, Series
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import column, label, show_text
from sonocadx.gui.core.turns import Steps, take_turns
from sonocadx.gui.plots import layers
from sonocadx.gui.plots.panel import PanelPlot
from sonocadx.gui.widgets.sharing import Sharing, mark, marks_of
from sonocadx.gui.widgets.table_model import meaning

_STRIP_HEIGHT = 92


class _Legend(QLabel):
    """The legend is the one label that is HTML, for its colours."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)

    def draw(self, series: Iterable[Series]) -> None:
        entries = (
            f'<span style="color: {layers.colour(entry)}">{layers.glyph(entry)}</span> '
            + html.escape(entry.label)
            for entry in series
            if entry.label
        )
        # An entry stays in one piece: the only plain spaces are between them.
        joined = "&nbsp; &nbsp; ".join(entry.replace("</span> ", "</span>&nbsp;") for entry in entries)
        show_text(self, joined)


class _Stack(QWidget):
    """A stack is a panel, with its title and its strips."""

    picked = Signal(int)

    def __init__(self, height: int) -> None:
        super().__init__()
        self.plots: list[PanelPlot] = []
        self._height, self._title, self._legend, self._area = height, label(), _Legend(), column()
        self.setLayout(layout := column(self._title, self._area, self._legend, grow=self._area))
        layout.setSpacing(2)
        self._area.setSpacing(0)

    def draw(self, panels: list[Panel], own_legend: bool) -> Steps:
        show_text(self._title, panels[0].title)
        self.setToolTip(meaning(f"{panels[0].title}, {panels[0].y_label}, {panels[-1].x_label}"))
        self._legend.draw(series for panel in panels for series in panel.series if own_legend)
        for spare in self.plots[len(panels) :]:
            spare.hide()
        for place, panel in enumerate(panels):
            if place == len(self.plots):
                self._add_plot()
                yield
            self.plots[place].make_room(_STRIP_HEIGHT if place else self._height, panel)
            self.plots[place].draw(panel, gap=panel.strip and bool(panels[0].right_axis))
            self.plots[place].show()
            yield

    def _add_plot(self) -> None:
        plot = PanelPlot()
        plot.hide()
        plot.picked.connect(self.picked)
        self._area.addWidget(plot, 1 if self.plots else 3)
        self.plots.append(plot)


class ChartView(QWidget):
    picked = Signal(int, int)
    """The key of the point that was clicked, and the place of its panel."""

    def __init__(self, height: int = 230, narrow: bool = False) -> None:
        """`height` is the least of a panel. If `narrow`, panels go in one column with no caption."""
        super().__init__()
        self.chart: Chart | None = None
        self._height, self._narrow = height, narrow
        self._stacks: list[_Stack] = []
        self._placed, self._drawn_on = (0, 0), ""
        self._title, self._caption, self._legend = label(role="heading"), label(role="muted"), _Legend()
        self._grid = QGridLayout()
        self._grid.setSpacing(6)
        self.setLayout(
            layout := column(self._title, self._grid, self._legend, self._caption, grow=self._grid)
        )
        layout.setSpacing(3)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.sharing = Sharing(self, "figure", lambda: self.chart)

    @property
    def plots(self) -> list[PanelPlot]:
        """There is a plot for each of the chart's panels."""
        return [
            plot
            for stack in self._stacks
            if not stack.isHidden()
            for plot in stack.plots
            if not plot.isHidden()
        ]

    def draw(self, chart: Chart, simulated: bool | None = None) -> None:
        self.chart, self._drawn_on = chart, theme.BASE
        if simulated is not None:
            mark(self, simulated=simulated)
        marks = ", ".join(marks_of(self)).lower()
        show_text(self._title, f"{chart.title} ({marks})" if marks else chart.title)
        show_text(self._caption, "" if self._narrow else chart.caption)
        self._title.setToolTip(meaning(chart.title))
        self.setAccessibleName(chart.title)
        self.setAccessibleDescription(chart.caption)
        self._legend.draw(chart.legend.values() if chart.shares_legend else ())
        take_turns(self, self._draw_panels(chart))

    def changeEvent(self, event: QEvent) -> None:
        if theme.changed(event) and self.isVisible():
            self._recolour()

    def showEvent(self, event: QShowEvent) -> None:
        self._recolour()

    def _recolour(self) -> None:
        if self.chart and self._drawn_on != theme.BASE:
            self.draw(self.chart)

    def _draw_panels(self, chart: Chart) -> Steps:
        stacks = chart.stacks
        while len(self._stacks) < len(stacks):
            self._stacks.append(new := _Stack(self._height))
            new.picked.connect(self._picked)
        self._place(len(stacks), 1 if self._narrow else chart.columns)
        for stack, panels in zip(self._stacks, stacks, strict=False):
            shown = [panel._replace(x_label="") for panel in panels] if self._narrow else panels
            yield from stack.draw(shown, not chart.shares_legend)

    def _place(self, count: int, columns: int) -> None:
        if (count, columns) == self._placed:
            return
        self._placed = count, columns
        for place, stack in enumerate(self._stacks):
            self._grid.removeWidget(stack)
            if place < count:
                self._grid.addWidget(stack, *divmod(place, columns))
            stack.setVisible(place < count)
        for place in range(max(columns, self._grid.columnCount())):
            self._grid.setColumnStretch(place, place < columns)

    def _picked(self, key: int) -> None:
        self.picked.emit(key, [stack is self.sender() for stack in self._stacks].index(True))
