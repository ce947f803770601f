"""This module lets one program at a time write to a project."""

import platform
from pathlib import Path

from sonocadx.engine.core.locks import MARKER_SUFFIX, marker_of, take_lock
from sonocadx.engine.study.records import Stamp

_LOCK, _HOLDER = "lock", "lock.txt"
LOCK_FILES = (_LOCK, _HOLDER, _LOCK + MARKER_SUFFIX)


class WriterLock:
    def __init__(self, folder: Path) -> None:
        self._lock = None
        self.refusal = ""
        """This says why the project cannot be written, if it cannot."""
        try:
            self._lock = take_lock(folder / _LOCK)
            if self._lock:
                (folder / _HOLDER).write_text(f"{Stamp.now().author} on {platform.node()}", "utf-8")
            else:
                self.refusal = _in_use(folder)
        except OSError as error:
            self.release()
            self.refusal = f"its folder cannot be written ({error.strerror})"

    def release(self) -> None:
        if self._lock:
            self._lock.release()


def _in_use(folder: Path) -> str:
    holder, marker = folder / _HOLDER, marker_of(folder / _LOCK)
    name = holder.read_text("utf-8") if holder.exists() else ""
    way_out = f" (if it is not, delete the file {marker.name} in it)" if marker.exists() else ""
    return f"it is in use by {name or 'another program'}{way_out}"
