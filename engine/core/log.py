"""This module logs where an error arose and its kind, but not its message, which may name a patient."""

import logging
import platform
import traceback
from contextlib import closing
from importlib.metadata import version
from logging.handlers import RotatingFileHandler
from pathlib import Path

from platformdirs import user_log_path

_MOST_BYTES = 1_000_000


def log_path() -> Path:
    return user_log_path("sonocadx", False) / "errors.log"


def log_error(error: BaseException) -> None:
    lines = [f"sonocadx {version('sonocadx')}, Python {platform.python_version()}, {platform.platform()}"]
    for cause in filter(None, (error.__cause__ or error.__context__, error)):
        # A file's own name is enough, and its folders may hold the user's.
        lines += [
            f"  {'/'.join(Path(frame.filename).parts[-2:])}, line {frame.lineno}, in {frame.name}"
            for frame in traceback.extract_tb(cause.__traceback__)
        ]
        lines.append(type(cause).__name__ + (f", errno {cause.errno}" if isinstance(cause, OSError) else ""))
    log_path().parent.mkdir(parents=True, exist_ok=True)
    with closing(RotatingFileHandler(log_path(), "a", _MOST_BYTES, 1, "utf-8")) as handler:
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        handler.handle(logging.makeLogRecord({"msg": "\n".join(lines)}))
