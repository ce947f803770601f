"""Work that holds the GIL, such as drawing for print, done in other processes."""

import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, wait
from contextlib import contextmanager

from sonocadx.engine.core.jobs import Job, Progress, Result


@contextmanager
def processes(count: int) -> Iterator[Executor]:
    # Unlike the standard library's, these do not run the user's script again as they start.
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(count, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
    try:
        yield pool
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    pool.shutdown()


def awaited(stage: str, futures: Sequence[Future[Result]]) -> Job[list[Result]]:
    while pending := wait(futures, timeout=0.1).not_done:
        yield Progress(stage, len(futures) - len(pending), len(futures))
    return [one.result() for one in futures]
