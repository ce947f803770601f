"""This says what an amendment changes, and what it may not."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.observer.questions import Questions, also_asked
from sonocadx.engine.observer.readings import lesion_names
from sonocadx.engine.observer.schedule import session_names
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import OF_THE_COMPUTER, Case, Design, ObserverProtocol, Shown
from sonocadx.engine.study.sessions import TEACHING, ReadingSession

_NUMBERS = {
    "sessions": "sessions",
    "aided sessions": "aided_sessions",
    "gap in days": "gap_days",
    "seed": "seed",
}


def outputs_are_out(protocol: ObserverProtocol, sessions: Iterable[ReadingSession]) -> bool:
    """Say whether a reader may have seen the computer's outputs."""
    return bool(_have_outputs(protocol, sessions))


def _have_outputs(protocol: ObserverProtocol, sessions: Iterable[ReadingSession]) -> set[str]:
    sent = {package.reader for package in protocol.packages if package.with_outputs}
    return sent | {session.reader for session in sessions if session.aided and session.answers}


def check_amendment(
    project: Project, protocol: ObserverProtocol, design: Design, sessions: Collection[ReadingSession]
) -> None:
    begun = {session.reader for session in sessions if session.answers and not session.imported}
    if gone := sorted((begun | {package.reader for package in protocol.packages}) - set(design.readers)):
        raise InputError(
            f"A reader with answers or a package cannot be renamed or removed. Keep {some(gone)} in the list."
        )
    taught = {
        case for session in sessions if session.name == TEACHING and session.answers for case in session.cases
    }
    taught.update(*(protocol.versions[package.version].design.teaching for package in protocol.packages))
    if seen := named(project, taught.intersection(design.cases)):
        raise InputError(
            f"Readers were taught with {some(seen)} and saw the pathology, so it cannot be a study case."
        )
    for reader in sorted(_have_outputs(protocol, sessions)):
        added = set(session_names(design, reader)) - set(session_names(protocol.design, reader))
        if any(name.isdecimal() for name in added):
            raise InputError(
                f"{reader} may have seen the computer's outputs, so can take no new unaided session."
            )
    if design.show_interval != protocol.design.show_interval and outputs_are_out(protocol, sessions):
        raise InputError("Aided reading has begun, so whether the interval shows can no longer change.")
    switched = set(design.shows) ^ set(protocol.design.shows)
    if not switched.isdisjoint(OF_THE_COMPUTER) and outputs_are_out(protocol, sessions):
        raise InputError("Aided reading has begun, so what the computer shows can no longer change.")


def named(project: Project, cases: Iterable[Case]) -> list[str]:
    names = lesion_names(project)
    return [names.get(case[0], "a removed lesion") for case in sorted(cases)]


def changes_between(project: Project, old: Design, new: Design) -> Iterator[str]:
    was, now = Questions.of(old), Questions.of(new)
    if was.lexicon.title != now.lexicon.title:
        yield f"lexicon from '{old.lexicon.title}' to '{new.lexicon.title}'"
    elif was.lexicon != now.lexicon:
        yield f"the descriptors or terms of '{new.lexicon.title}'"
    old_questions = {question.name: question for question in was.own}
    if reworded := [q.title for q in now.own if old_questions.get(q.name, q) != q]:
        yield f"the answers offered for {some(reworded)}"
    if old.briefing != new.briefing:
        yield "the briefing"
    for shown in Shown:
        if (shown in old.shows) != (shown in new.shows):
            yield f"{shown.wording} is {'now' if shown in new.shows else 'no longer'} shown"
    for title, field_name in _NUMBERS.items():
        if (before := getattr(old, field_name)) != (after := getattr(new, field_name)):
            yield f"{title} from {before} to {after}"
    if old.show_interval != new.show_interval:
        yield f"the computer's interval is {'now' if new.show_interval else 'no longer'} shown"
    if old.aid != new.aid:
        yield f"the computer's outputs: {new.aid.model if new.aid else 'none'}"
    for verb, first, second in (("added", new, old), ("removed", old, new)):
        differences: dict[str, Sequence[str]] = {
            "reader": [name for name in first.readers if name not in second.readers],
            "aided-only reader": [name for name in first.aided_only if name not in second.aided_only],
            "question": [name for name in also_asked(first) if name not in also_asked(second)],
            "lesion": named(project, set(first.cases) - set(second.cases)),
            "teaching case": named(project, first.teaching.keys() - second.teaching.keys()),
        }
        for noun, items in differences.items():
            if items:
                yield f"{verb} {count_of(len(items), noun)} ({some(items)})"
    if retaught := named(
        project, (case for case, known in new.teaching.items() if old.teaching.get(case, known) != known)
    ):
        yield f"known descriptors of {some(retaught)}"
    kept = {*old.cases, *old.teaching} & {*new.cases, *new.teaching}
    moved = {
        case
        for case in kept
        for view in case
        if view in old.markers and old.markers[view] != new.markers.get(view)
    }
    marked = {case for case in kept for view in case if view in new.markers and view not in old.markers}
    if moved:
        yield f"moved the marker of {some(named(project, moved))}"
    if marked:
        yield f"added a marker to {some(named(project, marked))}"
    retold = [case for case in kept if old.clinical.get(case) != new.clinical.get(case)]
    if retold and old.shows == new.shows:
        yield f"the age or indication shown for {some(named(project, retold))}"
