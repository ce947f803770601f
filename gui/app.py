"""Sets up the application and runs its window."""

import gc
import signal
import sys
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from sonocadx.gui.main_window import MainWindow
from sonocadx.gui.theme import apply_theme


def open_window(application: QApplication) -> MainWindow:
    apply_theme(application)
    # Every call into Qt gives up the GIL, and a busy worker would keep it for 5 ms each time.
    sys.setswitchinterval(0.0002)
    window = MainWindow()
    window.show()
    return window


def collect_on_this_thread() -> GarbageCollector:
    """A Qt object that the garbage collector frees in a worker can crash the process."""
    gc.freeze()  # What exists by now is the program itself, and need never be looked at again.
    return GarbageCollector(interval=1.0)


def run(application: QApplication, project: Path | None) -> int:
    window = open_window(application)
    sys.excepthook = lambda _, error, __: window.show_error(error)
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    collector = collect_on_this_thread()
    if project:
        window.open_project(project)
    window.kernels.start()
    status = application.exec()
    collector.timer.stop()
    return status
