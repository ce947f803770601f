"""This module maps a function over worker processes through joblib: this machine's, or a Dask cluster's."""

import os
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import nullcontext
from itertools import takewhile
from queue import Empty, SimpleQueue
from typing import Any

from joblib import Parallel, delayed

from sonocadx.engine.core.cluster import connect
from sonocadx.engine.core.jobs import Item, Result
from sonocadx.engine.core.processes import worker_options

_BEAT_S = 0.1
_LEAVING_S = 2.0


def in_processes(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    n_jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[Result | None, None, None]:
    """Give the results in order, with None whenever there is a wait, so that the reader can cancel.

    The function travels with every item. `n_jobs` of 1 keeps the work in this process.
    """
    arrivals: SimpleQueue[tuple[Any, ...] | BaseException] = SimpleQueue()
    stop = threading.Event()
    started: list[Parallel] = []

    def work() -> None:
        wanted = takewhile(lambda _: not stop.is_set(), items)
        try:
            with connect(scheduler, arrivals.put) if scheduler else nullcontext("loky") as backend:
                # Two even on one core, as joblib would do a single job here, holding the GIL.
                workers = -1 if scheduler else n_jobs or max(2, os.cpu_count() or 1)
                options = {} if scheduler else worker_options()
                started.append(parallel := Parallel(workers, backend, "generator", batch_size=1, **options))
                for result in parallel(delayed(function)(item) for item in wanted):
                    arrivals.put((result,))
            arrivals.put(())
        except BaseException as error:
            arrivals.put(error)

    # joblib blocks while it waits, so it has a thread of its own.
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        while True:
            try:
                arrival = arrivals.get(timeout=_BEAT_S)
            except Empty:
                arrival = (None,)
            if isinstance(arrival, BaseException):
                raise arrival
            if not arrival:
                return
            yield arrival[0]
    finally:
        stop.set()
        for parallel in started:
            parallel.timeout = 0  # It gives up waiting, and drops the work that is under way.
        thread.join(_LEAVING_S)
