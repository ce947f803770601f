"""This module turns lists of records into columns, and back."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.storage.hdf5 import Tree

Pair = TypeVar("Pair")


def pairs(values: Iterable[Sequence[float] | None]) -> Floats:
    """Stack pairs as rows. An absent pair is two NaNs."""
    return np.array([value or (math.nan, math.nan) for value in values], np.float64).reshape(-1, 2)


def pair(kind: Callable[[float, float], Pair], values: Sequence[float]) -> Pair | None:
    return None if math.isnan(values[0]) else kind(*values)


def rows(tree: Tree, names: str) -> Iterator[tuple[Any, ...]]:
    columns = (tree[name] for name in names.split())
    return zip(*(column if isinstance(column, list) else column.tolist() for column in columns), strict=True)
