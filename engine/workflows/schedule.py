"""Which session each reader is at, in what order its cases come, and when each may be read."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from sonocadx.engine.study.observer import Case, ObserverProtocol
from sonocadx.engine.study.sessions import TEACHING, ReadingSession


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def new_session(protocol: ObserverProtocol, reader: str, name: str) -> ReadingSession:
    design = protocol.design

    def rank(case: Case) -> bytes:
        return hashlib.sha256(json.dumps([design.seed, reader, name, case[0]]).encode()).digest()

    cases = tuple(design.teaching if name == TEACHING else sorted(design.cases, key=rank))
    return ReadingSession(reader, name, design.lexicon, design.extras, cases, len(protocol.versions) - 1)


class Schedule:
    """One reader's sessions, begun or not."""

    def __init__(self, protocol: ObserverProtocol, stored: Iterable[ReadingSession], reader: str) -> None:
        design = protocol.design
        own = {
            session.name: session for session in stored if session.reader == reader and not session.imported
        }
        names = [TEACHING] * bool(design.teaching) + [str(number + 1) for number in range(design.sessions)]
        self.reader = reader
        self.sessions = [_up_to_date(own.get(name), new_session(protocol, reader, name)) for name in names]
        self.current = next((session for session in self.sessions if not session.finished), None)
        self._opens: dict[Case, datetime] = {}
        for session in own.values() if self.current and self.current.name != TEACHING else ():
            for answer in session.answers if session is not self.current else ():
                if answer.time and design.gap_days:
                    case, opens = session.cases[answer.place], answer.time + timedelta(days=design.gap_days)
                    self._opens[case] = max(opens, self._opens.get(case, opens))

    def too_early(self, cases: Iterable[Case]) -> datetime | None:
        """When the gap ends for the last of these cases, if that is still to come."""
        opens = max((self._opens[case] for case in cases if case in self._opens), default=None)
        return opens if opens and opens > now() else None

    def wait_until(self, session: ReadingSession) -> datetime | None:
        """When the case that the session is at may be shown, if not now."""
        if session.override or session.place in session.latest:
            return None
        return self.too_early(session.cases[session.place : session.place + 1])


def _up_to_date(stored: ReadingSession | None, fresh: ReadingSession) -> ReadingSession:
    """Until its first answer, a session follows the protocol."""
    if stored is None:
        return fresh
    if stored.answers or (stored.cases, stored.questions) == (fresh.cases, fresh.questions):
        return stored
    return replace(fresh, override=stored.override)
