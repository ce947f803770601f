"""This script builds the Windows installer and the portable ZIP, on Linux, into build/windows.

It needs Python 3.11, git, micromamba and NSIS. Nothing is run under Windows or Wine.
"""

import io
import json
import py_compile
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from importlib.metadata import distributions
from importlib.resources import files
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
OUT = ROOT / "build/windows"
PROGRAM = OUT / "sonocadx"
PYTHON = PROGRAM / "python"
LIBRARIES = PYTHON / "Lib/site-packages"
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
MOST_MB = 250

# Later releases need an ICU library that Wine lacks, so they could not be tested.
QT = ("PySide6_Essentials==6.9.3", "shiboken6==6.9.3")
# pip judges a dependency's conditions by the system that it runs on.
ON_WINDOWS_ONLY = ("colorama", "tzdata")
# Keeping these large libraries' sources beside their bytecode would pass the limit.
AS_BYTECODE_ONLY = ("matplotlib", "numpy", "pandas", "pydicom", "scipy", "sklearn")
FOR_WINDOWS = ("--platform", "win_amd64", "--python-version", "3.11", "--only-binary=:all:")
COMMAND = "import sys\nfrom sonocadx.main import main\nsys.exit(main())\n"


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def pip(*arguments: str | Path) -> None:
    run(sys.executable, "-m", "pip", "--quiet", *arguments)


def add_python() -> None:
    place = "--prefix", PYTHON, "--platform", "win-64", "--override-channels", "--channel", "conda-forge"
    run("micromamba", "create", "--yes", "--quiet", "--always-copy", *place, "python=3.11")
    for record in (PYTHON / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text("utf-8"))
        if (texts := Path(package["extracted_package_dir"], "info/licenses")).is_dir():
            shutil.copytree(texts, PROGRAM / "licences" / package["name"])
    # These were laid out for Linux, and `lib` would be one folder with `Lib` on Windows.
    for folder in ("lib", "bin"):
        shutil.rmtree(PYTHON / folder, ignore_errors=True)
    # With this file, no other Python on the machine and no PYTHON variable can reach ours.
    (PYTHON / "python311._pth").write_text("DLLs\nLib\nLib/site-packages\nimport site\n")


def add_libraries(work: Path) -> None:
    """Build our wheel from a copy of the tracked files, so that no earlier build gets into it."""
    for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
        (work / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, work / "source" / name)
    pip("wheel", "--no-deps", "--wheel-dir", work, work / "source")
    locked = (ROOT / "requirements.lock").read_text("utf-8").splitlines()
    pins = [pin for pin in locked if not pin.lower().startswith(("pyside6", "shiboken6"))]
    (work / "pins.txt").write_text("\n".join([*pins, *QT]))
    wanted = "--constraint", work / "pins.txt", *work.glob("sonocadx-*.whl"), *ON_WINDOWS_ONLY
    pip("install", *FOR_WINDOWS, "--no-compile", "--no-warn-conflicts", "--target", LIBRARIES, *wanted)


def add_licences() -> None:
    licences, lines = PROGRAM / "licences", []
    for library in sorted(distributions(path=[str(LIBRARIES)]), key=lambda library: library.name.lower()):
        about = library.metadata
        classes = [line.rpartition(":: ")[2] for line in about.get_all("Classifier", []) if "License" in line]
        terms = (
            about.get("License-Expression") or ", ".join(classes) or about.get("License", "see its folder")
        )
        lines.append(f"{library.name} {library.version}: {terms.strip().splitlines()[0]}")
        for file in library.files or ():
            if (
                any(word in str(file).upper() for word in ("LICEN", "COPYING", "NOTICE"))
                and file.suffix != ".py"
            ):
                copy = licences / library.name / "-".join(file.parts[1:])
                copy.parent.mkdir(exist_ok=True)
                shutil.copy(str(file.locate()), copy)
    for name in ("LGPL-3", "GPL-3", "Apache-2.0"):  # Qt's wheels, and some others, only name their licence.
        shutil.copy(Path("/usr/share/common-licenses", name), licences / f"{name}.txt")
    introduction = (HERE / "licences.txt").read_text("utf-8")
    (licences / "README.txt").write_text("\n".join([introduction, *lines, ""]), "utf-8")
    shutil.copy(ROOT / "LICENSE", PROGRAM / "LICENSE.txt")


def remove_unused() -> None:
    for pattern in (HERE / "unused.txt").read_text("utf-8").splitlines():
        if pattern and not pattern.startswith("#"):
            for path in list(PYTHON.glob(pattern)):
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink(missing_ok=True)


def compile_python() -> None:
    """Compile what sonocadx loads, so that it starts quickly. The libraries' rest would only add size."""
    names = subprocess.check_output([sys.executable, HERE / "loaded_files.py"], text=True).splitlines()
    loaded = [LIBRARIES / name for name in names if (LIBRARIES / name).exists()]
    standard = [path for path in (PYTHON / "Lib").rglob("*.py") if not path.is_relative_to(LIBRARIES)]
    for source in {*standard, *loaded, *(LIBRARIES / "sonocadx").rglob("*.py")}:
        replaced = any(source.is_relative_to(LIBRARIES / name) for name in AS_BYTECODE_ONLY)
        py_compile.compile(
            str(source),
            cfile=str(source.with_suffix(".pyc")) if replaced else None,
            dfile=str(source.relative_to(PYTHON)),
            doraise=True,
            invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,  # Unpacking changes the times.
        )
        if replaced:
            source.unlink()


def add_icon() -> None:
    from PIL import Image
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(ROOT / "resources/icons/sonocadx.svg"))
    reader.setScaledSize(QSize(256, 256))
    Image.fromqimage(reader.read()).save(PROGRAM / "sonocadx.ico")


def add_command() -> None:
    """A command is pip's own launcher, a line that names its Python, and a zipped script."""
    with zipfile.ZipFile(script := io.BytesIO(), "w") as archive:
        archive.writestr("__main__.py", COMMAND)
    launcher = files("pip._vendor.distlib").joinpath("t64.exe").read_bytes()
    (PROGRAM / "bin").mkdir()
    python = b"#!<launcher_dir>\\..\\python\\python.exe\r\n"
    (PROGRAM / "bin/sonocadx.exe").write_bytes(launcher + python + script.getvalue())
    shutil.copy(HERE / "user_path.py", PYTHON)


def make_program(script: str, out: Path) -> None:
    run("makensis", "-V2", f"-DVERSION={VERSION}", f"-DPROGRAM={PROGRAM}", f"-DOUT={out}", HERE / script)


def make_zip(out: Path) -> None:
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for path in sorted(filter(Path.is_file, PROGRAM.rglob("*"))):
            archive.write(path, path.relative_to(OUT))


def main() -> None:
    if sys.version_info[:2] != (3, 11):
        sys.exit("The installer holds Python 3.11, and its bytecode must be made by the same.")
    if missing := [tool for tool in ("git", "micromamba", "makensis") if not shutil.which(tool)]:
        sys.exit(f"The build needs {' and '.join(missing)}: see docs/development/windows.md.")
    shutil.rmtree(OUT, ignore_errors=True)
    add_python()
    with tempfile.TemporaryDirectory() as work:
        add_libraries(Path(work))
    add_licences()
    remove_unused()
    compile_python()
    add_icon()
    add_command()
    make_program("window.nsi", PROGRAM / "sonocadx-window.exe")
    make_program("setup.nsi", setup := OUT / f"sonocadx-{VERSION}-setup.exe")
    make_zip(portable := OUT / f"sonocadx-{VERSION}-portable.zip")
    for path in (setup, portable):
        print(f"{path}: {path.stat().st_size / 1e6:.0f} MB")
    if max(path.stat().st_size for path in (setup, portable)) > MOST_MB * 1e6:
        sys.exit(f"The build is over the limit of {MOST_MB} MB.")


if __name__ == "__main__":
    main()
