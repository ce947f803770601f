"""This runs the installer under Wine, tries the program, compares it with Linux, and uninstalls it."""

import json
import math
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from build import FOR_WINDOWS, HERE, OUT, ROOT, VERSION, pip, run

WORK = ROOT / "build/wine"
PREFIX = WORK / "prefix"
WINE = {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # No Mono, browser or debugger; and Microsoft's own C library, as Wine's lacks what NumPy needs.
    "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=d;ucrtbase=n,b",
    "LC_ALL": "C.UTF-8",
}
TESTS = ("engine/storage", "engine/tables", "engine/core/test_files.py", "imaging/io/test_masks.py")
TOLERANCE = 1e-6
# These say when, where and how quickly a result was made.
NOT_RESULTS = ("seconds", "versions", "id", "run", "time")


def wine(*command: str | Path, check: bool = True) -> str:
    """Python under Wine can write only to a pipe."""
    streams: dict[str, Any] = {"input": "", "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    result = subprocess.run(["wine", *command], env=os.environ | WINE, cwd=ROOT, encoding="utf-8", **streams)
    if check and result.returncode:
        sys.exit(f"{result.stdout}\nThis failed: {' '.join(map(str, command))}")
    return str(result.stdout)


def wait_for_wine() -> None:
    subprocess.run(["wineserver", "--wait"], env=os.environ | WINE, check=True)


def traces() -> dict[str, bool]:
    """Say which of the things that the installer leaves are there."""
    keys = {
        "packages": (r"HKCU\Software\Classes\sonocadx.sonopack", "sonocadx-window.exe"),
        "models": (r"HKCU\Software\Classes\sonocadx.sonomodel", "sonocadx-window.exe"),
        "command": (r"HKCU\Environment", r"sonocadx\bin"),
        "uninstaller": (r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall", "uninstall.exe"),
    }
    found = {name: text in wine("reg", "query", key, "/s", check=False) for name, (key, text) in keys.items()}
    users = PREFIX / "drive_c/users"
    found["Start menu"] = any(users.glob("*/AppData/Roaming/Microsoft/Windows/Start Menu/*/sonocadx.lnk"))
    found["files"] = any(users.glob("*/AppData/Local/Programs/sonocadx/*"))
    return found


def install() -> Path:
    wine("winecfg", "-v", "win10")
    wine(OUT / f"sonocadx-{VERSION}-setup.exe", "/S")
    wait_for_wine()  # A new session reads the new PATH.
    assert all(traces().values()), traces()
    assert wine("cmd", "/c", "sonocadx", "--version").strip() == f"sonocadx {VERSION}"
    return next(PREFIX.glob("drive_c/users/*/AppData/Local/Programs/sonocadx"))


def run_tests(python: Path) -> None:
    tools = WORK / "test-tools"
    wanted = "--constraint", ROOT / "requirements.lock", "pytest", "hypothesis", "colorama"
    pip("install", *FOR_WINDOWS, "--no-compile", "--target", tools, *wanted)
    start = "import sys; sys.path.append(sys.argv.pop(1)); import pytest; sys.exit(pytest.main())"
    print(
        wine(python, "-c", start, tools, "-q", "-p", "no:cacheprovider", *(f"tests/{name}" for name in TESTS))
    )


def differences(ours: Any, theirs: Any, where: str = "") -> Iterator[str]:
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        for key in ours.keys() - NOT_RESULTS:
            yield from differences(ours[key], theirs[key], f"{where}/{key}")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from differences(*pair, f"{where}/{index}")
    elif isinstance(ours, float) and isinstance(theirs, float):
        if not math.isclose(ours, theirs, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
            yield f"{where}: {ours} on Linux, {theirs} on Windows"
    elif ours != theirs:
        yield f"{where}: {ours} on Linux, {theirs} on Windows"


def compare_first_days(program: Path) -> None:
    # With no console, as the Start menu runs it.
    wine(program / "python/pythonw.exe", HERE / "first_day.py", WORK / "windows", "--wine")
    run(sys.executable, HERE / "first_day.py", WORK / "linux", "--numbers-only")
    linux, windows = (
        json.loads((WORK / name / "numbers.json").read_bytes()) for name in ("linux", "windows")
    )
    if found := sorted(differences(linux, windows)):
        sys.exit("\n".join(found))


def uninstall(program: Path) -> None:
    wine(program / "uninstall.exe", "/S")
    wait_for_wine()
    assert not any(traces().values()), traces()


def main() -> None:
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    program = install()
    run_tests(program / "python/python.exe")
    compare_first_days(program)
    uninstall(program)
    print("Under Wine it installs, passes its tests, gives the numbers that Linux does, and uninstalls.")


if __name__ == "__main__":
    main()
