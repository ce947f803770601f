"""A features table is simulated here from distributions whose likelihood ratio is known."""

import numpy as np

from sonocadx.engine.tables.writing import write_csv


def normal_table(path, seed, cases, share=0.5, columns="ab", prefix="MRN"):
    """Write unit normals whose means are 1.5 apart in `a`: the log-likelihood ratio is 1.5 a."""
    random = np.random.default_rng(seed)
    rows = []
    for place in range(cases):
        malignant = place < share * cases
        values = {"a": random.normal(1.5 * malignant - 0.75), "b": random.normal()}
        label = "malignant" if malignant else "benign"
        rows.append([f"{prefix}{place}", label, f"Patient{place}", *(values[name] for name in columns)])
    write_csv(path, ["case", "label", "patient", *columns], rows)
    return path
