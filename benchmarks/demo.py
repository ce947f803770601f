"""This times the report and the sources of variability on the demo, once it is outlined and analysed.

    python benchmarks/demo.py [--against 'COMMAND OF ANOTHER RELEASE'] [--repeats 3] [--only report]

With another release's command, both work on copies of that release's demo, in turns.
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import add_against, releases, timed


def show(name, taken, what):
    print(f"{name:6}{taken.wall:6.1f} s wall {taken.processor:6.1f} s CPU  {what}", flush=True)


def report(commands, projects, repeats):
    times = {name: [] for name in commands}
    for turn in range(1 + repeats):  # The first turn fills the caches.
        for name, command in commands.items():
            out = projects[name].with_name(str(turn))
            times[name].append(timed(*command, "report", projects[name], "--out", out))
    for name, (_, *turns) in times.items():
        best = min(turns)
        show(name, best, best.printed.decode().partition("Wrote ")[2].partition(" to ")[0])


def variability(commands, projects):
    for turn in ("the first time", "again"):
        for name, command in commands.items():
            show(name, timed(*command, "variability", projects[name]), f"the sources of variability, {turn}")


def main():
    parts = ["report", "variability"]
    parser = argparse.ArgumentParser(description=__doc__)
    add_against(parser)
    parser.add_argument("--repeats", type=int, default=3, help="of the report, of which the best counts")
    parser.add_argument("--only", nargs="*", choices=parts, default=parts)
    options = parser.parse_args()
    commands = releases(options)
    with TemporaryDirectory() as temporary:
        folder, maker = Path(temporary), options.against or commands["this"]
        timed(*maker, "demo", demo := folder / "Demo.sonocadx")
        timed(*maker, "report", demo, "--out", folder / "first", "--formats=csv")  # This runs the analyses.
        projects = {name: shutil.copytree(demo, folder / name / demo.name) for name in commands}
        if "report" in options.only:
            report(commands, projects, options.repeats)
        if "variability" in options.only:
            variability(commands, projects)


if __name__ == "__main__":
    main()
