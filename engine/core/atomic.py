"""This writes a file or a folder so that a failure leaves the old one or the new one, and nothing between."""

import errno
import os
import shutil
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.file_names import is_clutter
from sonocadx.engine.core.places import require_outside

Result = TypeVar("Result")

PARTIAL_SUFFIX = ".partial"
_STAGING_LOCK = f"{PARTIAL_SUFFIX}.lock"
_WAITS_S = (0.01, 0.03, 0.06, 0.1, 0.2, 0.3, 0.4, 0.4, 0.5)


def patiently(action: Callable[..., Result], *arguments: object) -> Result:
    """Try for two seconds, since a virus scanner or a backup may hold a file for a moment."""
    for wait in _WAITS_S:
        try:
            return action(*arguments)
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EBUSY):
                raise
        time.sleep(wait)
    return action(*arguments)


def read_file(path: Path) -> bytes:
    return patiently(path.read_bytes)


def replace_file(path: Path, content: bytes | memoryview) -> None:
    with new_file(path) as file:
        file.write(content)


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """Give a file to write in, which takes the name `path` only if all goes well."""
    partial = partial_beside(path)
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            _sync(file.fileno())
        move_file(partial, path)
    except OSError as error:
        if error.filename not in (None, str(partial)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def partial_beside(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")


def move_file(source: Path, target: Path) -> None:
    patiently(source.replace, target)
    # The new name, too, must survive a power cut. Windows and some network drives cannot sync a folder.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            _sync(folder)
        finally:
            os.close(folder)


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # There, fsync stops at the drive's own cache.
        import fcntl

        with suppress(OSError):  # Network drives refuse it.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


@contextmanager
def new_folder(path: Path, project: Path) -> Iterator[Path]:
    """Give a place to write in, whose files reach `path` only if all goes well."""
    require_outside(path, project)
    existed = path.exists()
    _require_unused(path)
    path.mkdir(parents=True, exist_ok=True)
    try:
        with _staging(path) as staging:
            yield staging
            for item in list(staging.iterdir()):
                patiently(item.rename, path / item.name)
    finally:
        if not existed:
            with suppress(OSError):  # It goes only if it is empty.
                path.rmdir()


def _require_unused(path: Path) -> None:
    def is_leftover(item: Path) -> bool:
        return is_clutter(item.name) or item.name == PARTIAL_SUFFIX or item.name.startswith(_STAGING_LOCK)

    if path.exists() and not (path.is_dir() and all(map(is_leftover, path.iterdir()))):
        raise InputError(f"{path}: this already holds files. Choose a new or empty folder.")


@contextmanager
def _staging(path: Path) -> Iterator[Path]:
    """The lock tells what a killed program left, which is cleared away, from another's work in hand."""
    from sonocadx.engine.core.locks import take_lock  # filelock is slow to load.

    if not (lock := take_lock(path / _STAGING_LOCK)):
        raise InputError(f"{path}: another program is writing here. Wait for it, or choose another folder.")
    staging = path / PARTIAL_SUFFIX
    try:
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        lock.release()
        with suppress(OSError):
            (path / _STAGING_LOCK).unlink()
