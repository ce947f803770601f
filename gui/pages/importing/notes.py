"""The notes on an import are shown as a tree: a line for each kind, which opens to list its instances."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from sonocadx.engine.importing.find_files import Skipped, by_reason
from sonocadx.engine.importing.notes import Note
from sonocadx.gui.core import theme

_OPEN_UP_TO = 5
_PER_LINE = 8


def skipped_notes(skipped: Sequence[Skipped]) -> list[Note]:
    return [
        Note(f"Skipped: {kind}", [file.path if file.reason == kind else ": ".join(file) for file in files])
        for kind, files in by_reason(skipped).items()
    ]


class NoteTree(QTreeWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.notes: list[Note] = []
        self.setAccessibleName(title)
        self.setHeaderHidden(True)
        self.setWordWrap(True)
        self.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.setItemDelegate(_Wrapping(self))
        self.itemExpanded.connect(self._list)

    def show_notes(self, notes: Sequence[Note]) -> None:
        self.clear()
        self.notes = list(notes)
        for note in notes:
            item = QTreeWidgetItem(self, [note.heading])
            if note.items:
                item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
                item.setExpanded(note.grave and len(note.items) <= _OPEN_UP_TO)
        self._colour()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scheduleDelayedItemsLayout()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._colour()

    def _colour(self) -> None:
        for place, note in enumerate(self.notes):
            if note.grave and (item := self.topLevelItem(place)):
                item.setForeground(0, QColor(theme.ORANGE))

    def _list(self, item: QTreeWidgetItem) -> None:
        """List a note's instances when it is first opened. Short ones share a line."""
        if not item.childCount():
            items = self.notes[self.indexOfTopLevelItem(item)].items
            step = _PER_LINE if max(map(len, items)) < 16 else 1
            lines = (", ".join(items[start : start + step]) for start in range(0, len(items), step))
            item.addChildren([QTreeWidgetItem([line]) for line in lines])


class _Wrapping(QStyledItemDelegate):
    """A tree does not make a row taller for its wrapped text by itself."""

    def __init__(self, tree: QTreeWidget) -> None:
        super().__init__(tree)
        self._tree = tree

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        depth = 2 if index.parent().isValid() else 1
        width = max(80, self._tree.viewport().width() - depth * self._tree.indentation() - 16)
        text = self._tree.fontMetrics().boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, index.data())
        return QSize(width, text.height() + 8)
