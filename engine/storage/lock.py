"""One writer for each project."""

import platform
from pathlib import Path

from filelock import FileLock, Timeout

from sonocadx.engine.study.records import Stamp

LOCK_FILES = ("lock", "lock.txt")


class WriterLock:
    def __init__(self, folder: Path) -> None:
        lock, holder = (folder / name for name in LOCK_FILES)
        self._lock = FileLock(lock, thread_local=False)
        self.refusal = ""
        """Why the project cannot be written, if it cannot."""
        try:
            self._lock.acquire(blocking=False)
            stamp = Stamp.now()
            holder.write_text(f"{stamp.author} on {platform.node()}", "utf-8")
        except Timeout:
            name = holder.read_text("utf-8") if holder.exists() else ""
            self.refusal = f"it is in use by {name or 'another program'}"
        except OSError as error:
            self.release()
            self.refusal = f"its folder cannot be written ({error.strerror})"

    def release(self) -> None:
        self._lock.release()
