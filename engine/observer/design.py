"""Sets up an observer study. Once reading has begun, a change is recorded as an amendment."""

import uuid
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.observer.amendments import changes_between, check_amendment, named, outputs_are_out
from sonocadx.engine.observer.known_terms import known_terms, translate
from sonocadx.engine.observer.readings import case_of, lesion_names
from sonocadx.engine.observer.schedule import session_cases
from sonocadx.engine.storage.observer_files import (
    damaged_sessions,
    read_protocol,
    read_sessions,
    write_protocol,
)
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.observer import Aid, Case, Design, Extra, ObserverProtocol, Version
from sonocadx.engine.study.ratings import Terms
from sonocadx.engine.study.records import Pathology, Stamp
from sonocadx.engine.study.runs import MAX_SEED
from sonocadx.engine.study.sessions import AIDED, ReadingSession
from sonocadx.engine.tables.lexicons import load_lexicon

MAX_READERS = 100
MAX_SESSIONS = 20
MAX_GAP_DAYS = 3650
MAX_NAME = 60


@dataclass(frozen=True)
class Plan:
    """A design as the researcher sees it, with its lesions by name."""

    design: Design
    lesions: Sequence[str]
    teaching: Mapping[str, Terms] = field(default_factory=dict)


def current_plan(project: Project) -> Plan:
    """The saved design or, with none, the defaults."""
    if (protocol := read_protocol(project)) is None:
        lesions = [
            name for name in project.study.lesions if project.truth_of(name).pathology is not Pathology.NORMAL
        ]
        return Plan(Design(load_lexicon("birads4")), lesions)
    design, names = protocol.design, lesion_names(project)
    lesions = list(dict.fromkeys(names[case[0]] for case in design.cases if case[0] in names))
    return Plan(
        design,
        lesions,
        {
            names[case[0]]: translate(known, design.lexicon)
            for case, known in design.teaching.items()
            if case[0] in names
        },
    )


def is_frozen(project: Project, protocol: ObserverProtocol, sessions: Collection[ReadingSession]) -> bool:
    """Whether there may be answers: here, in a damaged file or with a reader elsewhere."""
    answered = any(session.answers and not session.imported for session in sessions)
    return answered or bool(protocol.packages or damaged_sessions(project))


def save_plan(project: Project, plan: Plan, author: str = "", reason: str = "") -> list[str]:
    """Returns what the researcher should know before reading begins."""
    with project.marking:
        protocol, sessions = read_protocol(project), read_sessions(project)
        frozen = protocol if protocol and is_frozen(project, protocol, sessions) else None
        design = _resolve(project, plan, frozen)
        shown = frozen.design.aid if frozen and outputs_are_out(frozen, sessions) else None
        _check(design := replace(design, aid=_fixed_aid(design, shown)))
        changes = tuple(changes_between(project, protocol.design, design)) if protocol else ()
        if frozen is None:
            id_, first = protocol.id if protocol else uuid.uuid4().hex, Version(design, Stamp.now(author))
            detail = f"changed: {'; '.join(changes)}" if protocol else f"set: {summary(design)}"
            events = [Event("protocol", "Observer study", detail, author)] * bool(changes or not protocol)
            write_protocol(project, ObserverProtocol(id_, (first,)), *events)
        elif changes:
            check_amendment(project, frozen, design, sessions)
            if not (reason := reason.strip()):
                raise InputError(
                    f"Reading has begun, so this is an amendment and needs a reason: {'; '.join(changes)}."
                )
            amendment = Version(design, Stamp.now(author), reason, changes)
            detail = f"amended: {'; '.join(changes)}. Reason: {reason}"
            amended = frozen._replace(versions=(*frozen.versions, amendment))
            write_protocol(project, amended, Event("protocol", "Observer study", detail, author))
    return _advice(project, design)


def summary(design: Design) -> str:
    aided = f" and {design.aided_sessions} aided ({'with' if design.show_interval else 'no'} interval)"
    sessions = count_of(design.sessions, "session") + aided * bool(design.aided_sessions)
    parts = [
        design.lexicon.title,
        count_of(len(design.cases), "lesion"),
        count_of(len(design.teaching), "teaching case"),
        f"{sessions}, at least {count_of(design.gap_days, 'day')} apart",
        f"also asks: {', '.join(design.extras)}" * bool(design.extras),
    ]
    return " · ".join(filter(None, parts))


def _fixed_aid(design: Design, shown: Aid | None) -> Aid | None:
    """An output that a reader may have seen never changes. The same model may add those of new cases."""
    aid = design.aid
    if shown is None:
        return aid if design.aided_sessions else None
    if aid and (aid.model, aid.prevalence) != (shown.model, shown.prevalence):
        raise InputError(
            "Aided reading has begun, and every reader must see the same outputs. "
            f"Keep to {shown.model}, at a prevalence of {shown.prevalence:g}."
        )
    return shown._replace(outputs={**(aid.outputs if aid else {}), **shown.outputs})


def _resolve(project: Project, plan: Plan, frozen: ObserverProtocol | None) -> Design:
    if unknown := [name for name in (*plan.lesions, *plan.teaching) if name not in project.study.lesions]:
        raise InputError(f"{project.path}: there is no lesion {some(unknown)}.")
    names, lexicon = lesion_names(project), plan.design.lexicon
    # Views imported since must not change what a case shows from one session to the next.
    earlier = [
        case
        for version in (frozen.versions if frozen else ())
        for case in (*version.design.cases, *version.design.teaching)
    ]
    fixed = {names.get(case[0]): case for case in reversed(earlier)}
    imported = known_terms(project, lexicon) if plan.teaching else {}

    def case(name: str) -> Case:
        return fixed.get(name) or case_of(project, name)

    aid = plan.design.aid
    if aid:  # A lesion may have gained a view since it was scored.
        scored = {names[views[0]]: output for views, output in aid.outputs.items() if views[0] in names}
        aid = aid._replace(outputs={case(name): output for name, output in scored.items()})
    design = replace(
        plan.design,
        aid=aid,
        readers=_tidied(plan.design.readers),
        aided_only=_tidied(plan.design.aided_only) if plan.design.aided_sessions else (),
        cases=tuple(sorted({case(name) for name in plan.lesions if name not in plan.teaching})),
        teaching={
            case(name): translate(known, lexicon) or imported.get(name, {})
            for name, known in plan.teaching.items()
        },
        extras=tuple(extra for extra in Extra if extra in plan.design.extras),
    )
    return with_markers(project, design)


def _tidied(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(" ".join(name.split()) for name in names if name.strip())


def with_markers(project: Project, design: Design) -> Design:
    """With the centres that its views have now."""
    shown = {view for case in (*design.cases, *design.teaching) for view in case}
    centres = {view.id: project.centre(view) for view in project.study.views if view.id in shown}
    return replace(design, markers={view: centre for view, centre in centres.items() if centre})


def _check(design: Design) -> None:
    counts = design.sessions, design.aided_sessions
    strangers = [name for name in design.aided_only if name not in design.readers]
    rules = {
        f"Name from 1 to {MAX_READERS} readers.": 1 <= len(design.readers) <= MAX_READERS,
        "Two readers have the same name.": len({name.casefold() for name in design.readers})
        == len(design.readers),
        f"A reader's name may have at most {MAX_NAME} characters.": all(
            len(n) <= MAX_NAME for n in design.readers
        ),
        f"{some(strangers)} is to read only with the computer, but is not among the readers.": not strangers,
        "Choose at least one lesion that is not a teaching case.": design.cases,
        f"There must be from 1 to {MAX_SESSIONS} sessions, aided ones included.": min(counts) >= 0
        and 1 <= sum(counts) <= MAX_SESSIONS,
        "An aided session shows the outputs of a frozen model. Choose one.": design.aid
        or not design.aided_sessions,
        "The model has an output for none of the lesions. Mark them first.": session_cases(design, AIDED)
        or not design.aided_sessions,
        f"The gap must be from 0 to {MAX_GAP_DAYS} days.": 0 <= design.gap_days <= MAX_GAP_DAYS,
        f"The seed must be from 0 to {MAX_SEED}.": 0 <= design.seed <= MAX_SEED,
    }
    for message, kept in rules.items():
        if not kept:
            raise InputError(message)


def _advice(project: Project, design: Design) -> list[str]:
    unchecked = {view.id for view in project.study.views if view.pixels_unchecked}
    everything, names = (*design.cases, *design.teaching), lesion_names(project)
    lists = {
        "Lesions with no centre yet, so with no marker for the reader": [
            case
            for case in everything
            if design.markers.keys().isdisjoint(case) and Extra.CLICK not in design.extras
        ],
        "Lesions with pixels not checked for burned-in text, which readers would see": [
            case for case in everything if not unchecked.isdisjoint(case)
        ],
        "Lesions with no output from the computer, which aided sessions leave out": [
            case for case in design.cases if design.aid and case not in design.aid.outputs
        ],
        "Teaching cases with no known descriptors": [
            case for case, known in design.teaching.items() if not known
        ],
        "Teaching cases with no known pathology": [
            case
            for case in design.teaching
            if project.truth_of(names[case[0]]).pathology is Pathology.UNKNOWN
        ],
    }
    return [f"{title}: {some(named(project, cases))}." for title, cases in lists.items() if cases]
