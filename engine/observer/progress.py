"""The board shows where each reader stands, and the amendments, overrides, packages and conflicts."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sonocadx.engine.core.wording import SIMULATED, count_of, local, some
from sonocadx.engine.observer.amendments import named
from sonocadx.engine.observer.design import is_frozen, summary
from sonocadx.engine.observer.readings import derived_session
from sonocadx.engine.observer.schedule import Schedule, session_cases, session_names
from sonocadx.engine.observer.sync_copies import merge_advice, sync_copies
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.storage.observer_files import damaged_sessions, read_protocol, read_sessions
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import Case, ObserverProtocol
from sonocadx.engine.study.reconcile import WHOLE_SESSION
from sonocadx.engine.study.records import Stamp
from sonocadx.engine.study.roles import COMPUTER
from sonocadx.engine.study.sessions import ReadingSession, session_title


class Standing(NamedTuple):
    reader: str
    progress: list[str]
    """There is an entry for each session."""
    session: str
    """This names the next session, and is empty when all are finished."""
    resume: datetime | None
    """This says when its next case may be read, if not now."""
    due: str
    has_package: bool = False


class Board(NamedTuple):
    summary: str
    frozen: bool
    standings: list[Standing]
    table: TextTable
    record: TextTable
    has_aided: bool
    has_password: bool
    briefing: str
    computer: str
    """This names the model that stands in the study as a reader, if one does."""


def read_board(project: Project) -> Board | None:
    if (protocol := read_protocol(project)) is None:
        return None
    design, sessions = protocol.design, read_sessions(project)
    damage, away = damaged_sessions(project), {package.reader for package in protocol.packages}
    sizes = {name: len(session_cases(design, name)) for name in session_names(design)}
    standings = [
        standing(Schedule.of(protocol, sessions, reader, damage), sizes) for reader in design.readers
    ]
    standings = [entry._replace(has_package=entry.reader in away) for entry in standings]
    header = ["Reader", *map(session_title, sizes), "Next"]
    rows = [
        [f"{entry.reader} · package" if entry.has_package else entry.reader, *entry.progress, entry.due]
        for entry in standings
    ]
    copies = sync_copies(project.path)
    computer = derived_session(sessions, COMPUTER)
    return Board(
        summary=f"{SIMULATED} · {summary(design)}" if project.study.simulated else summary(design),
        frozen=is_frozen(project, protocol, sessions),
        standings=standings,
        table=TextTable(
            "Progress", header, rows, "\n".join([*map(str, damage), *map(str, copies), *merge_advice(copies)])
        ),
        record=_record(project, protocol, sessions),
        has_aided=bool(design.aided_sessions),
        has_password=bool(protocol.password),
        briefing=design.briefing,
        computer=computer.answers[0].response.comment if computer else "",
    )


def board_document(project: Project, board: Board) -> dict[str, Any]:
    readers = [
        {
            "reader": entry.reader,
            "session": entry.session or None,
            "resume": entry.resume and entry.resume.isoformat(),
            "package": entry.has_package,
        }
        for entry in board.standings
    ]
    return {
        "frozen": board.frozen,
        "simulated": project.study.simulated,
        "readers": readers,
        "damaged": [str(error.path) for error in damaged_sessions(project)],
        "copies": [copy.document() for copy in sync_copies(project.path)],
        "computer_reader": board.computer or None,
    }


def standing(schedule: Schedule, sizes: Mapping[str, int]) -> Standing:
    """`sizes` gives the number of cases in each session that has not begun."""

    def progress_in(name: str) -> str:
        if name not in schedule.names:
            return "–"
        if (begun := schedule.stored.get(name)) is None or not begun.answers:
            return "damaged" if name in schedule.damaged else f"0 of {sizes[name]}"
        return (
            f"locked {local(begun.finished)[:10]}"
            if begun.finished
            else f"{begun.answered} of {len(begun.cases)}"
        )

    progress = list(map(progress_in, sizes))
    if (session := schedule.current) is None:
        if obstacle := schedule.obstacle:
            due = f"Reading cannot go on until the damaged file {obstacle.path.name} is restored"
        return Standing(schedule.reader, progress, "", None, due if obstacle else "All done")
    if resume := schedule.wait_until(session):
        due = f"{session.title} can {'resume' if session.answers else 'begin'} on {local(resume)}"
        if (whole := schedule.too_early(session.cases)) and whole.date() != resume.date():
            due += f", and run to its end from {local(whole)}"
    elif session.answered == len(session.cases):
        due = f"{session.title} is answered, and waits to be locked"
    else:
        due = f"{session.title} is due: {count_of(len(session.cases) - session.answered, 'case')} to read"
    return Standing(schedule.reader, progress, session.name, resume, due)


def _record(project: Project, protocol: ObserverProtocol, sessions: list[ReadingSession]) -> TextTable:
    events = [(protocol.versions[0].stamp, "Protocol set", "")]
    events += [
        (version.stamp, f"Amended: {'; '.join(version.changes)}", version.reason)
        for version in protocol.versions[1:]
    ]
    for package in protocol.packages:
        outputs = ", with the computer's outputs" if package.with_outputs else ""
        events.append((package.stamp, f"Package written for {package.reader}{outputs}", ""))
    for session in sessions:
        whose = f"{session.reader}, {session.title.lower()}"
        if session.override:
            early = count_of(sum(answer.early for answer in session.latest.values()), "answer")
            what = f"Gap overridden for {whose} ({early} given early)"
            events.append((session.override.stamp, what, session.override.reason))
        settled: dict[tuple[Stamp, str, str], list[Case]] = defaultdict(list)
        for settlement in session.settlements:
            cases = session.cases if settlement.place == WHOLE_SESSION else [session.cases[settlement.place]]
            settled[settlement.stamp, settlement.kept, settlement.reason] += cases
        events += [
            (stamp, f"Conflict for {whose}: kept the {kept}'s answer to {some(named(project, cases))}", why)
            for (stamp, kept, why), cases in settled.items()
        ]
    rows = [
        [local(datetime.fromisoformat(stamp.time)), stamp.author, what, why]
        for stamp, what, why in sorted(events, key=lambda event: event[0].time)
    ]
    aid = protocol.design.aid
    note = f"Aided sessions show: {aid.model}." if aid else ""
    return TextTable("Record", ("When", "Who", "What", "Why"), rows, note)
