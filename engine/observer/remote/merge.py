"""This adds readers' answers files to a project: all of them, or nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.core.wording import count_of, local
from sonocadx.engine.observer.readings import lesion_names
from sonocadx.engine.observer.remote.write_package import aliases, as_of, fingerprint, study_code
from sonocadx.engine.observer.schedule import new_session, session_names
from sonocadx.engine.observer.sync_copies import is_session_copy, read_session_copy
from sonocadx.engine.storage.observer_files import (
    is_set_aside,
    read_protocol,
    read_sessions,
    session_file,
    write_sessions,
)
from sonocadx.engine.storage.package_file import Envelope, read_answers
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.form import CLICK
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.observer import ObserverProtocol
from sonocadx.engine.study.reconcile import KEEP_FILE, WHOLE_SESSION, History, final, joined
from sonocadx.engine.study.records import Stamp
from sonocadx.engine.study.sessions import ReadingSession, Settlement
from sonocadx.engine.tables.lexicons import CANNOT_ASSESS


class Conflict(NamedTuple):
    """A conflict is two different answers to one case, neither of which is a correction of the other."""

    path: Path
    reader: str
    session: str
    place: int
    lesion: str
    """It is empty if the whole session is in conflict."""
    in_project: str
    """This is what the project, or an earlier file of the merge, says: when, and only what differs."""
    in_file: str


class Gain(NamedTuple):
    reader: str
    session: str
    added: int
    """This counts the cases that had no answer."""
    changed: int
    answered: int
    cases: int
    finished: bool


class Merged(NamedTuple):
    gains: list[Gain]
    """Only the sessions that changed are listed."""
    conflicts: list[Conflict]
    """These are not settled. If there are any, nothing was merged."""
    settled: int
    notes: list[str]


def merge(
    project: Project,
    paths: Sequence[Path],
    keep: str | Mapping[Conflict, str] = "",
    reason: str = "",
    author: str = "",
) -> Job[Merged]:
    """`keep` settles conflicts, all alike or one by one: `project` or `file`. That needs a reason."""
    project.require_writable()
    contents: list[Envelope | ReadingSession] = []
    for path in paths:
        yield Progress("Reading the answers", len(contents), len(paths))
        contents.append(
            read_session_copy(path) if is_session_copy(project.path, path) else read_answers(path)
        )
    with project.marking:
        if (protocol := read_protocol(project)) is None:
            raise InputError(f"{project.path}: there is no reader study to merge answers into.")
        merging = _Merging(project, protocol, keep, Stamp.now(author), reason.strip())
        for path, content in zip(paths, contents, strict=True):
            if isinstance(content, ReadingSession):
                merging.add_copy(path, content)
            else:
                merging.add(path, content)
        return merging.commit()


class _Merging:
    def __init__(
        self,
        project: Project,
        protocol: ObserverProtocol,
        keep: str | Mapping[Conflict, str],
        stamp: Stamp,
        reason: str,
    ) -> None:
        self._project, self._protocol, self._names = project, protocol, lesion_names(project)
        self._keep, self._stamp, self._reason = keep, stamp, reason
        self._fingerprints = [fingerprint(protocol, version.design) for version in protocol.versions]
        self._before = {
            (session.reader, session.name): session
            for session in read_sessions(project)
            if not session.imported
        }
        self._after = dict(self._before)
        self._losers: list[ReadingSession] = []
        self._open: list[Conflict] = []
        self._settled: list[Event] = []
        self._notes: list[str] = []

    def add(self, path: Path, envelope: Envelope) -> None:
        if envelope.study != study_code(self._protocol):
            raise InputError(f"{path}: these answers belong to another study. Nothing was merged.")
        used = 1 + max((session.version for session in envelope.sessions), default=0)
        if list(envelope.protocols[:used]) != self._fingerprints[:used]:
            raise _another_protocol(path)
        for session in envelope.sessions:
            self._project.require_whole(session_file(session.reader, session.name))
            if session.answers:
                self._add_session(path, self._recognised(path, session))

    def add_copy(self, path: Path, session: ReadingSession) -> None:
        """Add the session in a sync program's conflicted copy, which has the project's own cases."""
        self._project.require_whole(session_file(session.reader, session.name))
        if session.answers:
            self._add_session(path, session)

    def _recognised(self, path: Path, session: ReadingSession) -> ReadingSession:
        """Return the session with the project's own cases in place of the aliases."""
        then, alias = as_of(self._protocol, session.version), aliases(self._protocol, session.reader)
        names = session_names(then.design, session.reader)
        if session.reader not in then.design.readers or session.name not in names:
            raise _another_protocol(path)
        expected = new_session(then, session.reader, session.name)
        cases = tuple(tuple(map(alias, case)) for case in expected.cases)
        if (cases, expected.lexicon, expected.extras) != (session.cases, session.lexicon, session.extras):
            raise _another_protocol(path)
        return replace(session, cases=expected.cases)

    def _add_session(self, path: Path, theirs: ReadingSession) -> None:
        key, whose = (theirs.reader, theirs.name), f"{theirs.reader}, {theirs.title.lower()}"
        blank = replace(theirs, answers=(), drafts={}, override=None, finished=None)
        ours = self._after.get(key, blank)
        if not ours.answers:
            ours = replace(blank, override=ours.override)
        if (ours.cases, ours.questions) == (theirs.cases, theirs.questions):
            self._after[key] = joined(ours, theirs, partial(self._settle_case, path, ours))
            if theirs.version < len(self._fingerprints) - 1 and self._after[key] != ours:
                self._notes.append(
                    f"{whose} was begun before the latest amendment, and counts as it was read."
                )
        elif is_set_aside(self._project, theirs):
            self._notes.append(f"{whose} in {path.name} was set aside earlier, and stays so.")
        else:
            sides = (
                f"{count_of(copy.answered, 'case')}, protocol version {copy.version}"
                for copy in (ours, theirs)
            )
            if settlement := self._settle(Conflict(path, *key, WHOLE_SESSION, "", *sides), ours):
                kept, lost = (theirs, ours) if settlement.kept == KEEP_FILE else (ours, theirs)
                self._after[key] = replace(kept, settlements=(*kept.settlements, settlement))
                self._losers.append(lost)

    def _settle_case(
        self, path: Path, session: ReadingSession, place: int, held: History, incoming: History
    ) -> Settlement | None:
        lesion = self._names.get(session.cases[place][0], "a removed lesion")
        sides = _differing(session, held, incoming), _differing(session, incoming, held)
        return self._settle(Conflict(path, session.reader, session.name, place, lesion, *sides), session)

    def _settle(self, conflict: Conflict, session: ReadingSession) -> Settlement | None:
        if not (kept := self._keep if isinstance(self._keep, str) else self._keep.get(conflict, "")):
            self._open.append(conflict)
            return None
        if not self._reason:
            raise InputError("Give a reason for settling the conflicts this way. It is recorded.")
        detail = f"conflict for {session.reader}, {session.title.lower()}: kept the {kept}'s. {self._reason}"
        event = Event("merge", session.reader, detail, self._stamp.author)
        whole = conflict.place == WHOLE_SESSION
        self._settled.append(event if whole else event._replace(view=session.cases[conflict.place][0]))
        return Settlement(conflict.place, kept, self._stamp, self._reason)

    def commit(self) -> Merged:
        if self._open:
            return Merged([], self._open, 0, [])
        changed = [session for key, session in self._after.items() if session != self._before.get(key)]
        gains = [_gain(self._before.get((session.reader, session.name)), session) for session in changed]
        events = [
            Event("merge", gain.reader, f"{session.title.lower()}: {_told(gain)}", self._stamp.author)
            for session, gain in zip(changed, gains, strict=True)
        ]
        for session in changed:
            before = self._before.get((session.reader, session.name))
            if (override := session.override) and not (before and before.override == override):
                detail = f"gap overridden elsewhere in {session.title.lower()}: {override.reason}"
                events.append(Event("override", session.reader, detail, override.stamp.author))
                self._notes.append(f"{session.reader}: {detail}")
        if changed:
            write_sessions(self._project, changed, self._losers, *events, *self._settled)
        return Merged(gains, [], len(self._settled), list(dict.fromkeys(self._notes)))


def _another_protocol(path: Path) -> InputError:
    return InputError(
        f"{path}: these answers were given under another protocol than this project's. "
        "Was the package written from another copy of the project? Nothing was merged."
    )


def _gain(before: ReadingSession | None, after: ReadingSession) -> Gain:
    old = {before.cases[at]: final(history) for at, history in before.histories().items()} if before else {}
    new = {after.cases[at]: final(history) for at, history in after.histories().items()}
    changed = sum(old.get(case, said) != said for case, said in new.items())
    return Gain(
        reader=after.reader,
        session=after.name,
        added=len(new.keys() - old.keys()),
        changed=changed,
        answered=after.answered,
        cases=len(after.cases),
        finished=bool(after.finished),
    )


def _told(gain: Gain) -> str:
    told = f"{count_of(gain.added, 'answer')} added, {gain.changed} changed"
    return f"{told}, locked" if gain.finished else told


def _differing(session: ReadingSession, history: History, other: History) -> str:
    def words(of: History) -> list[str]:
        said = []
        for aided, response in final(of).items():
            stage = "aided " if aided else ""
            for question in session.aided_questions if aided else session.questions:
                terms = " & ".join(sorted(response.choices[question.name])) or CANNOT_ASSESS
                clicks = " ".join(f"({x:.1f}, {y:.1f})" for _, (y, x) in sorted(response.clicks.items()))
                said.append(
                    f"{stage}{question.title.lower()}: {clicks if question == CLICK and clicks else terms}"
                )
            lengths = (f"{caliper.mm:.2f} mm" if caliper.mm else "no scale" for caliper in response.calipers)
            said.append(f"{stage}calipers: {', '.join(lengths) or 'none'}")
            said.append(f"{stage}comment: {response.comment or 'none'}")
        return said

    time, theirs = history[-1].time, words(other)
    differing = "; ".join(word for word in words(history) if word not in theirs) or "otherwise the same"
    return f"{local(time) if time else 'Undated'} · {differing}"
