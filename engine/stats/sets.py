"""These are many sets of cases, such as a batch of test sets, listed end to end."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonocadx.engine.core.arrays import Cases, Flags, Floats, Indices
from sonocadx.engine.core.compiled import kernel


class Sets(NamedTuple):
    cases: Cases
    """These are the first set's malignant cases, then its benign ones, then the second set's, and so on."""
    class_sizes: Indices
    """These are sets × (malignant, benign)."""

    @classmethod
    def of(cls, chosen: Flags, malignant: Flags) -> "Sets":
        """List the chosen cases, from sets × cases."""
        cases, sizes = np.empty(np.count_nonzero(chosen) + 1, np.int32), np.empty((len(chosen), 2), np.int64)
        order = np.argsort(~malignant, kind="stable").astype(np.uint32)
        _list(chosen, order, int(np.count_nonzero(malignant)), cases, sizes)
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


@kernel
def _list(chosen: Flags, order: NDArray[np.uint32], cancers: int, cases: Cases, sizes: Indices) -> None:
    at = np.uintp(0)
    for row in range(len(chosen)):
        for column in range(2):
            start, first, stop = at, cancers if column else 0, len(order) if column else cancers
            for place in range(np.uintp(first), np.uintp(stop)):
                # No branch here: it would be mispredicted half the time.
                case = order[place]
                cases[at] = case
                at += np.uintp(chosen[row, case])
            sizes[row, column] = at - start
