"""The format's version, and the way from an older one."""

from collections.abc import Iterable
from pathlib import Path

from sonocadx.engine.core.atomic import replace_file
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.storage.hdf5 import Tree, read_tree
from sonocadx.engine.storage.trail import Trail
from sonocadx.engine.study.history import NO_VIEW, Entry
from sonocadx.engine.study.marks import Method
from sonocadx.engine.study.records import Stamp

FORMAT_VERSION = 2
ORIGINALS = "format-1"
CHANGING = ("study.h5", "truth.h5", "protocol.h5", "marks/[0-9]*.h5", "sessions/[0-9a-f]*.h5")
FORMAT_1_FILES = (*CHANGING, "runs/[0-9]*.h5")


def names_in(folder: Path, patterns: Iterable[str]) -> list[str]:
    files = (file for pattern in patterns for file in folder.glob(pattern))
    return sorted(file.relative_to(folder).as_posix() for file in files)


def require_known(study: Tree, folder: Path) -> None:
    if study["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder}: a newer sonocadx made this project. Update sonocadx to open it.")


def read_study(path: Path) -> Tree:
    """With all that today's format has, whatever its version."""
    tree = read_tree(path)
    require_known(tree, path.parent)
    return {"outline_method": Method.HORSCH.value} | tree


def upgrade(folder: Path, trail: Trail, stamp: Stamp) -> None:
    """From format 1. The project is whole in that format until one rename makes it whole in the new one."""
    names = names_in(folder, CHANGING)
    for name in names:
        copy = folder / ORIGINALS / name
        (folder / ORIGINALS).mkdir(exist_ok=True)
        copy.parent.mkdir(exist_ok=True)
        replace_file(copy, (folder / name).read_bytes())
    trail.last = trail.last._replace(earlier_files=tuple(names_in(folder, FORMAT_1_FILES)))
    detail = f"upgraded from format 1, which kept no history. The files as they were are in {ORIGINALS}"
    entry = Entry(stamp.time, stamp.author, "project", "Study", NO_VIEW, detail, "study.h5")
    trail.append([entry], read_study(folder / "study.h5") | {"format_version": FORMAT_VERSION})
