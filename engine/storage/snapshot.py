"""A snapshot has a project's files as they were at one moment. It can be taken beside a writer."""

import os
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.atomic import read_file
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.storage.hdf5 import read_seal
from sonocadx.engine.storage.migration import CHANGING, names_in
from sonocadx.engine.storage.spare import SPARE
from sonocadx.engine.storage.trail import pending_names

_ATTEMPTS = 500


class Snapshot(NamedTuple):
    folder: Path
    held: dict[str, bytes]
    """These files get replaced. The others are written once, and can be read later."""
    names: list[str]
    """Every HDF5 file is named here."""
    pending: list[str]

    def content(self, name: str) -> bytes:
        return self.held[name] if name in self.held else read_file(self.folder / name)


def take_snapshot(folder: Path) -> Snapshot:
    """Read again what has changed, until nothing has."""
    held: dict[str, bytes] = {}
    before = None
    for _ in range(_ATTEMPTS):
        changing = names_in(
            folder, (*CHANGING, SPARE, "merge.h5", "result_names.h5", "set_aside/*.h5", "history/[0-9]*.h5")
        )
        seals = {name: _seal(folder / name) for name in changing}
        now = seals, pending_names(folder), _listing(folder)
        if now == before:
            images = [f"images/{file.name}" for file in folder.glob("images/[!.]*.h5")]
            return Snapshot(folder, held, now[2] + sorted(images), now[1])
        for name, seal in seals.items():
            if seal and (before is None or seal != before[0].get(name)):
                held[name] = read_file(folder / name)
        before = now
    raise InputError(f"{folder}: the project keeps changing. Try again when the work on it has finished.")


def _seal(path: Path) -> bytes:
    """A file that cannot be read is left for the check to name."""
    try:
        return read_seal(path)
    except OSError:
        return b""


def _listing(folder: Path) -> list[str]:
    names = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != "images" and not name.startswith(".")]
        place = Path(parent).relative_to(folder)
        names += [(place / name).as_posix() for name in files if name.endswith(".h5") and name[0] != "."]
    return sorted(names)
