"""This sets up an observer study. Once reading has begun, a change is recorded as an amendment."""

import uuid
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, listed, some
from sonocadx.engine.observer.amendments import changes_between, check_amendment, named, outputs_are_out
from sonocadx.engine.observer.design_checks import advice, check_design, moved_centres
from sonocadx.engine.observer.known_terms import known_terms
from sonocadx.engine.observer.questions import also_asked
from sonocadx.engine.observer.readings import case_of, lesion_names
from sonocadx.engine.observer.shown import with_clinical, with_markers
from sonocadx.engine.observer.translation import translate
from sonocadx.engine.storage.observer_files import (
    damaged_sessions,
    read_protocol,
    read_sessions,
    write_protocol,
)
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.history import Event
from sonocadx.engine.study.observer import (
    OF_THE_COMPUTER,
    Aid,
    Case,
    Design,
    Extra,
    ObserverProtocol,
    Shown,
    Version,
)
from sonocadx.engine.study.ratings import Terms
from sonocadx.engine.study.records import Pathology, Stamp
from sonocadx.engine.study.sessions import ReadingSession
from sonocadx.engine.tables.lexicons import load_lexicon

Value = TypeVar("Value")


@dataclass(frozen=True)
class Plan:
    """A plan is a design as the researcher sees it, with its lesions by name."""

    design: Design
    lesions: Sequence[str]
    teaching: Mapping[str, Terms] = field(default_factory=dict)
    move_markers: bool = False
    """This says whether an amendment takes in the centres that have moved since the protocol froze."""


class Proposal(NamedTuple):
    """A proposal is what saving a plan would do."""

    design: Design
    changes: tuple[str, ...]
    is_amendment: bool
    advice: list[str]
    """These say what the researcher should know before reading begins."""
    moved: list[str]
    """These lesions' markers stay, although their centres have moved."""


def current_plan(project: Project) -> Plan:
    """Return the saved design or, with none, the defaults."""
    if (protocol := read_protocol(project)) is None:
        lesions = [
            name
            for name in project.study.lesions
            if project.truth_of(name).pathology is not Pathology.NORMAL and name not in project.study.excluded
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


def offered_plan(project: Project) -> Plan:
    """Return the saved design or, for a new study in the window, the 5th edition with the category asked."""
    plan = current_plan(project)
    if read_protocol(project):
        return plan
    return replace(plan, design=Design(load_lexicon("birads5"), extras=(Extra.CATEGORY,)))


def is_frozen(project: Project, protocol: ObserverProtocol, sessions: Collection[ReadingSession]) -> bool:
    """Say whether there may be answers: here, in a damaged file or with a reader elsewhere."""
    answered = any(session.answers and not session.imported for session in sessions)
    return answered or bool(protocol.packages or damaged_sessions(project))


def propose(project: Project, plan: Plan) -> Proposal:
    """Check a plan, and say what it would change. Nothing is written."""
    protocol, sessions = read_protocol(project), read_sessions(project)
    frozen = protocol if protocol and is_frozen(project, protocol, sessions) else None
    design = _resolve(project, plan, frozen)
    shown = frozen.design.aid if frozen and outputs_are_out(frozen, sessions) else None
    design = replace(design, aid=_fixed_aid(design, shown))
    check_design(design)
    changes = tuple(changes_between(project, protocol.design, design)) if protocol else ()
    if frozen and changes:
        check_amendment(project, frozen, design, sessions)
    notes = advice(project, design, [*plan.lesions, *plan.teaching])
    return Proposal(
        design, changes, frozen is not None, notes, named(project, moved_centres(project, design))
    )


def save_plan(
    project: Project, plan: Plan, author: str = "", reason: str = "", agreed: Sequence[str] | None = None
) -> list[str]:
    """Return the advice. With `agreed`, the changes that the researcher was shown, no others are recorded."""
    with project.marking:
        proposal, protocol = propose(project, plan), read_protocol(project)
        changes = "; ".join(proposal.changes)
        if agreed is not None and tuple(agreed) != proposal.changes:
            raise InputError(f"The project has changed meanwhile, so nothing was recorded. Now: {changes}.")
        version = Version(proposal.design, Stamp.now(author))
        if protocol is None:
            event = _event(f"set: {summary(proposal.design)}", author)
            write_protocol(project, ObserverProtocol(uuid.uuid4().hex, (version,)), event)
        elif not proposal.is_amendment:
            events = [_event(f"changed: {changes}", author)] if changes else []
            write_protocol(project, protocol._replace(versions=(version,)), *events)
        elif changes:
            if not (reason := reason.strip()):
                raise InputError(f"Reading has begun, so this is an amendment and needs a reason: {changes}.")
            amendment = version._replace(reason=reason, changes=proposal.changes)
            amended = protocol._replace(versions=(*protocol.versions, amendment))
            write_protocol(project, amended, _event(f"amended: {changes}. Reason: {reason}", author))
    return proposal.advice


def _event(detail: str, author: str) -> Event:
    return Event("protocol", "Reader study", detail, author)


def summary(design: Design) -> str:
    sessions = count_of(design.sessions, "session")
    if design.aided_sessions:
        sessions += (
            f" and {design.aided_sessions} aided ({'with' if design.show_interval else 'no'} interval)"
        )
    if design.sessions + design.aided_sessions > 1 and design.gap_days:
        sessions += f", at least {count_of(design.gap_days, 'day')} apart"
    parts = [
        design.lexicon.title,
        count_of(len(design.cases), "lesion"),
        count_of(len(design.teaching), "teaching case"),
        sessions,
    ]
    if asked := also_asked(design):
        parts.append(f"also asks: {', '.join(asked)}")
    if told := [shown for shown in design.shows if shown not in OF_THE_COMPUTER]:
        parts.append(f"shows the {listed(told)}")
    if revealed := [shown for shown in design.shows if shown in OF_THE_COMPUTER]:
        parts.append(f"shows the computer's {listed(revealed)}")
    return " · ".join(parts)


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
    if aid is None:
        return shown
    return shown._replace(
        outputs={**aid.outputs, **shown.outputs}, findings={**aid.findings, **shown.findings}
    )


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

    def may_enter(name: str) -> bool:
        """A lesion that is excluded later keeps its place, so that including it again loses nothing."""
        return name in fixed or name not in project.study.excluded

    def rekeyed(by_case: Mapping[Case, Value]) -> dict[Case, Value]:
        """A lesion may have gained a view since it was scored."""
        return {case(names[views[0]]): value for views, value in by_case.items() if views[0] in names}

    wanted, aid = plan.design, plan.design.aid
    if aid and Shown.OUTLINE not in wanted.shows:  # They would be most of the protocol's size.
        aid = aid._replace(findings={key: found._replace(outlines={}) for key, found in aid.findings.items()})
    lesions = [name for name in plan.lesions if name not in plan.teaching and may_enter(name)]
    shows = [shown for shown in Shown if wanted.aided_sessions or shown not in OF_THE_COMPUTER]
    design = replace(
        wanted,
        aid=aid and aid._replace(outputs=rekeyed(aid.outputs), findings=rekeyed(aid.findings)),
        readers=_tidied(wanted.readers),
        aided_only=_tidied(wanted.aided_only) if wanted.aided_sessions else (),
        cases=tuple(sorted(set(map(case, lesions)))),
        teaching={
            case(name): translate(known, lexicon) or imported.get(name, {})
            for name, known in plan.teaching.items()
            if may_enter(name)
        },
        extras=tuple(extra for extra in Extra if extra in wanted.extras),
        briefing="\n".join(wanted.briefing.strip().splitlines()),
        shows=tuple(shown for shown in shows if shown in wanted.shows),
    )
    kept = frozen.design.markers if frozen and not plan.move_markers else {}
    return with_clinical(project, with_markers(project, design, kept))


def _tidied(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(" ".join(name.split()) for name in names if name.strip())
