"""Writes a file or a folder so that a failure leaves the old one or the new one, and nothing between."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sonocadx.engine.errors import InputError

PARTIAL_SUFFIX = ".partial"


def replace_file(path: Path, content: bytes | memoryview) -> None:
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)
    if os.name == "posix":  # The new name, too, must survive a power cut. Windows cannot open a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def new_folder(path: Path, project: Path) -> Iterator[Path]:
    """A place to write in, whose files reach `path` only if all goes well."""
    if path.resolve().is_relative_to(project.resolve()):
        raise InputError(f"{path}: this is inside the project. Choose another folder.")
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
