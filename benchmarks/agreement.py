"""This times the agreement of many simulated readings, from a ratings table to the printed result.

python benchmarks/agreement.py [--readings 39] [--cases 1000] [--against 'COMMAND OF ANOTHER RELEASE']
"""

import argparse
import csv
import tempfile
from datetime import date, timedelta
from pathlib import Path
from subprocess import CalledProcessError

import numpy as np
from timing import add_against, releases, timed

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


def measure(*command: object) -> str:
    try:
        taken = timed(*command)
    except CalledProcessError:
        return "refused"
    return (
        f"{taken.wall:6.1f} s wall {taken.processor:6.1f} s CPU "
        f"{taken.peak_mb:6.0f} MB, printing {len(taken.printed) / 1e6:.1f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readings", type=int, default=39)
    parser.add_argument("--cases", type=int, default=1000)
    add_against(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ratings = Path(folder, "ratings.csv")
        write_ratings(ratings, options.readings, options.cases)
        for form, flags in (("text", []), ("JSON", ["--json"])):
            for name, command in releases(options).items():
                print(f"{name:6}{form:5}", measure(*command, "agreement", ratings, *flags))


if __name__ == "__main__":
    main()
