"""This times `sonocadx report` on the demo, with every format, once its analyses have been run.

    python benchmarks/report.py [--against "other/bin/sonocadx"] [--repeats 3]

With another release's command, both report on that release's demo, in turns.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory


def timed(command, *arguments):
    """Give the wall and processor seconds of a command with its workers, and what it printed."""
    before, start = os.times(), time.perf_counter()
    done = subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True, check=True)
    after = os.times()
    processor = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - start, processor, done.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=shlex.split)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    commands = {"this release": [sys.executable, "-m", "sonocadx"]}
    if options.against:
        commands = {"the other": options.against, **commands}
    with TemporaryDirectory() as temporary:
        folder, maker = Path(temporary), next(iter(commands.values()))
        timed(maker, "demo", demo := folder / "Demo.sonocadx")
        timed(maker, "report", demo, "--out", folder / "first", "--formats=csv")  # This runs the analyses.
        projects = {name: shutil.copytree(demo, folder / name / demo.name) for name in commands}
        times = {name: [] for name in commands}
        for turn in range(1 + options.repeats):  # The first turn fills the caches.
            for name, command in commands.items():
                times[name].append(
                    timed(command, "report", projects[name], "--out", folder / name / str(turn))
                )
    for name, (_, *turns) in times.items():
        wall, processor, printed = min(turns)
        content = printed.partition("report of ")[2].partition(" to ")[0]
        print(f"{name:12} {wall:5.1f} s, {processor:5.1f} s of processor time, for {content}")


if __name__ == "__main__":
    main()
