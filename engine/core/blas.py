"""This module holds BLAS to one thread while a job needs that.

BLAS's own threads spin as they wait for one another, so beside any other work they are slower than one.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_lock = threading.RLock()  # The collector may close an abandoned job while this is held.
_holders: set[object] = set()
_limits = ExitStack()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so of several jobs only the last to end lifts it."""
    from threadpoolctl import threadpool_limits

    holder = object()
    with _lock:
        _limits.enter_context(threadpool_limits(1, "blas"))
        _holders.add(holder)
    try:
        yield
    finally:
        with _lock:
            _holders.remove(holder)
            if not _holders:
                _limits.close()
