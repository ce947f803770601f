"""Only the window's thread collects garbage: a Qt object that a worker frees can crash the process."""

import gc
from collections.abc import Callable

from PySide6.QtCore import QTimer

_INTERVAL_MS = 200
_YOUNG_OBJECTS, _YOUNG_ROUNDS, _MIDDLE_ROUNDS = 700, 4, 50


class Collector:
    """It collects little and often. The search through all of a large study waits until nothing is `busy`."""

    def __init__(self, busy: Callable[[], bool]) -> None:
        self._busy = busy
        gc.freeze()  # What exists by now is the program itself, and need never be looked at again.
        gc.disable()
        self.timer = QTimer(interval=_INTERVAL_MS)
        self.timer.timeout.connect(self._collect)
        self.timer.start()

    def _collect(self) -> None:
        objects, young_rounds, middle_rounds = gc.get_count()
        if middle_rounds > _MIDDLE_ROUNDS and not self._busy():
            gc.collect()
        elif objects > _YOUNG_OBJECTS:
            gc.collect(1 if young_rounds > _YOUNG_ROUNDS else 0)
