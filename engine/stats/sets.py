"""These are many sets of cases, such as a batch of test sets, listed end to end."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from sonocadx.engine.core.arrays import Cases, Flags, Floats, Indices
from sonocadx.engine.core.compiled import kernel

_Words = NDArray[np.uint64]
_lowest_bit: Any = trailing_zeros


class Sets(NamedTuple):
    cases: Cases
    """These are the first set's malignant cases, then its benign ones, then the second set's, and so on."""
    class_sizes: Indices
    """These are sets × (malignant, benign)."""

    @classmethod
    def of(cls, chosen: Flags, malignant: Flags) -> "Sets":
        """List the chosen cases, from sets × cases."""
        cases, sizes = np.empty(np.count_nonzero(chosen) + 1, np.int32), np.empty((len(chosen), 2), np.int64)
        _list(_bits(chosen), _bits(np.array([malignant, ~malignant])), cases, sizes)
        return cls(cases[:-1], sizes)

    @classmethod
    def everyone(cls, sets: int, cases: int) -> "Sets":
        """List all the cases in each set, in their own order and as if of one class."""
        return cls(np.tile(np.arange(cases, dtype=np.int32), sets), np.tile([cases, 0], (sets, 1)))

    @property
    def sizes(self) -> Indices:
        return self.class_sizes[:, 0] + self.class_sizes[:, 1]

    def pick(self, scores: Floats) -> Floats:
        """Give the score of each entry of `cases`, from sets × cases."""
        rows = np.repeat(np.arange(len(scores)) * scores.shape[1], self.sizes)
        return np.asarray(scores.take(rows + self.cases))


def _bits(flags: Flags) -> _Words:
    """Pack each row of flags into words, with the first case in the lowest bit."""
    packed = np.packbits(flags, axis=1, bitorder="little")
    words = np.zeros((len(flags), -(-packed.shape[1] // 8)), "<u8")
    words.view(np.uint8)[:, : packed.shape[1]] = packed
    return words


@kernel
def _list(chosen: _Words, classes: _Words, cases: Cases, sizes: Indices) -> None:
    """Going from one set bit to the next takes no time over the cases that are not chosen."""
    at = np.uintp(0)
    for row in range(len(chosen)):
        for column in range(2):
            start = at
            for place in range(chosen.shape[1]):
                word = chosen[row, place] & classes[column, place]
                while word:
                    for _ in range(4):  # The end of a shorter loop is mispredicted more often.
                        cases[at] = 64 * place + np.int64(_lowest_bit(word))
                        at += np.uintp(word != 0)
                        word &= word - np.uint64(1)
            sizes[row, column] = at - start
