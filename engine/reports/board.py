"""Where each reader stands, and the record of amendments and overrides."""

from datetime import datetime
from typing import NamedTuple

from sonocadx.engine.reports.text import TextTable
from sonocadx.engine.storage.observer_files import read_protocol, read_sessions
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import ObserverProtocol
from sonocadx.engine.study.sessions import ReadingSession
from sonocadx.engine.wording import SIMULATED, count_of, local
from sonocadx.engine.workflows.design import is_frozen
from sonocadx.engine.workflows.schedule import Schedule


class Standing(NamedTuple):
    reader: str
    progress: list[str]
    """In each session."""
    session: str
    """The name of the one that is next; empty when all are finished."""
    resume: datetime | None
    """When its next case may be read, if not now."""
    due: str


class Board(NamedTuple):
    summary: str
    frozen: bool
    standings: list[Standing]
    table: TextTable
    record: TextTable


def read_board(project: Project) -> Board | None:
    if (protocol := read_protocol(project)) is None:
        return None
    design, sessions = protocol.design, read_sessions(project)
    schedules = [Schedule(protocol, sessions, reader) for reader in design.readers]
    standings = [_standing(one) for one in schedules]
    parts = [
        SIMULATED * project.study.simulated,
        design.lexicon.title,
        count_of(len(design.cases), "lesion"),
        count_of(len(design.teaching), "teaching case"),
        f"{count_of(design.sessions, 'session')}, at least {count_of(design.gap_days, 'day')} apart",
        f"also asks: {', '.join(design.extras)}" * bool(design.extras),
    ]
    header = ["Reader", *(session.title for session in schedules[0].sessions), "Next"]
    table = TextTable("Progress", header, [[one.reader, *one.progress, one.due] for one in standings])
    return Board(
        " · ".join(filter(None, parts)), is_frozen(sessions), standings, table, _record(protocol, sessions)
    )


def _standing(schedule: Schedule) -> Standing:
    progress = [
        f"locked {local(one.finished)[:10]}" if one.finished else f"{len(one.latest)} of {len(one.cases)}"
        for one in schedule.sessions
    ]
    if (session := schedule.current) is None:
        return Standing(schedule.reader, progress, "", None, "All done")
    if resume := schedule.wait_until(session):
        due = f"{session.title} can {'resume' if session.answers else 'begin'} on {local(resume)}"
        if (whole := schedule.too_early(session.cases)) and whole.date() != resume.date():
            due += f", and run to its end from {local(whole)}"
    elif len(session.latest) == len(session.cases):
        due = f"{session.title} is answered, and waits to be locked"
    else:
        due = f"{session.title} is due: {count_of(len(session.cases) - len(session.latest), 'case')} to read"
    return Standing(schedule.reader, progress, session.name, resume, due)


def _record(protocol: ObserverProtocol, sessions: list[ReadingSession]) -> TextTable:
    events = [(protocol.versions[0].stamp, "Protocol set", "")]
    events += [(one.stamp, f"Amended: {'; '.join(one.changes)}", one.reason) for one in protocol.versions[1:]]
    for session in sessions:
        if session.override:
            early = count_of(sum(answer.early for answer in session.latest.values()), "answer")
            what = f"Gap overridden for {session.reader}, session {session.name} ({early} given early)"
            events.append((session.override.stamp, what, session.override.reason))
    rows = [
        [local(datetime.fromisoformat(stamp.time)), stamp.author, what, why]
        for stamp, what, why in sorted(events, key=lambda event: event[0].time)
    ]
    return TextTable("Record", ("When", "Who", "What", "Why"), rows)
