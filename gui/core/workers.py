"""This is the only code that crosses threads. Every callback runs on the window's thread."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from sonocadx.engine.core.jobs import Job, Progress, Result, finish
from sonocadx.engine.core.processes import lower_priority
from sonocadx.gui.core.turns import after_painting, drawing

_REDRAW_MS = 100
_PAINTING_S = 0.1

Failed = Callable[[Exception], object]


def _if_there(owner: QObject, callback: Callable[[Any], object], value: object) -> None:
    if isValid(owner):
        callback(value)


class Lane(QObject):
    """A lane runs functions off the window's thread, one after another."""

    _arrived = Signal(object)

    def __init__(self, parent: QObject, begin: Callable[[], object] | None = None) -> None:
        """`begin` is run on the lane's thread before anything else."""
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(1, initializer=begin)
        self.closed = False
        self.waiting = 0
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def call(
        self,
        function: Callable[[], Result],
        done: Callable[[Result], object],
        failed: Failed,
        *,
        owner: QObject,
    ) -> None:
        """The function runs in any case, but nothing is reported to an `owner` that has been deleted."""

        def work() -> None:
            try:
                self._arrived.emit(partial(_if_there, owner, done, function()))
            except Exception as error:
                self._arrived.emit(partial(_if_there, owner, failed, error))

        self.waiting += 1
        self._pool.submit(work)

    def _deliver(self, callback: Callable[[], object]) -> None:
        self.waiting -= 1
        if not self.closed:
            callback()

    def close(self) -> None:
        """Finish what was asked for, so that no edit is lost, but report nothing more."""
        self.closed = True
        self._pool.shutdown()


class CancelledError(Exception):
    """The user stopped the job."""


@dataclass
class _Running:
    show: Callable[[Any], object] | None
    gives_way: bool
    cancel: threading.Event = field(default_factory=threading.Event)
    painted: threading.Event = field(default_factory=threading.Event)
    progress: Progress | None = None
    partial: object = None
    shown: object = None
    stage_began: float = 0.0

    def run(self, job: Job[Result]) -> Result:
        """A job's start changes the whole window, which paints far sooner while it has the GIL to itself."""
        self.painted.wait(_PAINTING_S)
        return finish(job, self.watch)

    def watch(self, progress: Progress) -> None:
        if self.cancel.is_set():
            raise CancelledError
        if not self.progress or progress.stage != self.progress.stage:
            self.stage_began = time.monotonic()
        self.progress, self.partial = progress, progress.partial or self.partial


class Jobs(QObject):
    """This runs long jobs one at a time. The window looks at their progress ten times a second."""

    changed = Signal()
    progressed = Signal(object, float)
    """The latest progress, and the seconds since its stage began."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lane = Lane(self, lower_priority)  # Or a job on every core would hold up the window.
        self._queue: list[_Running] = []
        self._timer = QTimer(self, interval=_REDRAW_MS)
        self._timer.timeout.connect(self._look)

    @property
    def running(self) -> bool:
        return bool(self._queue)

    @property
    def busy(self) -> bool:
        """This says whether a new job would have to wait."""
        return not all(running.gives_way for running in self._queue)

    def start(
        self,
        job: Job[Result],
        done: Callable[[Result], object],
        failed: Failed,
        show: Callable[[Any], object] | None = None,
        gives_way: bool = False,
        *,
        owner: QObject,
    ) -> None:
        """`show` gets partial results, and `failed` a `CancelledError` on Cancel.

        A job that gives way keeps its work when cancelled, so any later job may cancel it.
        """
        for other in self._queue:
            if other.gives_way:
                other.cancel.set()
        running = _Running(show and partial(_if_there, owner, show), gives_way)
        self._queue.append(running)
        after_painting(self, running.painted.set)
        self.lane.call(
            partial(running.run, job),
            partial(self._end, owner, done),
            partial(self._end, owner, failed),
            owner=self,
        )
        self._timer.start()
        self.changed.emit()

    def cancel(self) -> None:
        for running in self._queue:
            running.cancel.set()

    def close(self) -> None:
        self.cancel()
        self._timer.stop()
        self.lane.close()

    def _look(self) -> None:
        running = self._queue[0]
        if running.progress:
            self.progressed.emit(running.progress, time.monotonic() - running.stage_began)
        if running.show and not drawing() and (latest := running.partial) is not running.shown:
            running.shown = latest
            running.show(latest)

    def _end(self, owner: QObject, callback: Callable[[Any], object], outcome: object) -> None:
        self._queue.pop(0)
        if not self._queue:
            self._timer.stop()
        self.changed.emit()
        _if_there(owner, callback, outcome)
