"""The computer's output beside the reader's locked answer."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from sonocadx.engine.observer.teaching import reveal_wording
from sonocadx.engine.study.blind import Reveal
from sonocadx.engine.study.observer import ComputerOutput
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import column, label, show_text

_EDGE = 16


class _Scale(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.output = ComputerOutput(0)
        self.setFixedHeight(24 + self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        def across(share: float) -> float:
            return _EDGE + share * (self.width() - 2 * _EDGE)

        probability, low, high = self.output
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(QRectF(across(0), 10, across(1) - across(0), 2), QColor(theme.MUTED))
            painter.setPen(QColor(theme.MUTED))
            for percent in range(0, 101, 25):
                box = QRectF(across(percent / 100) - 20, 22, 40, self.height() - 22)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(percent))
            if low is not None and high is not None:
                band = QRectF(across(low), 4, across(high) - across(low), 14)
                painter.fillRect(band, theme.faded(theme.BLUE, 110))
            painter.setBrush(QColor(theme.BLUE))
            painter.setPen(QColor(theme.TEXT))
            painter.drawEllipse(QPointF(across(probability), 11), 6, 6)


class AidPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.locked, self.output, self.interval = label(), label(role="large"), label()
        self._scale, self._meaning = _Scale(), label(role="muted")
        self.setProperty("role", "card")
        self.setLayout(
            column(
                *(label("Your own answer, now locked", "heading"), self.locked, label()),
                *(label("The computer's output", "heading"), self.output, self.interval, self._scale),
                *(self._meaning, label(), label("Now answer again, the same or otherwise.", "heading")),
                margin=10,
            )
        )

    def draw(self, reveal: Reveal | None) -> None:
        """With None, nothing of the last case stays in it."""
        self.setVisible(reveal is not None)
        texts = reveal_wording(reveal) if reveal else ("",) * 4
        for widget, text in zip((self.locked, self.output, self.interval, self._meaning), texts, strict=True):
            show_text(widget, text)
        self._scale.output = reveal.output if reveal else ComputerOutput(0)
        self._scale.update()
