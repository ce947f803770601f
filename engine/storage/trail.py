"""The trail in `history/<part>.h5` reaches the disk together with the change that it records.

The changed file is first written as `history/<part>-<row>.pending`, then the entries, and then the file takes
its own name. That rename commits both: while the pending file exists, the entries from its row on are void.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.atomic import move_file, replace_file
from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.storage.columns import rows
from sonocadx.engine.storage.hdf5 import Tree, encode_tree, read_seal, read_tree, write_tree
from sonocadx.engine.study.history import LOSS, Entry

ANCHOR = "history"
"""In this attribute a file holds the trail's end as it was when the file was written."""
PENDING_SUFFIX = ".pending"
ENTRIES_PER_PART = 500
CUT_SHORT = "entries are missing from the history"


class Anchor(NamedTuple):
    """An anchor is a place in the trail, with the trail's hash there."""

    part: int
    rows: int
    hash: str

    @classmethod
    def of(cls, tree: Tree) -> "Anchor":
        part, rows_, hash_ = tree.get(ANCHOR, "0 0 ").split(" ")
        return cls(int(part), int(rows_), hash_)

    def __str__(self) -> str:
        return f"{self.part} {self.rows} {self.hash}"


class Part(NamedTuple):
    number: int
    previous: str
    """This is the hash of the trail before it."""
    earlier_files: tuple[str, ...]
    entries: tuple[Entry, ...]
    hash: str
    """This is the hash of the trail with it."""

    @property
    def files(self) -> set[str]:
        """List the files that the project must hold, besides its images."""
        last = dict.fromkeys(self.earlier_files, "") | {entry.file: entry.what for entry in self.entries}
        return {name for name, what in last.items() if name and what != LOSS}

    @property
    def end(self) -> Anchor:
        return Anchor(self.number, len(self.entries), self.hash)

    def following(self, number: int) -> "Part":
        return Part(number, self.hash, tuple(sorted(self.files)), (), self.hash)


def chained(previous: str, entries: Iterable[Entry]) -> str:
    for entry in entries:
        previous = hashlib.sha256((previous + json.dumps(entry)).encode()).hexdigest()
    return previous


def part_name(number: int) -> str:
    return f"history/{number:04d}.h5"


def part_numbers(folder: Path) -> list[int]:
    return sorted(int(file.stem) for file in folder.glob("history/*.h5") if file.stem.isdecimal())


def unpack_part(number: int, tree: Tree, pending: Iterable[str]) -> Part:
    """Unpack a part without its void entries. `pending` holds the names of the pending files."""
    entries = tuple(map(Entry._make, rows(tree["entries"], " ".join(Entry._fields))))
    part = Part(number, tree["previous"], tuple(tree["earlier_files"]), entries, tree["hash"])
    marked = (Path(name).stem.partition("-") for name in pending)
    if void := [int(row) for head, _, row in marked if head == f"{number:04d}" and row.isdecimal()]:
        entries = entries[: min(void)]
        return part._replace(entries=entries, hash=chained(part.previous, entries))
    return part


def pending_names(folder: Path) -> list[str]:
    return [f"history/{file.name}" for file in folder.glob(f"history/*{PENDING_SUFFIX}")]


def read_part(folder: Path, number: int) -> Part:
    return unpack_part(number, read_tree(folder / part_name(number)), pending_names(folder))


def _pack_part(part: Part) -> Tree:
    columns: Tree = dict(zip(Entry._fields, map(list, zip(*part.entries, strict=True)), strict=True))
    return {
        "previous": part.previous,
        "hash": part.hash,
        "earlier_files": list(part.earlier_files),
        "entries": columns | {"view": np.array(columns["view"], np.int64)},
    }


class Trail:
    """This is the end of the trail, which is all that a writer needs."""

    def __init__(self, folder: Path, damaged: Callable[[Path, str], None]) -> None:
        self._folder, self._damaged = folder, damaged
        self.last = Part(0, "", (), (), "")
        numbers = part_numbers(folder)
        whole = True
        for number in reversed(numbers):
            try:
                self.last = read_part(folder, number)
                break
            except DamagedError as error:
                damaged(error.path, error.reason)
                whole = False
        if not whole:  # The trail goes on in a new part.
            self.last = self.last.following(numbers[-1] + 1)
        self._seal = read_seal(self._path)

    @property
    def _path(self) -> Path:
        return self._folder / part_name(self.last.number)

    def expect(self, anchor: Anchor) -> None:
        """If a file knows of entries past the end, go on in a new part, so that the gap stays evident."""
        if anchor.rows and anchor[:2] > self.last.end[:2]:
            self._damaged(self._folder / part_name(anchor.part), CUT_SHORT)
            self.last, self._seal = self.last.following(anchor.part + 1)._replace(previous="", hash=""), b""

    def append(self, entries: Sequence[Entry], tree: Tree | None = None, compress: bool = False) -> None:
        """Add entries, with `tree` as the new content of their file."""
        if read_seal(self._path) != self._seal:
            raise InputError(f"{self._folder}: something else has changed the project. Open it again.")
        if len(self.last.entries) >= ENTRIES_PER_PART:
            self.last, self._seal = self.last.following(self.last.number + 1), b""
        last = self.last
        part = last._replace(entries=(*last.entries, *entries), hash=chained(last.hash, entries))
        pending = self._path.with_name(f"{last.number:04d}-{len(last.entries)}{PENDING_SUFFIX}")
        target = self._folder / entries[0].file
        pending.parent.mkdir(exist_ok=True)
        if tree is not None:
            target.parent.mkdir(exist_ok=True)
        try:
            if tree is not None:
                replace_file(pending, encode_tree({**tree, ANCHOR: str(part.end)}, compress))
            write_tree(self._path, _pack_part(part), compress=True)
            self._seal = read_seal(self._path)
            if tree is None:
                pending.unlink(missing_ok=True)
            else:
                move_file(pending, target)
        except OSError as error:
            with suppress(OSError), pending.open("r+b") as file:
                file.truncate()  # Only its name matters now, and the disk may be full.
            raise OSError(error.errno, error.strerror, str(target)) from error
        self.last = part
