"""This times the agreement of many simulated readings, from a ratings table to the printed result.

python benchmarks/agreement.py [--readings 39] [--cases 1000] [--against 'COMMAND OF ANOTHER RELEASE']
"""

import argparse
import csv
import os
import shlex
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from sonocadx.engine.study.lexicon import CATEGORIES
from sonocadx.engine.tables.lexicons import load_lexicon

SESSIONS = 3
UNANSWERED = 0.02


def write_ratings(path: Path, readings: int, cases: int) -> None:
    """Each reading sees a lesion's true looks through noise of its own."""
    rng, descriptors = np.random.default_rng(0), load_lexicon("birads4").descriptors
    malignant = rng.random(cases) < 0.35
    ages = rng.normal(48 + 10 * malignant, 11).clip(18, 89).round()
    looks = rng.normal(0.8 * malignant - 0.3, 1, (len(descriptors), cases))
    scales = [[term.name for term in descriptor.terms] for descriptor in descriptors] + [list(CATEGORIES)]
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        names = [descriptor.name for descriptor in descriptors]
        table.writerow(["case", "label", "age", "reader", "session", "date", *names, "birads"])
        for reading in range(readings):
            reader, session = divmod(reading, SESSIONS)
            seen = looks + rng.normal(0, 0.35, looks.shape)
            columns = []
            for scale, values in zip(scales, [*seen, 2 * seen.mean(axis=0)], strict=True):
                answers = np.array(scale)[np.digitize(values, np.linspace(-1.5, 1.5, len(scale) + 1)[1:-1])]
                columns.append(np.where(rng.random(cases) < UNANSWERED, "cannot assess", answers))
            owner = [f"r{reader + 1}", session + 1, date(2025, 1, 6) + timedelta(30 * session)]
            for case, answers in enumerate(zip(*columns, strict=True)):
                label = "malignant" if malignant[case] else "benign"
                table.writerow([f"c{case}", label, ages[case], *owner, *answers])


def measure(command: list[str], output: Path) -> str:
    start = time.perf_counter()
    with output.open("wb") as file:
        process = subprocess.Popen(command, stdout=file, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        return "refused"
    return (
        f"{time.perf_counter() - start:6.1f} s wall {usage.ru_utime + usage.ru_stime:6.1f} s CPU "
        f"{usage.ru_maxrss / 1000:6.0f} MB, printing {output.stat().st_size / 1e6:.1f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readings", type=int, default=39)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--against", help="the command that starts another release")
    options = parser.parse_args()
    releases = {"this": [sys.executable, "-m", "sonocadx.main"]}
    if options.against:
        releases["other"] = shlex.split(options.against)
    with tempfile.TemporaryDirectory() as folder:
        ratings, output = Path(folder, "ratings.csv"), Path(folder, "output")
        write_ratings(ratings, options.readings, options.cases)
        for form, flags in (("text", []), ("JSON", ["--json"])):
            for name, command in releases.items():
                print(f"{name:6}{form:5}", measure([*command, "agreement", str(ratings), *flags], output))


if __name__ == "__main__":
    main()
