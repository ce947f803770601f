"""There is a dark and a light look. Read a colour as `theme.NAME` when it is used, since it can change."""

import tomllib
from functools import cache
from importlib.resources import files
from string import Template

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPalette, QPixmap
from PySide6.QtWidgets import QApplication, QWidget

from sonocadx.engine.render.chart import Tone
from sonocadx.engine.study.marks import Status

_RESOURCES = files("sonocadx.resources")
THEMES: dict[str, dict[str, str]] = tomllib.loads((_RESOURCES / "themes.toml").read_text("utf-8"))
_STROKES = tomllib.loads((_RESOURCES / "icons" / "strokes.toml").read_text("utf-8"))

# Set by `_adopt`.
WINDOW = BASE = RAISED = TEXT = MUTED = DISABLED = ACCENT = BLUE = ORANGE = GREEN = YELLOW = PINK = ""
BENIGN = MALIGNANT = ""
STATUS: dict[Status, str] = {}

# A scan is on black in either theme, so what is drawn over it keeps the dark theme's colours.
OUTLINE, REFERENCE, TRACE, BOX, ON_SCAN, RULER = (
    THEMES["dark"][name] for name in ("YELLOW", "BLUE", "GREEN", "ORANGE", "TEXT", "MUTED")
)


def _adopt(name: str) -> None:
    globals().update(THEMES[name])
    globals().update(BENIGN=BLUE, MALIGNANT=ORANGE)
    STATUS.update(zip(Status, (PINK, MUTED, ORANGE, TEXT, GREEN), strict=True))


_adopt("dark")


def colour_of(tone: Tone) -> str:
    return dict(zip(Tone, (BLUE, ORANGE, GREEN, PINK, YELLOW, BENIGN, MALIGNANT, MUTED), strict=True))[tone]


def faded(colour: str, alpha: int) -> QColor:
    result = QColor(colour)
    result.setAlpha(alpha)
    return result


def icon(name: str, colour: str = "") -> QIcon:
    """Draw an icon large enough to be scaled down on any screen."""
    style = f'fill="none" stroke="{colour or MUTED}" stroke-width="1.9" stroke-linecap="round"'
    path = f'<path {style} stroke-linejoin="round" d="{_STROKES[name]}"/>'
    drawn = _svg(f'<svg viewBox="0 0 24 24" width="96" height="96">{path}</svg>'.encode())
    if colour:  # A colour that was asked for is not greyed out.
        drawn.addPixmap(drawn.pixmap(96), QIcon.Mode.Disabled)
    return drawn


def application_icon() -> QIcon:
    return _svg((_RESOURCES / "icons" / "sonocadx.svg").read_bytes())


def _svg(content: bytes) -> QIcon:
    return QIcon(QPixmap.fromImage(_rendered(content)))


@cache
def _rendered(svg: bytes) -> QImage:
    return QImage.fromData(svg)


def changed(event: QEvent) -> bool:
    """Say whether a widget that keeps colours of its own should draw itself again."""
    return event.type() == QEvent.Type.PaletteChange


def apply_theme(window: QWidget, name: str) -> None:
    """Recolour the open window. No widget is rebuilt, so nothing that the user has typed is lost.

    The style sheet is the window's. One on the application would restyle a page's widgets each time that
    they are put into a layout, which doubles the time that it takes to build.
    """
    if window.property("theme") == name:
        return
    window.setProperty("theme", name)
    _adopt(name)
    role = QPalette.ColorRole
    palette = QPalette(QColor(RAISED), QColor(WINDOW))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), TEXT),
        ((role.HighlightedText,), "white"),
        ((role.Base,), BASE),
        ((role.AlternateBase,), WINDOW),
        ((role.ToolTipBase,), RAISED),
        ((role.Highlight, role.Accent), ACCENT),
        ((role.Link,), BLUE),
        ((role.PlaceholderText,), MUTED),
    ):
        for part in roles:
            palette.setColor(part, QColor(colour))
    for part in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(DISABLED))
    # Otherwise a widget under a style sheet keeps the palette that it had.
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_UseStyleSheetPropagationInWidgetStyles)
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("Fusion")
    QApplication.setPalette(palette)
    window.setStyleSheet(Template((_RESOURCES / "style.qss").read_text("utf-8")).substitute(THEMES[name]))
    pg.setConfigOptions(imageAxisOrder="row-major", background=BASE, foreground=MUTED, antialias=True)
