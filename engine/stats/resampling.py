"""This module makes seeded bootstrap draws, as multiplicities.

Every iteration has its own key, and its random numbers depend on that key alone. So neither the number of
workers nor NumPy's version can change a result.
"""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonocadx.engine.core.arrays import Counts, Floats, Indices, Keys
from sonocadx.engine.core.compiled import inner, kernel

_Places = NDArray[np.uint32]


def _word(key: Any, position: Any) -> Any:
    """Give output number `position` of SplitMix64 (Steele, Lea and Flood 2014) started at `key`."""
    word = key + np.uint64(position + 1) * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


_compiled_word = inner(_word)


def _words(key: np.uint64 | Keys, count: int, first: int) -> Keys:
    return np.asarray(_word(key, np.arange(first, first + count)))


def iteration_keys(name: str, count: int, first: int = 0) -> Keys:
    """Give keys of the stream called `name`. Streams of different names are independent."""
    return _words(np.uint64(int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], "big")), count, first)


def uniforms(keys: Keys, count: int) -> Floats:
    """Give `count` numbers in [0, 1) for each key."""
    return np.asarray((_words(keys[:, None], count, 0) >> np.uint64(11)) * 2.0**-53)


def draw_stratum(counts: Counts, keys: Keys, members: Indices, subset: int, training: int) -> None:
    """Pick `subset` of the members without replacement, then draw `training` of those with replacement.

    Their counts must start as NOT_DRAWN.
    """
    _draw(counts, keys, members.astype(np.uint32), np.empty(subset, np.uint32), subset, training)


@inner
def _uniform(key: np.uint64, position: int) -> float:
    return float(np.int64(_compiled_word(key, position) >> np.uint64(11))) * 2.0**-53


@kernel
def _draw(counts: Counts, keys: Keys, pool: _Places, swaps: _Places, subset: int, training: int) -> None:
    shuffled = subset if subset < len(pool) else 0
    for row in range(len(keys)):
        key = keys[row]
        for place in range(shuffled):
            swaps[place] = place + int(_uniform(key, place) * (len(pool) - place))
            other = swaps[place]
            pool[place], pool[other] = pool[other], pool[place]
        for place in range(subset):
            counts[row, pool[place]] = 0
        for draw in range(training):
            counts[row, pool[np.uint32(_uniform(key, subset + draw) * subset)]] += 1
        # Undone, so that the next row starts from the same order.
        for step in range(shuffled):
            back = np.uintp(shuffled - 1 - step)
            other = swaps[back]
            pool[back], pool[other] = pool[other], pool[back]
