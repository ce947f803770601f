"""A resamples table says how often each case is in each iteration's training set."""

from pathlib import Path

import numpy as np

from sonocadx.engine.core.arrays import NOT_DRAWN, Counts
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.tables.reading import read_table
from sonocadx.engine.tables.values import Names, Numbers

MAX_CELLS = 50_000_000


def read_resamples(path: Path, features: FeatureTable) -> Counts:
    """A case that an iteration does not list has count 0: it is a test case."""
    table = read_table(path, ("iteration", "case", "count"))
    name_of, number = Names(table, "iteration"), Numbers(table, ["count"])
    iterations = {name: place for place, name in enumerate(dict.fromkeys(map(name_of.required, table.rows)))}
    if len(iterations) * len(features.cases) > MAX_CELLS:
        raise InputError(f"{path}: iterations × cases is past the limit of {MAX_CELLS:,}.")
    cases = {name.casefold(): place for place, name in enumerate(features.cases)}
    counts = np.full((len(iterations), len(cases)), NOT_DRAWN, np.int32)
    for row in table.rows:
        case, count = table.required(row, "case"), number(row, "count")
        if case.casefold() not in cases:
            raise table.error(row, f"case '{case}' is not among the cases of the analysis")
        if count % 1 or not 0 <= count <= len(cases):
            raise table.error(row, f"the count {count:g} is not a whole number from 0 to {len(cases)}")
        cell = iterations[name_of(row)], cases[case.casefold()]
        if counts[cell] != NOT_DRAWN:
            raise table.error(row, f"case '{case}' is listed twice in iteration {name_of(row)}")
        counts[cell] = count
    counts[counts == NOT_DRAWN] = 0
    for name, drawn in zip(iterations, counts > 0, strict=True):
        if len(set(features.malignant[drawn].tolist())) < 2:
            raise InputError(f"{path}: iteration {name} does not train on both benign and malignant cases.")
    return counts
