"""A reader elsewhere keeps their sessions in a folder beside the package, and in a spare copy.

Such a reader has no backup, and may move the package or open it from a mail program's temporary folder.
"""

import errno
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from sonocadx.engine.core.atomic import replace_file
from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.storage.hdf5 import Tree, encode_tree, read_tree
from sonocadx.engine.storage.lock import WriterLock
from sonocadx.engine.storage.session_tree import unpack_session
from sonocadx.engine.study.reconcile import goes_further
from sonocadx.engine.study.sessions import ReadingSession

_SESSIONS = f"sessions/{'[0-9a-f]' * 16}.h5"


def spare_place() -> Path:
    return user_data_path("sonocadx", False) / "answers"


class AnswersFolder:
    def __init__(self, path: Path, spare: Path | None) -> None:
        """`spare` is the folder in which the copy goes."""
        self.path, self._spare = path, spare and spare / path.name
        self._lock: WriterLock | None = None

    def claim(self) -> None:
        """Become its one writer, and put back from the spare whatever it lacks."""
        if self._lock:
            return
        try:
            self.path.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(
                f"{self.path.parent}: your answers cannot be saved beside the package ({error.strerror}). "
                "Copy it to a folder of your own, and open it there."
            ) from error
        if (lock := WriterLock(self.path)).refusal:
            raise InputError(f"{self.path}: your answers cannot be saved here, because {lock.refusal}.")
        self._lock = lock
        sessions, damage = _sessions_in(self.path)
        for name in self._better_spares(sessions):
            if name in damage:
                replace_file(self.path / f"{Path(name).stem}.damaged", (self.path / name).read_bytes())
            assert self._spare is not None
            _store(self.path / name, (self._spare / name).read_bytes())

    def release(self) -> None:
        if self._lock:
            self._lock.release()

    def read(self) -> tuple[list[ReadingSession], list[DamagedError]]:
        self._require_present()
        sessions, damage = _sessions_in(self.path)
        sessions |= self._better_spares(sessions)
        return list(sessions.values()), [error for name, error in damage.items() if name not in sessions]

    def write(self, name: str, tree: Tree) -> None:
        self._require_present()
        _store(self.path / name, content := encode_tree(tree, compress=True))
        if self._spare:
            with suppress(OSError):  # The answer is saved, whether or not there is room for a second copy.
                _store(self._spare / name, content)

    def _better_spares(self, sessions: dict[str, ReadingSession]) -> dict[str, ReadingSession]:
        spares = _sessions_in(self._spare)[0] if self._spare else {}
        return {
            name: spare
            for name, spare in spares.items()
            if name not in sessions or goes_further(spare, sessions[name])
        }

    def _require_present(self) -> None:
        if self._lock and not self.path.is_dir():
            cause = "the folder of your answers is no longer there. Connect its drive or move it back"
            raise FileNotFoundError(errno.ENOENT, f"{cause}, then try again.", str(self.path))


def _store(path: Path, content: bytes | memoryview) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, content)


def _sessions_in(folder: Path) -> tuple[dict[str, ReadingSession], dict[str, DamagedError]]:
    sessions, damage = {}, {}
    for path in sorted(folder.glob(_SESSIONS)):
        try:
            sessions[f"sessions/{path.name}"] = unpack_session(read_tree(path))
        except DamagedError as error:
            damage[f"sessions/{path.name}"] = error
    return sessions, damage
