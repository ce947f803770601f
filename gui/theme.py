"""A dark look, as in a reading room, with colours from Okabe and Ito's colour-blind-safe set."""

from importlib.resources import files

import pyqtgraph as pg
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from sonocadx.engine.reports.chart import Tone
from sonocadx.engine.study.marks import Status

WINDOW, BASE, RAISED = "#1e2227", "#15181c", "#2e343c"
TEXT, MUTED, ACCENT = "#e3e7ec", "#9aa4b1", "#2f78c4"
BLUE, ORANGE, GREEN, YELLOW, PINK = "#56b4e9", "#e69f00", "#2fbf96", "#f0e442", "#dc8fbb"

BENIGN, MALIGNANT = BLUE, ORANGE
OUTLINE, REFERENCE = YELLOW, BLUE
SENSITIVITY, SPECIFICITY = GREEN, PINK
STATUS = {
    Status.UNMARKED: PINK,
    Status.PENDING: MUTED,
    Status.REVIEW: ORANGE,
    Status.OUTLINED: TEXT,
    Status.CHECKED: GREEN,
}


def colour_of(tone: Tone) -> str:
    return dict(zip(Tone, (BLUE, ORANGE, GREEN, PINK, YELLOW, BENIGN, MALIGNANT, MUTED), strict=True))[tone]


def faded(colour: str, alpha: int) -> QColor:
    result = QColor(colour)
    result.setAlpha(alpha)
    return result


def apply_theme(application: QApplication) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(RAISED), QColor(WINDOW))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText), TEXT),
        ((role.Base,), BASE),
        ((role.AlternateBase,), WINDOW),
        ((role.ToolTipBase,), RAISED),
        ((role.Highlight,), ACCENT),
        ((role.PlaceholderText,), MUTED),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor("#69727e"))
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet((files("sonocadx.resources") / "style.qss").read_text("utf-8"))
    pg.setConfigOptions(imageAxisOrder="row-major", background=BASE, foreground=MUTED, antialias=True)
