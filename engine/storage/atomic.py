"""Replaces a file so that a crash leaves either the old one or the new one."""

import os
import uuid
from pathlib import Path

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
