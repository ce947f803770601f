"""This reads and writes `protocol.h5`, `sessions/<id>.h5` and `merge.h5`."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.storage.hdf5 import Tree, encoded, read_seal
from sonocadx.engine.storage.project import Project
from sonocadx.engine.storage.protocol_tree import pack_protocol, unpack_protocol
from sonocadx.engine.storage.session_tree import (
    pack_answers,
    pack_cases,
    pack_heading,
    pack_session,
    unpack_session,
)
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.observer import ObserverProtocol
from sonocadx.engine.study.sessions import ReadingSession

PROTOCOL = "protocol.h5"
MERGE = "merge.h5"
"""This holds the sessions that a merge changed together.

Until it is emptied, they count instead of their own files.
"""

Stored = TypeVar("Stored")
Save = Callable[[ReadingSession, Sequence[Event]], None]

_unpacked: WeakKeyDictionary[Project, dict[str, tuple[bytes, Any]]] = WeakKeyDictionary()


def _read(project: Project, name: str, unpack: Callable[[Tree], Stored]) -> Stored:
    """The file is checked each time, but decoded, which takes far longer, only when its seal is new."""
    known = _unpacked.setdefault(project, {})
    with project.marking:
        seal = read_seal(project.path / name)
        unchanged = name in known and known[name][0] == seal and project.is_whole(name)
        tree = None if unchanged else project.read(name)
    if tree is not None:
        known[name] = seal, unpack(tree)
    stored: Stored = known[name][1]
    return stored


def read_protocol(project: Project) -> ObserverProtocol | None:
    return _read(project, PROTOCOL, unpack_protocol) if project.holds(PROTOCOL) else None


def require_protocol(project: Project) -> ObserverProtocol:
    if (protocol := read_protocol(project)) is None:
        raise InputError(f"{project.path}: there is no reader study yet. Design one first.")
    return protocol


def write_protocol(project: Project, protocol: ObserverProtocol, *events: Event) -> None:
    project.write(PROTOCOL, pack_protocol(protocol), *events, compress=True)


def session_file(reader: str, name: str, imported: bool = False) -> str:
    return f"sessions/{hashlib.sha256(json.dumps([reader, name, imported]).encode()).hexdigest()[:16]}.h5"


def read_sessions(project: Project) -> list[ReadingSession]:
    """Return those that are whole. `damaged_sessions` then names the others."""
    sessions = {}
    with project.marking:  # So as never to see half a merge.
        for name in project.files_in("sessions"):
            with suppress(DamagedError):
                sessions[name] = _read(project, name, unpack_session)
        sessions |= {name: unpack_session(tree) for name, tree in _merged(project).items()}
    # A sync program's "conflicted copy" of a file is not a second session.
    return [session for name, session in sorted(sessions.items()) if name == _file_of(session)]


def damaged_sessions(project: Project) -> list[DamagedError]:
    """List the damage as the last `read_sessions` found it."""
    return [
        DamagedError(project.path / name, reason)
        for name, reason in sorted(project.damaged.items())
        if name.startswith("sessions/") or name == MERGE
    ]


def write_session(project: Project, session: ReadingSession, *events: Event) -> None:
    _complete_merge(project)
    project.write(_file_of(session), pack_session(session), *events, compress=True)


def write_sessions(
    project: Project, sessions: Sequence[ReadingSession], set_aside: Sequence[ReadingSession], *events: Event
) -> None:
    """Write all or none, whatever fails and whenever."""
    files = {_file_of(session): session for session in sessions} | {
        _aside_file(session): session for session in set_aside
    }
    with project.marking:
        _complete_merge(project)
        together = {}
        for number, (name, session) in enumerate(files.items()):
            project.require_whole(name)
            together[str(number)] = pack_session(session) | {"file": name}
        project.write(MERGE, together, *events, compress=True)
        with suppress(OSError):  # They are safe now, and the next write completes this.
            _complete_merge(project)


def is_set_aside(project: Project, session: ReadingSession) -> bool:
    """Say whether a session of this reader, name and version once lost a conflict as a whole."""
    return project.holds(name := _aside_file(session)) or name in _merged(project)


def session_saver(project: Project, session: ReadingSession) -> Save:
    """The saver is for one session as it is read, and refuses to overwrite what something else has saved."""

    def seals() -> list[bytes]:
        return [read_seal(project.path / file) for file in (name, MERGE)]

    def save(changed: ReadingSession, events: Sequence[Event]) -> None:
        with project.marking:
            project.require_writable()
            if seals() != seen:
                raise InputError("A merge or another reading has changed the sessions. Start reading again.")
            project.write(name, pack(changed), *events, compress=True)
            seen[:] = seals()

    _complete_merge(project)
    name, pack = _file_of(session), growing_packer(session)
    seen = seals()
    return save


def growing_packer(session: ReadingSession) -> Callable[[ReadingSession], Tree]:
    """The packer packs later states of this session, in a time that hardly depends on its length.

    Answers are only ever added, but one whose save failed may be followed by another in its place.
    """
    cases, pack = pack_cases(session.cases), partial(pack_answers, asked=session.questions)
    count, packed = len(session.answers), _joined([pack(session.answers)])

    def pack_later(later: ReadingSession) -> Tree:
        nonlocal count, packed
        if len(later.answers) - 1 > count:  # All but the last are certainly saved.
            packed = _joined([packed, pack(later.answers[count:-1], first_row=count)])
            count = len(later.answers) - 1
        answers = _joined([packed, pack(later.answers[count:], first_row=count)])
        return pack_heading(later) | {"cases": cases, "answers": answers}

    return pack_later


def _joined(tables: Sequence[Tree]) -> Tree:
    def join(parts: list[object]) -> object:
        if groups := [part for part in parts if isinstance(part, dict)]:
            return _joined(groups)
        return np.concatenate(
            [encoded(part) if isinstance(part, list) else np.asarray(part) for part in parts]
        )

    return {name: join([table[name] for table in tables]) for name in tables[0]}


def _file_of(session: ReadingSession) -> str:
    return session_file(session.reader, session.name, session.imported)


def _aside_file(session: ReadingSession) -> str:
    return f"set_aside/{session.version}-{_file_of(session).removeprefix('sessions/')}"


def _merged(project: Project) -> dict[str, Tree]:
    with suppress(DamagedError):
        trees = project.read(MERGE).values() if project.holds(MERGE) else ()
        return {tree.pop("file"): tree for tree in trees}
    return {}


def _complete_merge(project: Project) -> None:
    with project.marking:
        if merged := _merged(project):
            for name, tree in merged.items():
                project.write(name, tree, compress=True)
            project.write(MERGE, {})
