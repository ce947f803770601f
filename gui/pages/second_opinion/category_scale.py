"""The scale shows the computer's category among the five, and those that retraining would reach."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from sonocadx.engine.frozen_model.category import UPPER_LIMITS, Category
from sonocadx.gui.core import theme

_NAMES = list(UPPER_LIMITS)
_GAP = 3


class CategoryScale(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._category: Category | None = None
        self.setFixedHeight(self.fontMetrics().height() + 10)
        self.setToolTip("3: up to 2 %. 4a: to 10 %. 4b: to 50 %. 4c: under 95 %. 5: from 95 %.")

    def show_category(self, category: Category) -> None:
        self._category = category
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._category is None:
            return
        chosen, low, high = map(_NAMES.index, self._category)
        step = (self.width() + _GAP) / len(_NAMES)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, name in enumerate(_NAMES):
                if place == chosen:
                    fill, ink = QColor(theme.ACCENT), "white"
                elif low <= place <= high:
                    fill, ink = theme.faded(theme.ACCENT, 80), theme.TEXT
                else:
                    fill, ink = QColor(theme.RAISED), theme.MUTED
                cell = QRectF(place * step, 0, step - _GAP, self.height())
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(fill)
                painter.drawRoundedRect(cell, 3, 3)
                painter.setPen(QColor(ink))
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, name)
