"""The compiled kernels are made ready in the background."""

import gc
import subprocess
import sys
import threading

from PySide6.QtCore import QObject, Signal

from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.gui.core.workers import Lane


class Kernels(QObject):
    status = Signal(str)
    """What to tell the user; empty when there is nothing to wait for."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._lane = Lane(self)
        self._process: subprocess.Popen[str] | None = None
        self.ready = threading.Event()

    def start(self) -> None:
        if self._process is None:
            # The compiler holds the GIL for seconds, so another process fills the cache.
            command = [sys.executable, "-P", "-m", "sonocadx.engine.repeatability.warmup"]
            self._process = process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            # A failure here comes up again, with its cause, in the first analysis.
            self._lane.call(lambda: self._load(process), self._finished, self._finished, owner=self)

    def wait(self) -> Job[None]:
        while not self.ready.wait(0.02):
            yield Progress("Preparing the analysis", 0, 0)

    def close(self) -> None:
        if self._process:
            self._process.terminate()
        self._lane.close()

    def _load(self, process: subprocess.Popen[str]) -> None:
        with process:
            for line in process.stdout or ():
                self.status.emit(line.strip())
        if process.returncode == 0:
            from sonocadx.engine.repeatability.warmup import warm_up

            warm_up()

    def _finished(self, _: object) -> None:
        gc.freeze()  # numba's many objects stay, and each look through them would stall the window.
        self.ready.set()
        self.status.emit("")
