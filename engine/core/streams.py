"""This module makes standard output and standard error safe to write any text to."""

import io
import os
import sys
from pathlib import Path


def provide_streams() -> None:
    """A program without a console has none, though many libraries write to them."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115


def use_utf_8() -> None:
    """A Windows pipe has no σ, and a file's name need not be valid text."""
    provide_streams()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
