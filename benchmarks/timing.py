"""The benchmarks of whole commands share this way of timing one, and of naming another release."""

import os
import shlex
import subprocess
import sys
import time
from typing import NamedTuple


class Timed(NamedTuple):
    wall: float
    processor: float
    """These seconds include those of the command's workers."""
    peak_mb: float
    printed: bytes


def timed(*command, **environment):
    """Run a command with these variables added to its environment. Its failure is raised."""
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | environment,
    )
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Timed(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_mb, printed)


def add_against(parser):
    parser.add_argument("--against", type=shlex.split, help="the command that starts another release")


def releases(options):
    """Give each release's command by its name, with this one first."""
    this = {"this": [sys.executable, "-m", "sonocadx"]}
    return this | {"other": options.against} if options.against else this
