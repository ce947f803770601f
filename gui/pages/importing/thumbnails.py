"""An import's scans are shown as a table: a row for each lesion, with a thumbnail for each of its views."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from sonocadx.engine.importing.new_views import Placed
from sonocadx.engine.importing.preview import Preview
from sonocadx.engine.study.records import Truth, View
from sonocadx.gui.core import theme
from sonocadx.gui.viewer.view_strip import icon_of, pixmap_of
from sonocadx.gui.widgets.table_model import Grid, Index

DESCRIBING = ("Patient", "Lesion", "Pathology")
_ROLE = Qt.ItemDataRole


class Thumbnails(Grid):
    preview: Preview | None = None

    def show(self, preview: Preview | None) -> None:
        self.beginResetModel()
        self.preview = preview
        self.lesions = list(preview.by_lesion) if preview else []
        self.views = list(preview.by_lesion.values()) if preview else []
        widest = max(map(len, self.views), default=0)
        self.header = (*DESCRIBING, *(f"View {number + 1}" for number in range(widest)))
        self.size = len(self.lesions)
        self.endResetModel()

    def at(self, row: int, column: int) -> Placed | None:
        views, place = self.views[row], column - len(DESCRIBING)
        return views[place] if 0 <= place < len(views) else None

    def text(self, row: int, column: int) -> str:
        if placed := self.at(row, column):
            return f"{placed.scan.path.name}\n{_remarks(placed.view)}"
        if not self.preview or column >= len(DESCRIBING):
            return ""
        name, grouping = self.lesions[row], self.preview.grouping
        return (
            grouping.study.lesions[name].patient or "–",
            name,
            grouping.truth.get(name, Truth()).pathology.value,
        )[column]

    def colour(self, row: int, column: int) -> QColor | None:
        placed = self.at(row, column)
        return QColor(theme.ORANGE) if placed and placed.view.flagged else None

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> object:
        placed = self.at(index.row(), index.column())
        if placed and self.preview and role == _ROLE.DecorationRole:
            return icon_of(pixmap_of(self.preview.thumbnail(placed.scan)))
        if placed and role == _ROLE.ToolTipRole:
            return f"<p>{html.escape(str(placed.scan.path))}<br>{html.escape(placed.view.scanner)}</p>"
        return super().data(index, role)


def _remarks(view: View) -> str:
    remarks = {
        "Doppler": view.doppler,
        "calipers": view.calipers,
        f"{view.frames} frames": view.frames > 1,
        "no scale": not view.has_scale,
        "mask": bool(view.reference),
    }
    return ", ".join(remark for remark, holds in remarks.items() if holds)


class CaptionBelow(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.decorationPosition = QStyleOptionViewItem.Position.Top
        option.decorationAlignment = option.displayAlignment = Qt.AlignmentFlag.AlignCenter
