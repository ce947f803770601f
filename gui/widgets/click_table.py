"""The cells of these tables lead somewhere. One is plain, and one is shaded as a heat map."""

from collections.abc import Callable
from textwrap import fill

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.render.table import TextTable
from sonocadx.gui.core import theme
from sonocadx.gui.widgets.table_model import Index, Rows
from sonocadx.gui.widgets.text_table import TextTableView

Clicked = Callable[[int, int], object]
_ROLE = Qt.ItemDataRole
_HEADING_WIDTH = 11
_LEAST_CELL = 34


class ClickTable(TextTableView):
    def __init__(self, clicked: Clicked, model: Rows | None = None) -> None:
        """`clicked` gets the row and the column, on a click or on Enter."""
        super().__init__(model)
        self._clicked = clicked
        self.view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.view.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (self.view.clicked, self.view.activated):
            signal.connect(self._choose)

    def draw(self, table: TextTable) -> None:
        super().draw(table)
        self.view.setVisible(bool(table.rows))

    def _choose(self, index: Index) -> None:
        self._clicked(index.row(), index.column())


class _Shaded(Rows):
    """The first column names the rows. In the others, 1 is the strongest shade and below 0 is orange."""

    shades: Floats = np.empty((0, 0))

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> object:
        if index.column() and role == _ROLE.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if index.column() and role == _ROLE.BackgroundRole:
            shade = np.nan_to_num(self.shades[index.row(), index.column() - 1])
            return theme.faded(theme.ACCENT if shade > 0 else theme.ORANGE, round(255 * min(abs(shade), 1)))
        return super().data(index, role)


class HeatMap(ClickTable):
    def __init__(self, clicked: Clicked) -> None:
        self._shaded = _Shaded()
        super().__init__(clicked, self._shaded)
        self.view.setAlternatingRowColors(False)
        self.view.setShowGrid(True)
        self.view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        self.view.horizontalHeader().setStretchLastSection(False)

    def shade(self, table: TextTable, shades: Floats) -> None:
        self._shaded.shades = shades
        self.draw(
            table._replace(
                header=[fill(heading, _HEADING_WIDTH, break_long_words=False) for heading in table.header]
            )
        )
        header = self.view.horizontalHeader()
        for place in range(1, len(table.header)):
            header.resizeSection(place, max(header.sectionSize(place), _LEAST_CELL))
        self.view.setFixedWidth(header.length() + 2)
