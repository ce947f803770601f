"""Compiles the kernels, or loads them from their cache, by running a tiny study.

Run as a module, it prints a line if it has to compile. The window does that in a process of its own,
because the compiler holds the GIL.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from numba.core import event

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.repeatability.run import analyse_table
from sonocadx.engine.stats.tally import add_to_histograms
from sonocadx.engine.study.features import FeatureTable, Measured
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.study.runs import Protocol, Settings

COMPILING = "Compiling the analysis. This happens once."


class _FirstCompile(event.Listener):
    def __init__(self, tell: Callable[[str], object]) -> None:
        self._tell = [tell]

    def on_start(self, _: object) -> None:
        if self._tell:
            self._tell.pop()(COMPILING)

    def on_end(self, _: object) -> None:
        pass


@contextmanager
def when_compiling(tell: Callable[[str], object]) -> Iterator[None]:
    """Calls `tell` once if a kernel is not in the cache."""
    with event.install_listener("numba:compile", _FirstCompile(tell)):
        yield


def warm_up() -> None:
    labels = [Pathology.BENIGN, Pathology.MALIGNANT] * 6
    lesions = [Measured(str(n), "", label, [[np.sin(n), np.cos(n)]]) for n, label in enumerate(labels)]
    finish(analyse_table(FeatureTable.of("ab", lesions), Settings(protocols=(Protocol(10, 2),)), 1))
    nothing = np.empty(0)
    add_to_histograms(np.empty((0, 1), np.int32), nothing, nothing, np.empty(0, np.int32), nothing)


if __name__ == "__main__":
    with when_compiling(lambda message: print(message, flush=True)):
        warm_up()
