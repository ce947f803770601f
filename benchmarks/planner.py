"""This measures how well the planner extrapolates, for LDA, from a simulated pilot to thrice its size."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.results.analysis import Options
from sonocadx.engine.sample_size.analysis import SAMPLE_SIZE
from sonocadx.engine.sample_size.settings import Settings

PILOT, GOAL, FEATURES = 150, 450, 4


def plan(folder: Path, cases: int, seed: int, settings: Settings) -> dict:
    """Plan on fresh lesions: a third malignant, with normal features and an AUC of 0.84."""
    malignant = np.arange(cases) % 3 == 0
    values = np.random.default_rng([cases, seed]).normal(size=(cases, FEATURES)) + 0.7 * malignant[:, None]
    rows = [["case", "label", *(f"x{place}" for place in range(FEATURES))]]
    rows += [[case, "malignant" if malignant[case] else "benign", *values[case]] for case in range(cases)]
    (path := folder / "features.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    return finish(SAMPLE_SIZE.run(path, settings, Options(n_jobs=1))).outcome.document["classifiers"]["lda"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pilots", type=int, default=100)
    seeds = range(parser.parse_args().pilots)
    with tempfile.TemporaryDirectory() as name:
        folder, whole = Path(name), Settings(classifiers=("lda",), sizes=(GOAL,))
        target = float(np.mean([plan(folder, GOAL, seed, whole)["steps"][0]["sigma"] for seed in seeds]))
        wanted = Settings(classifiers=("lda",), target=target)
        answers = [plan(folder, PILOT, seed, wanted)["answer"]["lesions"] for seed in seeds]
    given = [answer for answer in answers if answer["value"]]
    low, median, high = np.percentile([answer["value"] for answer in given], [10, 50, 90])
    covered = sum(answer["low"] <= GOAL <= (answer["high"] or np.inf) for answer in given)
    print(f"Studies of {GOAL} lesions have a mean σ / r of {target:.4f}. Pilots of {PILOT} lesions:")
    print(
        f"{len(given)} of {len(answers)} answered; median {median:.0f}, middle 80 % {low:.0f} to {high:.0f}"
    )
    print(f"The 95 % interval held {GOAL} in {covered} of {len(given)}.")


if __name__ == "__main__":
    main()
