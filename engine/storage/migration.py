"""This module names the format's version, and upgrades a project from an older one."""

from collections.abc import Iterable
from pathlib import Path

from sonocadx.engine.core.atomic import replace_file
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.storage.hdf5 import Tree, read_tree
from sonocadx.engine.storage.trail import Trail
from sonocadx.engine.study.history import NO_VIEW, Entry
from sonocadx.engine.study.marks import Method
from sonocadx.engine.study.records import Stamp

FORMAT_VERSION = 3
ORIGINALS = "format-"
"""With a version's number, this names the folder that keeps the files as they were before an upgrade."""
CHANGING = ("study.h5", "truth.h5", "protocol.h5", "marks/[0-9]*.h5", "sessions/[0-9a-f]*.h5")
FORMAT_1_FILES = (*CHANGING, "runs/[0-9]*.h5")


def names_in(folder: Path, patterns: Iterable[str]) -> list[str]:
    files = (file for pattern in patterns for file in folder.glob(pattern))
    return sorted(file.relative_to(folder).as_posix() for file in files)


def require_known(study: Tree, folder: Path) -> None:
    if study["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder}: a newer sonocadx made this project. Update sonocadx to open it.")


def read_study(path: Path) -> Tree:
    """Read `study.h5` with all that today's format has, whatever its version."""
    tree = read_tree(path)
    require_known(tree, path.parent)
    return {"outline_method": Method.HORSCH.value} | tree


def upgrade(folder: Path, trail: Trail, stamp: Stamp) -> None:
    """Upgrade a project, which is whole in its old format until one rename makes it whole in the new one."""
    study = read_study(folder / "study.h5")
    version = study["format_version"]
    originals = f"{ORIGINALS}{version}"
    for name in names_in(folder, CHANGING):
        copy = folder / originals / name
        (folder / originals).mkdir(exist_ok=True)
        copy.parent.mkdir(exist_ok=True)
        replace_file(copy, (folder / name).read_bytes())
    detail = f"upgraded from format {version}"
    if version == 1:
        trail.last = trail.last._replace(earlier_files=tuple(names_in(folder, FORMAT_1_FILES)))
        detail += ", which kept no history"
    entry = Entry(
        time=stamp.time,
        author=stamp.author,
        what="project",
        subject="Study",
        view=NO_VIEW,
        detail=f"{detail}. The files as they were are in {originals}",
        file="study.h5",
    )
    trail.append([entry], study | {"format_version": FORMAT_VERSION}, compress=True)
