"""The harness runs in a process of its own, since forking one that has threads is unsafe."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the harness forks")
def test_no_kill_or_failed_write_loses_what_was_acknowledged():
    run = subprocess.run(
        [sys.executable, "-m", "support.kills", "--kills", "18", "--failures", "18"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stderr
    assert {"kills: 18", "failed writes: 18"} <= set(run.stdout.splitlines())
