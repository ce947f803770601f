"""Writes a file or a folder so that a failure leaves the old one or the new one, and nothing between."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.places import require_outside

PARTIAL_SUFFIX = ".partial"


def replace_file(path: Path, content: bytes | memoryview) -> None:
    with new_file(path) as file:
        file.write(content)


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """A file to write in, which takes the name `path` only if all goes well."""
    partial = partial_beside(path)
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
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
    source.replace(target)
    # The new name, too, must survive a power cut. Windows and some network drives cannot sync a folder.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def new_folder(path: Path, project: Path) -> Iterator[Path]:
    """A place to write in, whose files reach `path` only if all goes well."""
    require_outside(path, project)
    existed = path.exists()
    if existed and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path}: this already holds files. Choose a new or empty folder.")
    staging = path / PARTIAL_SUFFIX
    staging.mkdir(parents=True)
    try:
        yield staging
        for item in list(staging.iterdir()):
            item.rename(path / item.name)
    finally:
        shutil.rmtree(staging)
        if not existed and not any(path.iterdir()):
            path.rmdir()
