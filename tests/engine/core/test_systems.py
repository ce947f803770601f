"""The program runs without a console, a writable folder or UTF-8, and leaves no process behind."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from sonocadx.engine.core.processes import processes
from sonocadx.gui.shell import preflight

POOLS = {
    "pool": "from sonocadx.engine.core.processes import processes\n"
    "pool = (manager := processes(1)).__enter__()\n"
    "worker = pool.submit(os.getpid).result()\n",
    "joblib": "from sonocadx.engine.core.spreading import in_processes\n"
    "(worker,) = filter(None, in_processes(lambda _: os.getpid(), [0], 2))\n",
}


@pytest.mark.parametrize("start", POOLS.values(), ids=POOLS)
def test_workers_end_with_a_parent_that_is_killed(start):
    script = f"import os, sys\n{start}print(worker, flush=True)\nsys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    _, alive = psutil.wait_procs([worker], timeout=20)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


@pytest.mark.parametrize("start", POOLS.values(), ids=POOLS)
def test_workers_run_without_a_console(tmp_path, start):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.stderr = sys.__stderr__ = None")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    script = f"import os, sys\nassert sys.stderr is None\n{start}print(worker)"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONFAULTHANDLER"}
    command = [sys.executable, "-c", script]
    assert int(subprocess.check_output(command, env=environment | {"PYTHONPATH": path}, timeout=120)) > 0


@pytest.mark.parametrize(("arguments", "stream"), [(["plan", "--help"], "stdout"), (["σ"], "stderr")])
def test_all_output_is_utf_8(arguments, stream):
    command = [sys.executable, "-m", "sonocadx.main", *arguments]
    result = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "σ" in getattr(result, stream).decode("utf-8")


def test_the_windowed_entry_point_needs_no_streams(monkeypatch):
    from sonocadx.main import window

    def launch(path):
        print("σ", file=sys.stderr, flush=True)
        return path.suffix

    monkeypatch.setattr(preflight, "launch", launch)
    monkeypatch.setattr(sys, "stderr", None)
    assert window(["Ann.sonopack"]) == ".sonopack"
    sys.stderr.close()


def test_a_kernel_runs_where_no_cache_can_be_written(monkeypatch):
    from numba.core.caching import _CacheLocator

    from sonocadx.engine.core.compiled import kernel

    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(_CacheLocator, "ensure_cache_path", refuse)
    assert kernel(lambda number: number + 1)(1) == 2


@pytest.mark.parametrize(("system", "apt"), [("linux", True), ("win32", False), ("darwin", False)])
def test_advice_on_missing_libraries_fits_the_system(monkeypatch, system, apt):
    monkeypatch.setitem(sys.modules, "PySide6.QtCore", None)
    monkeypatch.setattr(sys, "platform", system)
    with pytest.raises(SystemExit) as advice:
        preflight.start_qt()
    assert ("apt-get" in str(advice.value)) == apt


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_pool_with_work_waiting_is_stopped_cleanly():
    with pytest.raises(KeyboardInterrupt), processes(1) as pool:  # noqa: PT012
        futures = [pool.submit(time.sleep, 60) for _ in range(20)]
        raise KeyboardInterrupt
    assert all(future.done() for future in futures)
