"""The bar above a reader's cases says whose session it is, and how far it has come."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QWidget

from sonocadx.engine.core.wording import SIMULATED
from sonocadx.engine.study.blind import AllAnswered, BlindCase
from sonocadx.gui.core.controls import button, label, row


class SittingBar(QWidget):
    def __init__(self, whose: str, simulated: bool, pause: Callable[[], object]) -> None:
        super().__init__()
        self.number, self._progress = label(role="large", wrap=False), QProgressBar(format="")
        self._progress.setFixedSize(160, 6)
        who = label(whose, "muted", wrap=False)
        self.clinical = label(role="heading", wrap=False)
        self.clinical.setMinimumWidth(1)  # A long indication must not widen the window.
        badge = [label(SIMULATED, "badge", wrap=False)] if simulated else []
        self.setLayout(
            layout := row(
                self.number, self._progress, who, self.clinical, None, *badge, button("Pause (Esc)", pause)
            )
        )
        layout.setSpacing(14)

    def draw(self, step: BlindCase | AllAnswered) -> None:
        self._progress.setRange(0, step.total)
        told = str(step.clinical) if isinstance(step, BlindCase) else ""
        self.clinical.setText(told)
        if isinstance(step, BlindCase):
            self.number.setText(f"Case {step.number} of {step.total}")
            self._progress.setValue(step.answered)
        else:
            self.number.setText(f"{step.total} of {step.total}")
            self._progress.setValue(step.total)
