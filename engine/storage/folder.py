"""A project's folder knows who may write its files, which are damaged, and how they changed."""

import errno
import logging
import re
import threading
import uuid
from contextlib import suppress
from pathlib import Path, PurePosixPath

from sonocadx.engine.core.atomic import PARTIAL_SUFFIX, move_file, read_file
from sonocadx.engine.core.errors import MISSING, DamagedError, InputError
from sonocadx.engine.storage.hdf5 import Tree, read_tree, verify_seal, write_tree
from sonocadx.engine.storage.lock import WriterLock
from sonocadx.engine.storage.migration import FORMAT_VERSION, read_study, upgrade
from sonocadx.engine.storage.spare import MENDING, SPARE, STUDY, copy_to_spare, study_damage
from sonocadx.engine.storage.trail import ANCHOR, Anchor, Trail
from sonocadx.engine.study.history import LOSS, NEW_FILE, Entry, Event
from sonocadx.engine.study.records import Stamp

GIVEN_UP = "given-up"
_OFF_THE_TRAIL = ("history", "checkpoints", "edits", "earlier_marks")
_OURS = re.compile(r"[0-9a-f][\w.-]*\.h5")
_CHANGING = {
    ".": re.compile("study_spare|study|truth|protocol|merge"),
    "marks": re.compile(r"\d{4,}"),
    "history": re.compile(r"\d{4,}"),
    "sessions": re.compile("[0-9a-f]{16}"),
    "set_aside": re.compile(r"\d+-[0-9a-f]{16}"),
}
"""These are the files that change, by folder. Only they can come into conflict."""


def original_of(name: str) -> str:
    """Return the file of which this is a copy, or empty text. Sync programs add words to its name."""
    path = PurePosixPath(name)
    pattern = _CHANGING.get(str(path.parent))
    found = pattern.search(path.stem) if pattern and not path.name.startswith(".") else None
    return str(path.with_stem(found[0])) if found and found[0] != path.stem else ""


def is_project(path: Path) -> bool:
    return (path / STUDY).is_file() or (path / SPARE).is_file()


def require_project(path: Path) -> None:
    if is_project(path):
        return
    if (path / "history").is_dir() and (path / "images").is_dir():
        raise DamagedError(path / STUDY, MISSING)
    raise InputError(f"{path}: {'this is not a' if path.exists() else 'there is no such'} project.")


class ProjectFolder:
    """Files are named by their path within the folder, such as `runs/1.h5`."""

    def __init__(self, path: Path) -> None:
        """Open for writing, unless `read_only` then says why not."""
        require_project(path)
        self.path = path
        self.author = ""
        """Changes are recorded under this name or, if it is empty, the account's."""
        self.damaged: dict[str, str] = {}
        """This says what is wrong with each file that was found damaged. Such a file is never overwritten."""
        self.marking = threading.RLock()
        """Hold this to save a change that depends on the one before."""
        if damage := study_damage(path):  # Before the lock, so that a newer project is refused untouched.
            self.note_damage(STUDY, f"{damage}, so its spare copy was read")
            logging.getLogger("sonocadx").warning("%s: %s. %s", path / STUDY, self.damaged[STUDY], MENDING)
        self._lock = WriterLock(path)
        self.read_only = self._lock.refusal
        try:
            self._trail = Trail(path, self.note_damage)
            tree = read_study(path / (SPARE if damage else STUDY))
            self.format_version: int = tree["format_version"]
            self._compare(tree)
            self._load(tree)
            if not self.read_only:
                self._sweep()
        except BaseException:
            self.close()
            raise

    def _load(self, study: Tree) -> None:
        """A subclass that keeps the project in memory reads it here."""

    def _sweep(self) -> None:
        """Remove what a crash left half written."""
        for folder in {*(Path(name).parent for name in self._trail.last.files), *map(Path, _OFF_THE_TRAIL)}:
            for file in (self.path / folder).glob(f".*{PARTIAL_SUFFIX}"):
                with suppress(OSError):
                    file.unlink()

    def close(self) -> None:
        self._lock.release()

    def require_writable(self) -> None:
        if self.read_only:
            raise InputError(f"{self.path}: the project cannot be changed, because {self.read_only}.")
        self._require_present()

    def _require_present(self) -> None:
        if not is_project(self.path):
            cause = (
                "the project's folder is no longer there. Connect its drive or move it back, then try again."
            )
            raise FileNotFoundError(errno.ENOENT, cause, str(self.path))

    def note_damage(self, path: Path | str, reason: str) -> None:
        name = path if isinstance(path, str) else path.relative_to(self.path).as_posix()
        self.damaged = self.damaged | {name: reason}  # A new dictionary, as another thread may be reading.

    def _forget_damage(self, name: str) -> None:
        self.damaged = {other: reason for other, reason in self.damaged.items() if other != name}

    def give_up(self, name: str, reason: str, set_aside: bool) -> None:
        """Go on without a file, or with an old one, on record. Its bytes are kept."""
        with self.marking:
            self.require_writable()
            if set_aside and (self.path / name).exists():
                move_file(self.path / name, self._place_for_damaged(name))
            self._prepare()
            self._trail.append(self._entries((Event(LOSS, name, f"given up: {reason}"),), name))
            self._forget_damage(name)

    def _place_for_damaged(self, name: str) -> Path:
        (self.path / GIVEN_UP).mkdir(exist_ok=True)
        return self.path / GIVEN_UP / f"{name.replace('/', '-')}.{uuid.uuid4().hex[:6]}.damaged"

    def require_whole(self, name: str) -> None:
        if name in self.damaged:
            advice = [MENDING] if name == STUDY else []
            raise DamagedError(self.path / name, self.damaged[name], *advice)

    def holds(self, name: str) -> bool:
        """Say whether a file is there or should be. If it is missing, `read` says so."""
        return (self.path / name).exists() or name in self._trail.last.files

    def files_in(self, folder: str) -> list[str]:
        """List a folder's files in order, with those that should be there and are missing."""
        self._require_present()
        found = {
            f"{folder}/{file.name}" for file in self.path.glob(f"{folder}/*") if _OURS.fullmatch(file.name)
        }
        found = {name for name in found if not original_of(name)}
        return sorted(found | {name for name in self._trail.last.files if name.startswith(f"{folder}/")})

    def read(self, name: str) -> Tree:
        """Read a file. A damaged or missing one is noted, and raises `DamagedError`."""
        try:
            tree = read_tree(self.path / name)
        except FileNotFoundError:
            self._require_present()
            self.note_damage(name, MISSING)
            raise DamagedError(self.path / name, MISSING) from None
        except DamagedError as error:
            self.note_damage(name, error.reason)
            raise
        if name in self.damaged:  # It has been put back.
            self._forget_damage(name)
        self._compare(tree)
        tree.pop(ANCHOR, None)
        return tree

    def is_whole(self, name: str) -> bool:
        """Check a file's seal without decoding it. If it fails, `read` says why."""
        try:
            verify_seal(read_file(self.path / name), self.path / name)
        except (FileNotFoundError, DamagedError):
            return False
        return name not in self.damaged

    def _compare(self, tree: Tree) -> None:
        if ANCHOR in tree and not self.read_only:  # Beside a writer, a file may well be newer.
            with self.marking:
                self._trail.expect(Anchor.of(tree))

    def write(self, name: str, tree: Tree, *events: Event, compress: bool = False) -> None:
        """Replace a file and add the events to the history: both, or after a crash or an error neither."""
        with self.marking:
            self.require_whole(name)
            self._prepare()
            if not events and not (self.path / name).exists():
                events = (Event(NEW_FILE, name, "first saved"),)
            if events:
                self._trail.append(self._entries(events, name), tree, compress)
            else:
                write_tree(self.path / name, {**tree, ANCHOR: str(self._trail.last.end)}, compress)
            if name == STUDY:
                self._renew_spare()

    def record(self, what: str, subject: str, detail: str, author: str = "") -> None:
        """Add to the history something that writes no file of the project. Otherwise, use `write`."""
        with self.marking:
            self._prepare()
            self._trail.append(self._entries((Event(what, subject, detail, author),), ""))

    def _prepare(self) -> None:
        """An older project is upgraded at its first change, so that looking at it changes nothing."""
        self.require_writable()
        if not (self.path / SPARE).exists():
            copy_to_spare(self.path)
        # With study.h5 damaged, the upgrade waits for its mending, which writes today's format.
        if self.format_version < FORMAT_VERSION and STUDY not in self.damaged:
            upgrade(self.path, self._trail, Stamp.now(self.author))
            self.format_version = FORMAT_VERSION
            self._renew_spare()

    def _renew_spare(self) -> None:
        with suppress(OSError):  # The change is saved, whether or not there is room for a second copy.
            copy_to_spare(self.path)

    def _entries(self, events: tuple[Event, ...], file: str) -> list[Entry]:
        author, time = Stamp.now(self.author)
        return [
            Entry(
                time=time,
                author=_text(event.author or author),
                what=event.what,
                subject=_text(event.subject),
                view=event.view,
                detail=_text(event.detail),
                file=file,
            )
            for event in events
        ]


def _text(text: str) -> str:
    """Return text as HDF5 will give it back. A file's name need not be valid text."""
    return text.replace("\0", "").encode(errors="replace").decode()
