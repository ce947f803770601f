"""A schedule says which session a reader is at, the order of its cases, and when each may be read."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from sonocadx.engine.core.errors import DamagedError
from sonocadx.engine.storage.observer_files import session_file
from sonocadx.engine.study.observer import Case, Design, Extra, ObserverProtocol
from sonocadx.engine.study.sessions import AIDED, TEACHING, ReadingSession


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def session_names(design: Design, reader: str = "") -> list[str]:
    """Name this reader's sessions or, with no reader, all that the study has."""
    return [
        *([TEACHING] if design.teaching else []),
        *(str(number + 1) for number in range(design.sessions) if reader not in design.aided_only),
        *(f"{AIDED}{number + 1}" for number in range(design.aided_sessions)),
    ]


def session_cases(design: Design, name: str) -> Sequence[Case]:
    """An aided session leaves out the cases on which the computer has nothing to say."""
    if name.startswith(AIDED):
        return [case for case in design.cases if design.aid and case in design.aid.outputs]
    return list(design.teaching) if name == TEACHING else design.cases


def new_session(protocol: ObserverProtocol, reader: str, name: str) -> ReadingSession:
    design = protocol.design
    start = json.dumps([design.seed, reader, name]).removesuffix("]")

    def rank(case: Case) -> bytes:
        return hashlib.sha256(f"{start}, {case[0]}]".encode()).digest()

    cases = session_cases(design, name)
    ordered = tuple(cases if name == TEACHING else sorted(cases, key=rank))
    asked = {*design.extras, Extra.LIKELIHOOD} if name.startswith(AIDED) else set(design.extras)
    extras = tuple(extra for extra in Extra if extra in asked)
    return ReadingSession(reader, name, design.lexicon, extras, ordered, len(protocol.versions) - 1)


class Schedule:
    """This holds one reader's sessions, begun or not."""

    def __init__(
        self,
        reader: str,
        names: Sequence[str],
        fresh: Callable[[str], ReadingSession],
        stored: Iterable[ReadingSession],
        gap_days: int,
        damage: Iterable[DamagedError] = (),
    ) -> None:
        """`fresh` makes the session of a name as the protocol has it now."""
        self.reader, self.names, self._fresh = reader, names, fresh
        self.stored = {
            session.name: session for session in stored if session.reader == reader and not session.imported
        }
        by_file = {f"sessions/{error.path.name}": error for error in damage}
        self.damaged: Mapping[str, DamagedError] = {
            name: by_file[file] for name in names if (file := session_file(reader, name)) in by_file
        }
        upcoming = next((name for place, name in enumerate(names) if not self._is_past(place)), None)
        self.obstacle = self.damaged.get(upcoming or "")
        """This damage, if there is any, keeps the reader from going on."""
        self.current = self.session(upcoming) if upcoming and not self.obstacle else None
        self._opens: dict[Case, datetime] = {}
        if self.current and upcoming != TEACHING and gap_days:
            gap = timedelta(days=gap_days)
            for session in self.stored.values():
                for answer in session.answers if session.name != upcoming else ():
                    if answer.time:
                        case, opens = session.cases[answer.place], answer.time + gap
                        self._opens[case] = max(opens, self._opens.get(case, opens))

    @classmethod
    def of(
        cls,
        protocol: ObserverProtocol,
        stored: Iterable[ReadingSession],
        reader: str,
        damage: Iterable[DamagedError] = (),
    ) -> "Schedule":
        design, fresh = protocol.design, partial(new_session, protocol, reader)
        return cls(reader, session_names(design, reader), fresh, stored, design.gap_days, damage)

    def _is_past(self, place: int) -> bool:
        """A damaged session is taken as done only if the reader has begun a later one."""
        name = self.names[place]
        if name in self.damaged:
            return any(later in self.stored for later in self.names[place + 1 :])
        return name in self.stored and bool(self.stored[name].finished)

    def session(self, name: str) -> ReadingSession:
        """Until its first answer, a session follows the protocol."""
        if (stored := self.stored.get(name)) and stored.answers:
            return stored
        fresh = self._fresh(name)
        if stored is None:
            return fresh
        same = (stored.cases, stored.questions) == (fresh.cases, fresh.questions)
        return replace(fresh, override=stored.override, drafts=stored.drafts if same else {})

    def too_early(self, cases: Iterable[Case]) -> datetime | None:
        """Return when the gap ends for the last of these cases, if that is still to come."""
        opens = max((self._opens[case] for case in cases if case in self._opens), default=None)
        return opens if opens and opens > now() else None

    def wait_until(self, session: ReadingSession) -> datetime | None:
        """Return when the case that the session is at may be shown, if not now."""
        if session.override or session.place in session.latest:
            return None
        return self.too_early(session.cases[session.place : session.place + 1])
