"""This module keeps a second copy of `study.h5`, the one file without which no other could be understood."""

from contextlib import suppress
from pathlib import Path

from sonocadx.engine.core.atomic import read_file, replace_file
from sonocadx.engine.core.errors import MISSING, DamagedError
from sonocadx.engine.storage.hdf5 import read_attributes, verify_seal
from sonocadx.engine.storage.migration import require_known
from sonocadx.engine.storage.trail import Anchor, part_numbers, read_part

STUDY, SPARE = "study.h5", "study_spare.h5"
MENDING = f"Giving up {STUDY}, on the History page or with 'sonocadx check --give-up', loses nothing."


def copy_to_spare(folder: Path) -> None:
    replace_file(folder / SPARE, read_file(folder / STUDY))


def study_damage(folder: Path) -> str:
    """Say what is wrong with `study.h5`. Raises if the spare cannot stand in, or the format is too new."""
    try:
        _anchor_of(folder / STUDY)
    except DamagedError as damage:
        with suppress(DamagedError, FileNotFoundError):
            if not _changed_since(folder, _anchor_of(folder / SPARE)):
                return damage.reason
        raise
    return ""


def _anchor_of(path: Path) -> Anchor:
    try:
        verify_seal(content := read_file(path), path)
    except FileNotFoundError:
        raise DamagedError(path, MISSING) from None
    require_known(heading := read_attributes(content), path.parent)
    return Anchor.of(heading)


def _changed_since(folder: Path, anchor: Anchor) -> bool:
    """The spare is written second, so a crash or a full disk can leave it behind."""
    return any(
        entry.file == STUDY and (number, row) > anchor[:2]
        for number in range(anchor.part, max(part_numbers(folder), default=-1) + 1)
        for row, entry in enumerate(read_part(folder, number).entries, 1)
    )
