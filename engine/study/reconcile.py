"""This joins two copies of a reading session, so that neither their order nor a repeat makes a difference."""

import heapq
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from sonocadx.engine.study.form import Response
from sonocadx.engine.study.sessions import Answer, Override, ReadingSession, Settlement

KEEP_PROJECT, KEEP_FILE = "project", "file"
WHOLE_SESSION = -1
"""This stands for a place where the two copies do not have the same cases or questions."""

History = Sequence[Answer]
Settle = Callable[[int, History, History], Settlement | None]
"""It gets the place, the project's answers there and the file's. None leaves the conflict open."""


def final(history: History) -> Mapping[bool, Response]:
    """Return what counts: the last answer without the computer (False) and the last with it (True)."""
    return {answer.aided: answer.response for answer in history}


def goes_further(copy: ReadingSession, other: ReadingSession) -> bool:
    """Say whether it has every answer of the other, and more answers or a lock besides."""
    histories = copy.histories()
    return (len(copy.answers), bool(copy.finished)) > (len(other.answers), bool(other.finished)) and all(
        histories.get(place, [])[: len(history)] == history for place, history in other.histories().items()
    )


def joined(ours: ReadingSession, theirs: ReadingSession, settle: Settle) -> ReadingSession:
    """The two have the same cases and questions. Where a conflict stays open, ours stands."""
    histories, aside = ours.histories(), replace(ours, answers=ours.set_aside).histories()
    settlements = list(ours.settlements)
    for place, incoming in sorted(theirs.histories().items()):
        held = histories.get(place, [])
        same = final(held) == final(incoming)
        if incoming[-1] in aside.get(place, ()):
            continue
        # A copy may simply be further on, unless the other was locked as it stood.
        if held[: len(incoming)] == incoming and (same or not theirs.finished):
            continue
        if incoming[: len(held)] == held and (same or not ours.finished):
            histories[place] = incoming
            continue
        if same:
            take_theirs = _rank(incoming[0]) < _rank(held[0])
        elif settlement := settle(place, held, incoming):
            settlements.append(settlement)
            take_theirs = settlement.kept == KEEP_FILE
        else:
            continue
        histories[place], lost = (incoming, held) if take_theirs else (held, incoming)
        aside[place] = [*aside.get(place, ()), *lost]
    changed = histories != ours.histories()
    session = replace(
        ours,
        version=min(ours.version, theirs.version),
        answers=_in_order(histories) if changed else ours.answers,
        set_aside=_in_order(aside),
        settlements=tuple(settlements),
        override=min(filter(None, (ours.override, theirs.override)), key=_when, default=None),
    )
    done = session.latest_aided if session.aided else session.latest
    first_open = next((place for place in range(len(session.cases)) if place not in done), len(session.cases))
    if first_open == len(session.cases):
        session = replace(session, finished=min(filter(None, (ours.finished, theirs.finished)), default=None))
    if changed or session.finished != ours.finished:
        kept = {} if session.finished else ours.drafts
        drafts = {place: draft for place, draft in kept.items() if place not in histories}
        session = replace(session, place=first_open, drafts=drafts)
    return session


def _when(override: Override) -> str:
    return override.stamp.time


def _rank(answer: Answer) -> tuple[float, int, float]:
    return answer.time.timestamp() if answer.time else 0, answer.place, answer.seconds


def _in_order(histories: Mapping[int, History]) -> tuple[Answer, ...]:
    """Order by time, but never against the order within a case, whatever a clock did."""
    return tuple(heapq.merge(*histories.values(), key=_rank))
