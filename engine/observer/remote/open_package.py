"""This opens a reader's package. The file never changes: the answers go into a folder beside it."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from sonocadx.engine.core.atomic import replace_file
from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.observer.schedule import Schedule
from sonocadx.engine.storage.answers_folder import AnswersFolder
from sonocadx.engine.storage.observer_files import Save, growing_packer, session_file
from sonocadx.engine.storage.package_file import (
    decode_picture,
    picture_name,
    read_package_contents,
    write_answers,
)
from sonocadx.engine.storage.parcel import ANSWERS, PACKAGE, distrusting, plain_name, read_member, target
from sonocadx.engine.study.blind import Material
from sonocadx.engine.study.reconcile import goes_further
from sonocadx.engine.study.sessions import TEACHING, ReadingSession
from sonocadx.imaging.scan import Scan

_SAVED = "saved.txt"
"""This file says in short what the last answers file held."""


class Returned(NamedTuple):
    path: Path
    reader: str
    answered: dict[str, int]
    """This counts the answered cases of each session."""
    notes: list[str]

    def __str__(self) -> str:
        cases, sessions = sum(self.answered.values()), len(self.answered)
        return f"Saved {count_of(cases, 'answer')} from {count_of(sessions, 'session')} in {self.path}."


class Package:
    def __init__(self, path: Path, spare: Path | None = None) -> None:
        """`spare` is where a second copy of the answers is kept."""
        self.path = path
        with distrusting(path, PACKAGE), ExitStack() as on_failure:
            self._archive = on_failure.enter_context(ZipFile(path))
            self.contents = read_package_contents(self._archive)
            on_failure.pop_all()
        envelope = self.contents.envelope
        self.reader, self._packed = envelope.reader, {session.name: session for session in envelope.sessions}
        # Not from the file's name, so that a renamed or a later package finds the same answers.
        key = hashlib.sha256(json.dumps([envelope.study, envelope.protocols[0], self.reader]).encode())
        name = f"sonocadx answers {plain_name(self.reader)} {key.hexdigest()[:8]}"
        self.folder = path.resolve().with_name(name)
        self._answers = AnswersFolder(self.folder, spare)
        self.claim = self._answers.claim

    def close(self) -> None:
        self._archive.close()
        self._answers.release()

    def verify(self) -> Job[None]:
        """Check every picture now, so that a damaged one does not stop a session half-way."""
        loops = self.contents.material.loops
        with distrusting(self.path, PACKAGE):
            for done, (view, loop) in enumerate(loops.items(), 1):
                for frame in range(loop.frames):
                    read_member(self._archive, picture_name(view, frame))
                    yield Progress("Checking the package", done, len(loops))

    def schedule(self, reader: str) -> Schedule:
        own, damage = self._answers.read()
        sessions = self._packed | {
            session.name: session for session in own if not self._is_superseded(session)
        }
        done = {session_file(self.reader, name) for name, session in self._packed.items() if session.finished}
        damage = [error for error in damage if f"sessions/{error.path.name}" not in done]
        lost = {f"sessions/{error.path.name}" for error in damage}
        begun = [
            session
            for name, session in sessions.items()
            if (session.answers or session.drafts or session.override)
            and session_file(self.reader, name) not in lost
        ]
        names, gap_days = self.contents.names, self.contents.gap_days
        return Schedule(self.reader, names, self._packed.__getitem__, begun, gap_days, damage)

    def sizes(self) -> dict[str, int]:
        return {name: len(self._packed[name].cases) for name in self.contents.names}

    def material(self, session: ReadingSession) -> Material:
        material = self.contents.material
        needed = material.outputs if session.aided else material.lessons
        lacking = (session.aided or session.name == TEACHING) and set(session.cases) - needed.keys()
        if lacking or session.version >= len(self.contents.envelope.protocols):
            raise InputError(f"{self.path}: you began {session.title.lower()} in a newer package. Open that.")
        return material

    def frame(self, view: int, index: int) -> Scan:
        with distrusting(self.path, PACKAGE):
            pixels = decode_picture(read_member(self._archive, picture_name(view, index)))
        return Scan(pixels, *self.contents.scales[view])

    def saver(self, session: ReadingSession) -> Save:
        self.claim()
        name, pack = session_file(self.reader, session.name), growing_packer(session)
        return lambda changed, _: self._answers.write(name, pack(changed))

    @property
    def suggested_stem(self) -> str:
        return f"{self.reader} {datetime.now().astimezone():%Y-%m-%d %H-%M}"

    def write_answers(self, out: Path) -> Returned:
        """Write all that were given so far, so the latest file is always enough."""
        sessions, damage = self._to_return()
        if not sessions:
            raise (
                damage[0]
                if damage
                else InputError(
                    f"{self.path}: there are no answers yet. They are looked for in {self.folder}."
                )
            )
        out = target(out, ANSWERS, self.suggested_stem)
        write_answers(out, self.contents.envelope._replace(sessions=sessions))
        with suppress(OSError):  # At worst the reader is reminded once too often.
            replace_file(self.folder / _SAVED, _in_short(sessions))
        answered = {session.name: session.answered for session in sessions}
        return Returned(out, self.reader, answered, [f"A session is left out. {error}" for error in damage])

    def has_unsent(self) -> bool | None:
        """Say whether there is more than the last answers file held, or None if there are no answers."""
        sessions, saved = self._to_return()[0], self.folder / _SAVED
        return not (saved.exists() and saved.read_bytes() == _in_short(sessions)) if sessions else None

    def _to_return(self) -> tuple[list[ReadingSession], list[DamagedError]]:
        own, damage = self._answers.read()
        if any(session.version >= len(self.contents.envelope.protocols) for session in own):
            raise InputError(f"{self.path}: you have read from a newer package since. Open that one.")
        order = {name: place for place, name in enumerate(self.contents.names)}
        given = [replace(session, drafts={}) for session in own if session.answers]
        return sorted(given, key=lambda session: order.get(session.name, len(order))), damage

    def _is_superseded(self, own: ReadingSession) -> bool:
        """The package's copy may be further on. One locked there is never written again, so none is lost."""
        packed = self._packed.get(own.name)
        return bool(packed and not own.finished and (packed.finished or goes_further(packed, own)))


def _in_short(sessions: Iterable[ReadingSession]) -> bytes:
    return json.dumps(
        sorted((session.name, len(session.answers), bool(session.finished)) for session in sessions)
    ).encode()


def open_package(path: Path, spare: Path | None = None) -> Job[Package]:
    """Open a package for reading, and check it."""
    yield Progress("Opening", 0, 0)
    package = Package(path, spare)
    with ExitStack() as on_failure:
        on_failure.callback(package.close)
        yield from package.verify()
        package.claim()
        on_failure.pop_all()
    return package
