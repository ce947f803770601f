"""Many sets of cases, such as a batch of test sets, listed end to end."""

from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Cases, Flags, Floats, Indices
from sonocadx.engine.core.compiled import kernel


class Sets(NamedTuple):
    cases: Cases
    """The first set's malignant cases, then its benign ones, then the second set's, and so on."""
    class_sizes: Indices
    """Sets × (malignant, benign)."""

    @classmethod
    def of(cls, chosen: Flags, malignant: Flags) -> "Sets":
        """From sets × cases."""
        classes = np.flatnonzero(malignant), np.flatnonzero(~malignant)
        return cls(*_list(chosen, classes, int(np.count_nonzero(chosen))))

    @property
    def sizes(self) -> Indices:
        return self.class_sizes[:, 0] + self.class_sizes[:, 1]

    def pick(self, scores: Floats) -> Floats:
        """The score of each entry of `cases`, from sets × cases."""
        rows = np.repeat(np.arange(len(scores)) * scores.shape[1], self.sizes)
        return np.asarray(scores.take(rows + self.cases))


@kernel
def _list(chosen: Flags, classes: tuple[Indices, Indices], count: int) -> tuple[Cases, Indices]:
    cases, sizes, at = np.empty(count + 1, np.int32), np.empty((len(chosen), 2), np.int64), np.uintp(0)
    for row in range(len(chosen)):
        for column, members in enumerate(classes):
            start = at
            for case in members:  # No branch here: it would be mispredicted half the time.
                cases[at] = case
                at += np.uintp(chosen[row, np.uintp(case)])
            sizes[row, column] = at - start
    return cases[:count], sizes
