"""Seeded bootstrap draws, as multiplicities.

Every iteration has its own key, and its random numbers depend on that key alone. So neither the number of
workers nor NumPy's version can change a result.
"""

import hashlib

import numpy as np

from sonocadx.engine.core.arrays import Counts, Floats, Indices, Keys
from sonocadx.engine.core.compiled import inner, kernel


@inner
def _word(key: np.uint64, position: int) -> np.uint64:
    """Output number `position` of SplitMix64 (Steele, Lea and Flood 2014) started at `key`."""
    word = key + np.uint64(position + 1) * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inner
def _uniform(key: np.uint64, position: int) -> float:
    return float(np.int64(_word(key, position) >> np.uint64(11))) * 2.0**-53


@kernel
def _words(key: np.uint64, count: int, first: int) -> Keys:
    words = np.empty(count, np.uint64)
    for position in range(count):
        words[position] = _word(key, first + position)
    return words


def iteration_keys(name: str, count: int, first: int = 0) -> Keys:
    """Keys of the stream called `name`. Streams of different names are independent."""
    return _words(np.uint64(int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], "big")), count, first)


@kernel
def uniforms(keys: Keys, count: int) -> Floats:
    """`count` numbers in [0, 1) for each key."""
    numbers = np.empty((len(keys), count))
    for row in range(len(keys)):
        for position in range(count):
            numbers[row, position] = _uniform(keys[row], position)
    return numbers


@kernel
def draw_stratum(counts: Counts, keys: Keys, members: Indices, subset: int, training: int) -> None:
    """Pick `subset` of the members without replacement, then draw `training` of those with replacement.

    Their counts must start as NOT_DRAWN.
    """
    everyone, pool = members.astype(np.uint32), members.astype(np.uint32)
    picks, times = np.empty(max(subset, training), np.uint32), np.empty(subset, np.int32)
    for row in range(len(keys)):
        key, drawn = keys[row], counts[row]
        if subset < len(members):
            for place in range(len(members)):
                pool[place] = everyone[place]
            # The random numbers have loops of their own, which vectorise.
            for place in range(subset):
                picks[place] = place + int(_uniform(key, place) * (len(members) - place))
            for place in range(subset):
                other = picks[place]
                pool[place], pool[other] = pool[other], pool[place]
        for place in range(subset):
            times[place] = 0
        for draw in range(training):
            picks[draw] = int(_uniform(key, subset + draw) * subset)
        for draw in range(training):
            times[picks[draw]] += 1
        for place in range(subset):
            drawn[pool[place]] = times[place]
