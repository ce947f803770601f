"""Long work is a generator: it yields progress, returns its result, and is cancelled by closing it."""

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Progress(NamedTuple):
    stage: str
    done: int
    total: int
    partial: object = None
    """This is what there is to show so far, if anything."""


Job = Generator[Progress, None, Result]


def finish(job: Job[Result], watch: Callable[[Progress], object] | None = None) -> Result:
    """Run a job to its end. An exception from `watch` cancels it."""
    try:
        while True:
            progress = next(job)
            if watch:
                watch(progress)
    except StopIteration as stop:
        result: Result = stop.value
        return result
    finally:
        job.close()


class Paced:
    """This does a chore now and then. One that slows as a job grows gets at most 1 / `share` of the time."""

    def __init__(self, interval_s: float, share: int, cost: Callable[[], float], at_once: bool) -> None:
        """`cost` is the clock that the chore is timed by."""
        self._interval_s, self._share, self._cost = interval_s, share, cost
        self._due = time.monotonic() + (0 if at_once else interval_s)

    def __call__(self, chore: Callable[[], Result]) -> Result | None:
        if time.monotonic() < self._due:
            return None
        start, result = self._cost(), chore()
        self._due = time.monotonic() + max(self._interval_s, self._share * (self._cost() - start))
        return result


def in_parallel(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None
) -> Generator[Result, None, None]:
    """Map on `n_jobs` threads (None: all cores), in order, working only a little ahead of the reader."""
    workers = n_jobs or os.cpu_count() or 1
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 3 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
