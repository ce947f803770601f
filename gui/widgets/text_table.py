"""This titled table is as tall as its rows, unless it has very many. It never widens its page."""

import heapq
from textwrap import fill

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QWidget

from sonocadx.engine.render.table import TextTable
from sonocadx.gui.core.controls import column, label, show_text, table_view
from sonocadx.gui.widgets.sharing import share_table
from sonocadx.gui.widgets.table_model import Rows, meaning

_MOST_ROWS = 60
_ROWS_IF_MORE = 18
_LONGEST_HEADING = 32


class TextTableView(QWidget):
    def __init__(self, model: Rows | None = None) -> None:
        super().__init__()
        self.model = model or Rows()
        self._title, self._note, self.view = label(role="heading"), label(role="muted"), table_view()
        self.view.setModel(self.model)
        self.view.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.view.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self._needed_width = 0
        self.view.horizontalHeader().setMinimumSectionSize(1)
        self.sharing = share_table(self.view)
        self.setLayout(layout := column(self._title, self.view, self._note))
        layout.setSpacing(3)

    def draw(self, table: TextTable) -> None:
        view = self.view
        show_text(self._title, table.title)
        show_text(self._note, table.note)
        self._title.setToolTip(meaning(table.title))
        view.setAccessibleName(table.title)
        view.setAccessibleDescription(table.note)
        header = [title if "\n" in title else fill(title, _LONGEST_HEADING) for title in table.header]
        self.model.show(header, table.rows)
        widths = [self._width(*cells) for cells in zip(header, *table.rows, strict=True)]
        for place, width in enumerate(widths):
            view.setColumnWidth(place, width)
        self._needed_width = sum(widths) + 2
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        view, rows, policy = self.view, self.model.size, Qt.ScrollBarPolicy
        bar, scrolls = view.verticalScrollBar().sizeHint().width(), rows > _MOST_ROWS
        too_wide = self._needed_width + (bar if scrolls else 0) > self.width()
        view.setHorizontalScrollBarPolicy(policy.ScrollBarAlwaysOn if too_wide else policy.ScrollBarAlwaysOff)
        view.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if scrolls else policy.ScrollBarAlwaysOff)
        height = (_ROWS_IF_MORE if scrolls else rows) * view.verticalHeader().defaultSectionSize()
        if too_wide:
            height += bar
        view.setFixedHeight(view.horizontalHeader().sizeHint().height() + height + 2)

    def _width(self, title: str, *cells: str) -> int:
        longest = heapq.nlargest(_MOST_ROWS, cells, key=len)
        return max(map(self.view.fontMetrics().horizontalAdvance, [*title.split("\n"), *longest])) + 14
