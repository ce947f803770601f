"""This module takes locks that tell programs apart, also on a network share that refuses them."""

import errno
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

MARKER_SUFFIX = ".held"
_REFUSED = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL)


def take_lock(path: Path) -> BaseFileLock | None:
    """Give the lock, or None if another program has it."""
    try:
        return _taken(FileLock(path, thread_local=False, fallback_to_soft=False))
    except OSError as error:
        if error.errno not in _REFUSED:
            raise
    # The marker's existence is the lock. One that a dead program of this machine left is taken over.
    return _taken(SoftFileLock(marker_of(path), thread_local=False))


def marker_of(path: Path) -> Path:
    return path.with_name(path.name + MARKER_SUFFIX)


def _taken(lock: BaseFileLock) -> BaseFileLock | None:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock
