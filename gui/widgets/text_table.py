"""A titled table that is as tall as its rows."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QWidget

from sonocadx.engine.reports.text import TextTable
from sonocadx.gui.models.grid import Rows
from sonocadx.gui.widgets.parts import column, label, show_text, table_view


class TextTableView(QWidget):
    def __init__(self, model: Rows | None = None) -> None:
        super().__init__()
        self.model = model or Rows()
        self._title, self._note, self.view = label(role="heading"), label(role="muted"), table_view()
        self.view.setModel(self.model)
        self.view.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.view.horizontalHeader().setMinimumSectionSize(1)
        self.setLayout(layout := column(self._title, self.view, self._note))
        layout.setSpacing(3)

    def draw(self, table: TextTable) -> None:
        view = self.view
        show_text(self._title, table.title)
        show_text(self._note, table.note)
        self.model.show(table.header, table.rows)
        columns = ("\n".join(cells).split("\n") for cells in zip(table.header, *table.rows, strict=True))
        widths = [max(map(view.fontMetrics().horizontalAdvance, lines)) + 16 for lines in columns]
        for place, width in enumerate(widths):
            view.setColumnWidth(place, width)
        view.setMinimumWidth(sum(widths) + 2)
        view.setFixedHeight(view.horizontalHeader().sizeHint().height() + view.verticalHeader().length() + 2)
