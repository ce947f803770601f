"""This module finds the conflicted copies that a sync program leaves, and the answers that only they hold."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.storage.folder import original_of
from sonocadx.engine.storage.hdf5 import read_foreign_tree
from sonocadx.engine.storage.migration import names_in
from sonocadx.engine.storage.observer_files import session_file
from sonocadx.engine.storage.session_tree import unpack_session
from sonocadx.engine.study.sessions import ReadingSession

_PLACES = ("*.h5", "marks/*.h5", "sessions/*.h5", "history/*.h5", "set_aside/*.h5")
_MAX_BYTES = 200_000_000


class SyncCopy(NamedTuple):
    name: str
    """This is its path within the project."""
    original: str
    whose: str = ""
    """This names the reader and the session, if it is the copy of a session that can be merged."""
    answers: int = 0
    """This says how many of its answers the project lacks."""

    def __str__(self) -> str:
        opening = f"{self.name} is a sync program's conflicted copy of"
        if not self.whose:
            return (
                f"{opening} {self.original}, and is not used. Changes that were made on another computer "
                "may be only in it, and must be made again here."
            )
        if self.answers:
            lacking = count_of(self.answers, "answer")
            return f"{opening} {self.whose}. It holds {lacking} that the project lacks until it is merged."
        return f"{opening} {self.whose}. The project has all its answers, so it can be deleted."

    def document(self) -> dict[str, Any]:
        return {"path": self.name, "copy_of": self.original, "unmerged_answers": self.answers}


def sync_copies(folder: Path) -> list[SyncCopy]:
    """This takes no lock, and changes nothing."""
    copies = []
    for name in names_in(folder, _PLACES):
        if original := original_of(name):
            copy = SyncCopy(name, original)
            with suppress(InputError, OSError):  # The check names a file that is damaged.
                if original.startswith("sessions/"):
                    copy = _with_answers(folder, copy)
            copies.append(copy)
    return copies


def merge_advice(copies: list[SyncCopy]) -> list[str]:
    if not any(copy.answers for copy in copies):
        return []
    return ["To merge the answers, use File > History, or 'sonocadx check PROJECT --merge-copies'."]


def copies_to_merge(folder: Path) -> list[Path]:
    return [folder / copy.name for copy in sync_copies(folder) if copy.answers]


def is_session_copy(folder: Path, path: Path) -> bool:
    return path.resolve().parent == (folder / "sessions").resolve() and bool(
        original_of(f"sessions/{path.name}")
    )


def read_session_copy(path: Path) -> ReadingSession:
    try:
        session = unpack_session(read_foreign_tree(path, _MAX_BYTES))
    except (KeyError, TypeError):
        raise DamagedError(path, "it holds no reading session") from None
    if session.imported:
        raise InputError(f"{path}: this holds imported readings. Import their sheet again instead.")
    return session


def _with_answers(folder: Path, copy: SyncCopy) -> SyncCopy:
    theirs, known = read_session_copy(folder / copy.name), []
    file = session_file(theirs.reader, theirs.name)
    for name in names_in(folder, (file, f"set_aside/*-{Path(file).name}")):
        ours = read_session_copy(folder / name)
        known += [(ours.cases[answer.place], answer) for answer in (*ours.answers, *ours.set_aside)]
    held = {(case, answer.aided, answer.time, answer.seconds) for case, answer in known}
    latest = (*theirs.latest.values(), *theirs.latest_aided.values())
    lacking = sum(
        (theirs.cases[answer.place], answer.aided, answer.time, answer.seconds) not in held
        for answer in latest
    )
    return copy._replace(whose=f"{theirs.reader}'s {theirs.title.lower()}", answers=lacking)
