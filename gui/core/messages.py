"""These message boxes do not block the event loop."""

import traceback
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from sonocadx.engine.core.errors import EXPECTED, explain
from sonocadx.engine.core.log import log_error, log_path
from sonocadx.gui.core.workers import CancelledError

Icon = QMessageBox.Icon


def tell(window: QWidget, text: str, icon: Icon = Icon.Information, details: str = "") -> None:
    if any(box.isVisible() and box.text() == text for box in window.findChildren(QMessageBox)):
        return
    box = QMessageBox(icon, "sonocadx", text, parent=window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDetailedText(details)
    box.finished.connect(box.deleteLater)
    box.open()


def confirm(
    window: QWidget, question: str, verb: str, *steps: Callable[[], object], title: str = "sonocadx"
) -> None:
    """Cancel is the default. With no `verb`, the other button is OK."""
    box = QMessageBox(Icon.Warning, title, question, QMessageBox.StandardButton.Cancel, window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    if verb:
        agree = box.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    else:
        agree = box.addButton(QMessageBox.StandardButton.Ok)
    for step in steps:
        agree.clicked.connect(lambda _=False, step=step: step())
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.finished.connect(box.deleteLater)
    box.open()


def show_error(window: QWidget, error: BaseException) -> None:
    if isinstance(error, CancelledError):
        return
    logged = ""
    with suppress(OSError):  # The log may be on the disk that is full.
        log_error(error)
        logged = f" They are also in {log_path()}."
    if isinstance(error, EXPECTED):
        tell(window, explain(error), Icon.Warning)
    else:
        text = f"Something went wrong in sonocadx. What was saved is safe. Please report the details.{logged}"
        tell(window, text, Icon.Critical, "".join(traceback.format_exception(error)))
