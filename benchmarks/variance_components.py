"""This script recovers known variance components from simulated outputs.

    python benchmarks/variance_components.py [--studies 200] [--lesions 120]

Each study has the default design: about 74 out-of-bag training sets a lesion, 3 starts, 1 to 4 views and
2 to 6 clicks a view. Every interaction is present.
"""

import argparse

import numpy as np

from sonocadx.engine.render.table import TextTable
from sonocadx.engine.stats.components import pool, split_variance
from sonocadx.engine.variability.tables import SOURCES

# By the factors that an effect depends on: training set, start, view, click.
VARIANCES = {"t": 3.0, "ts": 1.5, "v": 3.0, "vc": 1.0, "tv": 0.7, "tvc": 0.3, "tsv": 0.3, "tsvc": 0.2}
TRUTH = np.array([3.0 + 0.7 + 0.3, 1.5 + 0.3 + 0.2, 1.0, 3.0])


def simulate_lesion(random):
    sets, clicks = random.binomial(200, 0.368), random.integers(2, 7, random.integers(1, 5))
    views = np.repeat(np.arange(len(clicks)), clicks)
    outputs = np.zeros((sets, 3, len(views)))
    for factors, variance in VARIANCES.items():
        images = np.arange(len(views)) if "c" in factors else views * ("v" in factors)
        shape = sets if "t" in factors else 1, 3 if "s" in factors else 1, len(views)
        outputs += random.normal(0, np.sqrt(variance), shape)[:, :, images]
    return split_variance(outputs, views)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--lesions", type=int, default=120)
    options = parser.parse_args()
    random = np.random.default_rng(0)
    studies = (
        np.array([simulate_lesion(random) for _ in range(options.lesions)]) for _ in range(options.studies)
    )
    found = np.array([[part.variance[:3] for part in pool(study)] for study in studies])
    value, low, high = np.moveaxis(found, 2, 0)
    error = value.std(axis=0, ddof=1) / np.sqrt(options.studies)
    covered = ((low <= TRUTH) & (high >= TRUTH)).mean(axis=0)
    rows = [
        [name, f"{TRUTH[at]:.3f}", f"{value[:, at].mean():.3f} ± {error[at]:.3f}", f"{covered[at]:.0%}"]
        for at, name in enumerate(SOURCES)
    ]
    title = f"{options.studies} simulated studies of {options.lesions} lesions"
    print(TextTable(title, ["Source", "True variance", "Mean estimate ± SE", "95 % interval covers"], rows))


if __name__ == "__main__":
    main()
