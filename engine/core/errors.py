"""These exceptions are meant for the user's eyes."""

import errno
from pathlib import Path

MISSING = "the file is missing"


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the file, row and cause."""


class DamagedError(InputError):
    """A stored file is not as it was written, or is gone."""

    def __init__(self, path: Path, reason: str, advice: str = "Restore it from a backup.") -> None:
        super().__init__(path, reason, advice)
        self.path, self.reason, self._advice = path, reason, advice

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}. {self._advice}"


# What the window and the command line show as a message. Anything else is a defect of ours.
EXPECTED = (InputError, OSError)

_ADVICE = {
    errno.ENOSPC: "The disk is full: free some space, then try again.",
    errno.EDQUOT: "Your share of the disk is full: free some space, then try again.",
    errno.EROFS: "The disk is read-only: make it writable, then try again.",
    errno.EACCES: "It is read-only, barred to you or in use: put that right, then try again.",
    errno.EIO: "The disk or its connection failed: check it, then try again.",
}


def explain(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        return f"{cause}. {_ADVICE[error.errno]}" if error.errno in _ADVICE else cause
    return str(error)
