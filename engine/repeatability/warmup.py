"""This module compiles the kernels, or loads them from their cache, by running a tiny study.

Run as a module, it prints a line if it has to compile. The window does that in a process of its own,
because the compiler holds the GIL.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
from numba.core import event

from sonocadx.engine.classifiers import bnn, network
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.repeatability.retrainings import retrainings
from sonocadx.engine.repeatability.run import analyse_table
from sonocadx.engine.study.features import FeatureTable, Measured
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.study.runs import Protocol, Settings

COMPILING = "Compiling the analysis. This happens once."
_NOWHERE = subprocess.DEVNULL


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
    """Call `tell` once if a kernel is not in the cache."""
    with event.install_listener("numba:compile", _FirstCompile(tell)):
        yield


def warm_up() -> None:
    """Ready every kernel. If they have to be compiled, another core takes the network's, the slowest."""
    command = [sys.executable, "-P", "-c", f"from {network.__name__} import compile_training as run; run()"]
    with ExitStack() as helpers:

        def start_helper(_: str) -> None:
            if (os.cpu_count() or 1) > 1:
                helpers.enter_context(
                    subprocess.Popen(command, stdin=_NOWHERE, stdout=_NOWHERE, stderr=_NOWHERE)
                )

        with when_compiling(start_helper):
            _tiny_study("lda")
        bnn.score_views(np.zeros((1, 2 + network.weight_count(1))), np.zeros((1, 1)))
    _tiny_study("bnn")


def warm_up_for(*classifiers: str) -> None:
    """Without the network there is nothing for a second core to compile, and no need to load every kernel."""
    if "bnn" in classifiers:
        warm_up()


def _tiny_study(classifier: str) -> None:
    labels = [Pathology.BENIGN, Pathology.MALIGNANT] * 6
    lesions = [Measured(str(n), "", label, [[np.sin(n), np.cos(n)]]) for n, label in enumerate(labels)]
    settings = Settings((classifier,), (Protocol(10, 2),))
    retrainings(finish(analyse_table(FeatureTable.of("ab", lesions), settings, 1)).main)


if __name__ == "__main__":
    gc.disable()  # The compiler makes millions of objects, and this process is short-lived.
    with when_compiling(lambda message: print(message, flush=True)):
        warm_up()
