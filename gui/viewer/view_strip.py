"""This shows thumbnails of a lesion's views."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from sonocadx.engine.outlining.display import Display
from sonocadx.gui.core import theme
from sonocadx.imaging.scan import Pixels


def pixmap_of(pixels: Pixels) -> QPixmap:
    kind = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGB888
    return QPixmap.fromImage(
        QImage(pixels.data, pixels.shape[1], len(pixels), pixels.strides[0], kind).copy()
    )


def icon_of(pixmap: QPixmap) -> QIcon:
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # Or Qt would tint the scan.
    return icon


class ViewStrip(QListWidget):
    def __init__(self, height: int, captions: bool) -> None:
        super().__init__()
        self._captions = captions
        self.setAccessibleName("Views of the lesion")
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setWrapping(False)
        self.setSpacing(3)
        self.setIconSize(QSize(height * 3 // 2, height))
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(height + 18 + (self.fontMetrics().height() + 4 if captions else 0))

    def show_views(self, displays: Sequence[Display], current: int) -> None:
        self.blockSignals(True)
        self.clear()
        for number, display in enumerate(displays, 1):
            caption = f"{number} · {display.status}" if self._captions else ""
            item = QListWidgetItem(self._thumbnail(display), caption)
            item.setForeground(QColor(theme.STATUS[display.status]))
            self.addItem(item)
        self.setCurrentRow(current)
        self.blockSignals(False)

    def _thumbnail(self, display: Display) -> QIcon:
        rows, columns = display.scan.shape
        true_shape = QSize(
            round(1000 * columns * display.spacing.width_mm), round(1000 * rows * display.spacing.depth_mm)
        )
        size = true_shape.scaled(self.iconSize(), Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
        pixmap = pixmap_of(display.scan.pixels).scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(size.width() / columns, size.height() / rows)
            painter.setPen(QPen(QColor(theme.OUTLINE), 0))
            for curve in display.outline:
                painter.drawPolygon(QPolygonF([QPointF(column, row) for row, column in curve[::8].tolist()]))
        return icon_of(pixmap)
