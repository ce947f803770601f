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


def run(application: QApplication, project: Path | None) -> int:
    window = open_window(application)
    sys.excepthook = lambda _, error, __: window.show_error(error)
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    # Collect only on this thread: a Qt object that a worker frees can crash the process.
    gc.freeze()
    collector = GarbageCollector(interval=1.0)
    if project:
        window.open_project(project)
    window.kernels.start()
    status = application.exec()
    collector.timer.stop()
    return status
