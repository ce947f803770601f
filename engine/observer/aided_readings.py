"""This gathers what readers said of each lesion before and after they saw the computer's output."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.wording import count_notes
from sonocadx.engine.observer.readings import damage_notes, lesion_names
from sonocadx.engine.storage.observer_files import read_protocol, read_sessions
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.form import CATEGORY, LIKELIHOOD
from sonocadx.engine.study.observer import Case, ComputerOutput
from sonocadx.engine.tables.writing import write_csv


class AidedReading(NamedTuple):
    reader: str
    session: str
    lesion: str
    unaided_likelihood: float
    """It runs from 0 to 100."""
    unaided_category: str
    """It is empty if it was not asked for, or could not be assessed."""
    aided_likelihood: float
    aided_category: str
    computer: ComputerOutput
    """It is as it was shown."""


class AidedReadings(NamedTuple):
    readings: list[AidedReading]
    """They go by reader, in the protocol's order, then by session and lesion."""
    notes: list[str]
    """These say what was left out, and why."""


def aided_readings(project: Project) -> AidedReadings:
    if (protocol := read_protocol(project)) is None:
        return AidedReadings([], [])
    design, names, readings = protocol.design, lesion_names(project), []
    in_study, outputs = set(design.cases), design.shown_outputs
    readers = {name: place for place, name in enumerate(design.readers)}
    sessions = [session for session in read_sessions(project) if session.aided and session.answers]
    shown: dict[str, Case] = {}
    counts: Counter[str] = Counter()
    for session in sorted(
        sessions, key=lambda session: (readers.get(session.reader, 0), len(session.name), session.name)
    ):
        counts["Aided sessions that are not finished"] += not session.finished
        for place in sorted(session.latest, key=session.cases.__getitem__):
            case = session.cases[place]
            if place not in session.latest_aided:
                counts["Answers left out, as the aided answer is still to come"] += 1
            elif case[0] not in names or case not in in_study:
                counts["Answers left out, as their lesion is no longer in the study"] += 1
            elif names[case[0]] in project.study.excluded:
                counts["Answers left out, as their lesion is excluded"] += 1
            elif shown.setdefault(names[case[0]], case) != case:
                counts["Answers left out, as their lesion has since been merged with another"] += 1
            else:
                counts["Answers given before the gap had passed, kept"] += session.latest[place].early
                before, after = session.latest[place].response, session.latest_aided[place].response
                readings.append(
                    AidedReading(
                        reader=session.reader,
                        session=session.name,
                        lesion=names[case[0]],
                        unaided_likelihood=float(before.value(LIKELIHOOD)),
                        unaided_category=before.value(CATEGORY),
                        aided_likelihood=float(after.value(LIKELIHOOD)),
                        aided_category=after.value(CATEGORY),
                        computer=outputs[case],
                    )
                )
    notes = count_notes(counts)
    return AidedReadings(readings, notes + damage_notes(project))


def export_aided_readings(project: Project, path: Path) -> int:
    """Return how many rows the table has. With no aided readings, write nothing."""
    rows = [
        [
            *(reading.lesion, reading.reader, reading.session),
            *(reading.unaided_likelihood, reading.unaided_category),
            *(reading.aided_likelihood, reading.aided_category),
            *("" if value is None else value for value in reading.computer),
        ]
        for reading in aided_readings(project).readings
    ]
    if rows:
        answers = ["unaided_likelihood", "unaided_birads", "aided_likelihood", "aided_birads"]
        computer = ["computer", "computer_low", "computer_high"]
        write_csv(path, ["case", "reader", "session", *answers, *computer], rows)
    return len(rows)
