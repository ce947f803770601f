"""This screen scores a lesion with no project. The first screen leads to it."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from sonocadx.gui.core.controls import button, column, label, row
from sonocadx.gui.core.kernels import Kernels
from sonocadx.gui.pages.second_opinion.scoring import LesionScoring


class ScoringScreen(QWidget):
    def __init__(self, kernels: Kernels, back: Callable[[], None]) -> None:
        super().__init__()
        self.scoring, self.back = LesionScoring(kernels), button("← Back", back, "link")
        top = row(self.back, label("Score a lesion", "large", wrap=False), None, margin=8)
        top.setSpacing(18)
        self.setLayout(layout := column(top, self.scoring, grow=self.scoring))
        layout.setSpacing(0)
