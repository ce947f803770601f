"""The list shows the training lesions of a saved model that are most like the one on screen."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from sonocadx.engine.frozen_model.similar_lesions import Similar
from sonocadx.gui.core import theme
from sonocadx.gui.viewer.view_strip import icon_of, pixmap_of

THUMBNAIL = 90, 120


class SimilarList(QListWidget):
    opened = Signal(str)
    """It carries the name of a lesion of the project."""

    def __init__(self) -> None:
        super().__init__()
        rows, columns = THUMBNAIL
        self.setAccessibleName("Most similar known lesions")
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setFlow(QListView.Flow.TopToBottom)
        self.setWrapping(False)
        self.setIconSize(QSize(columns, rows))
        self.setGridSize(QSize(columns + 12, rows + 2 * self.fontMetrics().height() + 10))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedWidth(self.gridSize().width() + 6)
        self.itemActivated.connect(self._open)

    def show_similar(self, similar: Sequence[Similar]) -> None:
        self.clear()
        for neighbour, lesion, pixels in similar:
            item = QListWidgetItem(f"{lesion or neighbour.name}\n{neighbour.label}", self)
            item.setForeground(QColor(theme.MALIGNANT if neighbour.label == "malignant" else theme.BENIGN))
            item.setToolTip("Double-click to open the lesion." if lesion else "It is not in an open project.")
            item.setSizeHint(self.gridSize())
            item.setData(Qt.ItemDataRole.UserRole, lesion)
            if pixels is not None:
                item.setIcon(icon_of(pixmap_of(pixels)))

    def _open(self, item: QListWidgetItem) -> None:
        if lesion := item.data(Qt.ItemDataRole.UserRole):
            self.opened.emit(lesion)
