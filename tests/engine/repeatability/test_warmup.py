"""A kernel that warming up missed would be compiled in the window, and stall it."""

import subprocess
import sys

SCRIPT = """
import sys
from importlib import import_module
from pathlib import Path

from numba.core.dispatcher import Dispatcher

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.study.runs import Protocol, Settings
from sonocadx.engine.repeatability import batches, warmup
from sonocadx.engine.repeatability.run import study_repeatability

root, reference = map(Path, sys.argv[1:])
sources = [file for top in ("engine", "imaging") for file in (root / top).rglob("*.py")]
names = [file.relative_to(root).with_suffix("") for file in sources if "@kernel" in file.read_text("utf-8")]
modules = [import_module(".".join(["sonocadx", *name.parts])) for name in names]
kernels = [kernel for module in modules for kernel in vars(module).values() if isinstance(kernel, Dispatcher)]
warmup.warm_up()
ready = [len(kernel.signatures) for kernel in kernels]
cold = [kernel.__name__ for kernel in kernels if kernel.targetoptions.get("nogil") and not kernel.signatures]
assert cold == [], cold

table, protocols = reference / "features_small.csv", (Protocol(120, 3), Protocol(60, 3))
finish(study_repeatability(Settings(protocols=protocols, select=1, by_patient=True), features=table))
batches.KEPT_OUTPUTS = 0
finish(study_repeatability(Settings(), features=table, resamples=reference / "resamples_small.csv"))
assert [len(kernel.signatures) for kernel in kernels] == ready
"""


def test_warming_up_readies_every_kernel_in_every_form(pytestconfig, reference):
    subprocess.run([sys.executable, "-c", SCRIPT, pytestconfig.rootpath, reference], check=True)
