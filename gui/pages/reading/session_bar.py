"""What surrounds a reader's cases: the bar above them, and the screen after the last."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QWidget

from sonocadx.engine.core.wording import SIMULATED
from sonocadx.engine.study.blind import AllAnswered, BlindCase
from sonocadx.gui.core.controls import button, column, label, panel, row


class SittingBar(QWidget):
    def __init__(self, whose: str, simulated: bool, pause: Callable[[], object]) -> None:
        super().__init__()
        self.number, self._progress = label(role="large", wrap=False), QProgressBar(format="")
        self._progress.setFixedSize(160, 6)
        who = label(whose, "muted", wrap=False)
        badge = [label(SIMULATED, "badge", wrap=False)] if simulated else []
        self.setLayout(
            layout := row(self.number, self._progress, who, None, *badge, button("Pause (Esc)", pause))
        )
        layout.setSpacing(14)

    def draw(self, step: BlindCase | AllAnswered) -> None:
        self._progress.setRange(0, step.total)
        if isinstance(step, BlindCase):
            self.number.setText(f"Case {step.number} of {step.total}")
            self._progress.setValue(step.answered)
        else:
            self.number.setText(f"{step.total} of {step.total}")
            self._progress.setValue(step.total)


def ending_screen(back: Callable[[], object], lock: Callable[[], object]) -> QWidget:
    content = column(
        label("Every case is answered.", "large"),
        label("Locking ends the session. After that, no answer in it can be changed."),
        row(button("Back (PgUp)", back), button("Lock the session (L)", lock, "primary")),
    )
    return panel(column(None, row(None, panel(content, 460), None), None))
