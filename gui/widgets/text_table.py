"""A titled table that is as tall as its rows."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QWidget

from sonocadx.engine.reports.text import TextTable
from sonocadx.gui.models.grid import Rows
from sonocadx.gui.widgets.parts import column, label, show_text, table_view


class TextTableView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.model = Rows()
        self._title, self._note, self._view = label(role="heading"), label(role="muted"), table_view()
        self._view.setModel(self.model)
        self._view.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self._view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._view.horizontalHeader().setMinimumSectionSize(1)
        self.setLayout(layout := column(self._title, self._view, self._note))
        layout.setSpacing(3)

    def draw(self, table: TextTable) -> None:
        view = self._view
        show_text(self._title, table.title)
        show_text(self._note, table.note)
        self.model.show(table.header, table.rows)
        columns = zip(table.header, *table.rows, strict=True)
        widths = [max(map(view.fontMetrics().horizontalAdvance, cells)) + 16 for cells in columns]
        for place, width in enumerate(widths):
            view.setColumnWidth(place, width)
        view.setMinimumWidth(sum(widths) + 2)
        view.setFixedHeight(view.horizontalHeader().sizeHint().height() + view.verticalHeader().length() + 2)
