"""These read-only table models are filled in cell by cell."""

import html
from collections.abc import Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from sonocadx.engine.render.glossary import explain

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_TEXT, _COLOUR = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ForegroundRole.value
_TIP = Qt.ItemDataRole.ToolTipRole.value


def meaning(text: str) -> str:
    """Explain the statistics that a text names, for a tool tip. It is HTML, which Qt wraps."""
    meanings = explain(text.replace("\n", " ")).split("\n\n")
    return "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in meanings if paragraph)


class Grid(QAbstractTableModel):
    header: Sequence[str] = ()
    size = 0

    def text(self, row: int, column: int) -> str:
        raise NotImplementedError

    def colour(self, row: int, column: int) -> object:
        return None

    def refill(self, header: Sequence[str], size: int) -> None:
        """Show new cells, keeping the selection and the scroll position if the shape stays the same."""
        if size and (tuple(header), size) == (tuple(self.header), self.size):
            self.dataChanged.emit(self.index(0, 0), self.index(size - 1, len(header) - 1))
        else:
            self.beginResetModel()
            self.header, self.size = header, size
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.size

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> str | None:
        if orientation != Qt.Orientation.Horizontal or role not in (_TEXT, _TIP):
            return None
        return self.header[section] if role == _TEXT else meaning(self.header[section]) or None

    def data(self, index: Index, role: int = _TEXT) -> object:
        if role == _TEXT:
            return self.text(index.row(), index.column())
        if role == _TIP:
            return self.headerData(index.column(), Qt.Orientation.Horizontal, role)
        return self.colour(index.row(), index.column()) if role == _COLOUR else None


class Rows(Grid):
    """This model holds rows of ready text."""

    rows: Sequence[Sequence[str]] = ()

    def show(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.rows = rows
        self.refill(header, len(rows))

    def text(self, row: int, column: int) -> str:
        return self.rows[row][column]

    def data(self, index: Index, role: int = _TEXT) -> object:
        if role == _TIP and index.column() == 0 and (named := meaning(self.text(index.row(), 0))):
            return named
        return super().data(index, role)
