import ast
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest

import sonocadx
from sonocadx.engine import api

ROOT = Path(__file__).parents[1]
PACKAGES = ("engine", "gui", "imaging", "resources")


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "banned"),
    [
        ("imaging", ("sonocadx.engine", "sonocadx.gui", "PySide6", "pyqtgraph", "h5py")),
        ("engine", ("sonocadx.gui", "PySide6", "pyqtgraph", "pickle")),
        ("gui", ("h5py", "scipy", "skimage", "numba")),
    ],
)
def test_imports_run_one_way(folder, banned):
    assert [(path, name) for path, name in imports(folder) if name.startswith(banned)] == []


ORDER = {
    "imaging": "segmentation io opinion features phantom",
    "engine": (
        "core stats study classifiers tables storage render outlining observer importing cohort results "
        "instability repeatability agreement roc sample_size frozen_model "
        "validation sites variability mrmc performance "
        "comparison project report commands api"
    ),
    "gui": "core widgets plots viewer analysis pages shell",
}


@pytest.mark.parametrize("top", ORDER)
def test_a_package_imports_only_those_before_it(top):
    """Modules that lie directly in a top folder come first."""
    places = {name: place for place, name in enumerate(ORDER[top].split())}
    assert {path.parent.name for path in (ROOT / top).glob("*/*.py")} <= set(places)
    backwards = []
    for path, name in imports(top):
        importer = path.relative_to(ROOT / top).parts[0].removesuffix(".py")
        if name.startswith(f"sonocadx.{top}.") and places.get(name.split(".")[2], -1) > places.get(
            importer, -1
        ):
            backwards.append(f"{path.relative_to(ROOT)} imports {name}")
    assert backwards == []


def test_no_folder_is_too_full_to_take_in():
    folders = Counter(path.parent for top in (*PACKAGES, "tests") for path in (ROOT / top).rglob("[!_]*.py"))
    assert {folder.name for folder, files in folders.items() if files > 28} <= {"commands"}


def test_one_module_touches_hdf5():
    assert {path.name for path, name in imports("engine") if name.startswith("h5py")} == {"hdf5.py"}


def test_every_package_and_resource_is_installed():
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    folders = {path.parent.relative_to(ROOT) for name in PACKAGES for path in (ROOT / name).rglob("*.py")}
    assert set(setup["packages"]) == {"sonocadx", *(".".join(("sonocadx", *f.parts)) for f in folders)}
    resources = ROOT / "resources"
    shipped = {path for glob in setup["package-data"]["sonocadx.resources"] for path in resources.glob(glob)}
    assert shipped == {path for path in resources.rglob("*.*") if path.suffix not in (".py", ".pyc")}


def modules_after(code):
    script = f"{code}\nimport sys; print(*sys.modules)"
    return (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
        .stdout.decode()
        .split()
    )


def test_commands_load_no_qt():
    loaded = modules_after(
        "from importlib import import_module\n"
        "from sonocadx.main import COMMANDS\n"
        "names = [f'sonocadx.engine.commands.{module}' for module, _ in COMMANDS.values()]\n"
        "for name in names: import_module(name)"
    )
    assert "sonocadx.engine.commands.repeatability" in loaded
    assert "PySide6" not in loaded


def test_the_front_door_opens_lazily():
    assert not {"pandas", "numpy"} & set(modules_after("import sonocadx; assert sonocadx.__version__"))
    printed = subprocess.run([sys.executable, "-m", "sonocadx", "--version"], capture_output=True, text=True)
    assert printed.stdout.split() == ["sonocadx", sonocadx.__version__]
    assert sonocadx.open_project is api.open_project
    assert set(dir(sonocadx)) == {"__version__", *api.__all__}


@pytest.mark.parametrize(("folder", "other"), [("tests", "benchmarks"), ("benchmarks", "tests")])
def test_tests_and_benchmarks_do_not_import_each_other(folder, other):
    theirs = (
        {other, "support"}
        if other == "tests"
        else {other, *(path.stem for path in (ROOT / other).glob("*.py"))}
    )
    assert [(path.name, name) for path, name in imports(folder) if name.split(".")[0] in theirs] == []
