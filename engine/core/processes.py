"""This module runs work that holds the GIL, such as drawing for print, in other processes."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, wait
from contextlib import contextmanager, suppress
from queue import Empty
from typing import Any

from sonocadx.engine.core.jobs import Job, Progress, Result
from sonocadx.engine.core.streams import provide_streams

_WATCH_S = 0.25
_NICENESS = 5


@contextmanager
def processes(count: int) -> Iterator[Executor]:
    # Unlike the standard library's, these do not run the user's script again as they start.
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(count, **worker_options())
    try:
        yield pool
    except BaseException:
        # Killing makes loky forget the waiting work, and its thread would then fail to find it by these ids.
        with suppress(Empty):
            while True:
                pool._work_ids.get_nowait()
        pool.shutdown(kill_workers=True)
        raise
    pool.shutdown()


def worker_options() -> dict[str, Any]:
    """Give the arguments that every pool of local workers needs."""
    provide_streams()
    # Without a console a worker has no standard error, and loky's fault handler would die of that.
    if sys.__stderr__ is None:
        os.environ.setdefault("PYTHONFAULTHANDLER", "")
    return {"initializer": _start_worker, "initargs": (os.getpid(),)}


def lower_priority() -> None:
    """Let other threads go before this one and all that it starts. Only Linux can do that for one thread."""
    if sys.platform == "linux":
        with suppress(OSError):  # A sandbox may forbid it.
            os.nice(_NICENESS)


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl+C means.
    lower_priority()  # The parent goes first, since the workers wait for what it hands out.
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot dismiss its workers."""
    if sys.platform == "win32":
        import _winapi

        _winapi.WaitForSingleObject(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent), _winapi.INFINITE)
    else:
        while os.getppid() == parent:
            time.sleep(_WATCH_S)
    os._exit(1)


def awaited(stage: str, futures: Sequence[Future[Result]]) -> Job[list[Result]]:
    while pending := wait(futures, timeout=0.1).not_done:
        yield Progress(stage, len(futures) - len(pending), len(futures))
    return [future.result() for future in futures]
