"""This module sets up the application and runs its window."""

import signal
import sys
import threading
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QStyle, QWidget

from sonocadx.engine.storage.parcel import PACKAGE, SUFFIXES
from sonocadx.gui.core.collector import Collector
from sonocadx.gui.shell.main_window import MainWindow


class _Uncaught(QObject):
    """This brings an error that nothing caught, in a slot or on any thread, to the window."""

    raised = Signal(object)

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.raised.connect(window.show_error, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = lambda _, error, __: self.raised.emit(error)
        threading.excepthook = lambda raised: self.raised.emit(raised.exc_value)


def open_window(application: QApplication) -> MainWindow:
    application.setDesktopFileName("sonocadx")
    # Every call into Qt gives up the GIL, and a busy worker would keep it for 5 ms each time.
    # Windows rounds less than 1 ms down to 0.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.00005)
    window = MainWindow()
    application.focusChanged.connect(_select_number)
    # Qt takes 50 ms over its first icon, which would otherwise stall the first page.
    window.style().standardIcon(QStyle.StandardPixmap.SP_LineEditClearButton)
    window.show()
    return window


def _select_number(_: QWidget | None, field: QWidget | None) -> None:
    """A click into words such as "not known" would leave a field that takes no digit."""
    if isinstance(field, QAbstractSpinBox):
        QTimer.singleShot(0, field, field.selectAll)  # The click has placed the cursor by then.


def catch_errors(window: MainWindow) -> None:
    _Uncaught(window)


def run(application: QApplication, project: Path | None) -> int:
    window = open_window(application)
    catch_errors(window)
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    collector = Collector(window.is_busy)
    application.processEvents()
    # A reader needs none of the analyses, and their compiling would slow a small machine.
    if not (project and project.suffix == SUFFIXES[PACKAGE]):
        window.prepare()
    if project:
        window.open_paths([project])
    status = application.exec()
    collector.timer.stop()
    return status
