"""This shows the computer's output beside the reader's locked answer."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from sonocadx.engine.render.probability import chance
from sonocadx.engine.study.blind import Reveal
from sonocadx.engine.study.form import CATEGORY, LIKELIHOOD, Response
from sonocadx.engine.study.lexicon import Descriptor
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
    def __init__(self, questions: Sequence[Descriptor]) -> None:
        super().__init__()
        self._questions = questions
        self.locked, self.output, self.interval = label(), label(role="large"), label()
        self.findings, self._scale, self._meaning = label(), _Scale(), label(role="muted")
        self.setProperty("role", "card")
        layout = column(label("Your own answer, now locked", "heading"), self.locked, margin=10)
        layout.addSpacing(8)
        layout.addLayout(
            column(
                *(label("The computer's opinion", "heading"), self.output, self.interval),
                *(self._scale, self._meaning, self.findings),
            )
        )
        layout.addSpacing(8)
        layout.addWidget(label("Now keep your answer, or give another.", "heading"))
        self.setLayout(layout)

    def draw(self, reveal: Reveal | None) -> None:
        """With None, nothing of the last case stays in it."""
        self.setVisible(reveal is not None)
        self._scale.output = reveal.output if reveal else ComputerOutput(0)
        self._scale.update()
        for widget in (self.locked, self.output, self.interval, self.findings, self._meaning):
            show_text(widget, "")
        if reveal is None:
            return
        locked = f"Likelihood {reveal.locked.wording(LIKELIHOOD)}"
        if category := reveal.locked.value(CATEGORY):
            locked += f", category {category}"
        show_text(self.locked, locked)
        probability, low, high = reveal.output
        show_text(self.output, f"Probability of malignancy: {chance(probability)}")
        meaning = f"It assumes that {chance(reveal.prevalence)} of all the lesions are cancer."
        if low is not None and high is not None:
            show_text(self.interval, f"Repeatability interval: {chance(low)} to {chance(high)}")
            meaning += " Retrained on other lesions, it would usually answer within the interval."
        show_text(self._meaning, meaning)
        show_text(self.findings, self._findings(reveal))

    def _findings(self, reveal: Reveal) -> str:
        lines = [f"Category: {reveal.category}"] if reveal.category else []
        said = Response(reveal.terms)
        lines += [
            f"{question.title}: {said.wording(question)}"
            for question in self._questions
            if question.name in reveal.terms
        ]
        if reveal.outlines:
            lines.append("The outline that it judged is yellow (H hides it).")
        return "\n".join(lines)
