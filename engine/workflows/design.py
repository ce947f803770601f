"""Sets up an observer study. Once a reader has answered, a change is recorded as an amendment."""

import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sonocadx.engine.errors import InputError
from sonocadx.engine.storage.observer_files import read_protocol, read_sessions, write_protocol
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.lexicon import Lexicon
from sonocadx.engine.study.observer import Case, Design, Extra, ObserverProtocol, Version
from sonocadx.engine.study.ratings import Terms
from sonocadx.engine.study.records import Pathology, Stamp
from sonocadx.engine.study.runs import MAX_SEED
from sonocadx.engine.study.sessions import TEACHING, ReadingSession
from sonocadx.engine.tables.lexicons import load_lexicon, term_key
from sonocadx.engine.wording import count_of, some
from sonocadx.engine.workflows.readings import case_of, lesion_names, project_ratings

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


def is_frozen(sessions: Iterable[ReadingSession]) -> bool:
    return any(session.answers and not session.imported for session in sessions)


def save_plan(project: Project, plan: Plan, author: str = "", reason: str = "") -> list[str]:
    """Returns what the researcher should know before reading begins."""
    protocol, sessions = read_protocol(project), read_sessions(project)
    frozen = protocol if is_frozen(sessions) else None
    design = _resolve(project, plan, frozen)
    _check(design)
    if frozen is None:
        first = Version(design, Stamp.now(author))
        write_protocol(project, ObserverProtocol(protocol.id if protocol else uuid.uuid4().hex, (first,)))
    elif changes := tuple(_changes(project, frozen.design, design)):
        _check_amendment(project, design, sessions)
        if not reason.strip():
            raise InputError(
                f"Reading has begun, so this is an amendment and needs a reason: {'; '.join(changes)}."
            )
        amendment = Version(design, Stamp.now(author), reason.strip(), changes)
        write_protocol(project, frozen._replace(versions=(*frozen.versions, amendment)))
    return _advice(project, design)


def known_terms(project: Project, lexicon: Lexicon) -> dict[str, Terms]:
    """For each lesion, the descriptors of an imported reading, as far as this lexicon can say them."""
    return {
        rating.case: translate(rating.terms, lexicon, group.lexicon)
        for group in project_ratings(project, imported_only=True)
        for rating in group.ratings
    }


def translate(terms: Terms, lexicon: Lexicon, source: Lexicon | None = None) -> Terms:
    """Keep what `lexicon` can say. The aliases of `source` help: one edition's name is the other's alias."""
    aliases = {(one.name, t.name): t.aliases for one in (source or lexicon).descriptors for t in one.terms}
    translated = {}
    for descriptor in lexicon.descriptors:
        spellings = {term_key(text): term for term in descriptor.terms for text in (term.name, *term.aliases)}
        given, found = terms.get(descriptor.name, ()), []
        for name in given:
            keys = map(term_key, (name, *aliases.get((descriptor.name, name), ())))
            found += [spellings[key] for key in keys if key in spellings][:1]
        if found and len(found) == len(given) and (len(found) == 1 or all(term.combines for term in found)):
            translated[descriptor.name] = frozenset(term.name for term in found)
    return translated


def _resolve(project: Project, plan: Plan, frozen: ObserverProtocol | None) -> Design:
    if unknown := [name for name in (*plan.lesions, *plan.teaching) if name not in project.study.lesions]:
        raise InputError(f"{project.path}: there is no lesion {some(unknown)}.")
    names, lexicon = lesion_names(project), plan.design.lexicon
    # Views imported since must not change what a case shows from one session to the next.
    earlier = [
        case
        for one in (frozen.versions if frozen else ())
        for case in (*one.design.cases, *one.design.teaching)
    ]
    fixed = {names.get(case[0]): case for case in reversed(earlier)}
    imported = known_terms(project, lexicon) if plan.teaching else {}

    def case(name: str) -> Case:
        return fixed.get(name) or case_of(project, name)

    design = replace(
        plan.design,
        readers=tuple(" ".join(name.split()) for name in plan.design.readers if name.strip()),
        cases=tuple(sorted({case(name) for name in plan.lesions if name not in plan.teaching})),
        teaching={
            case(name): translate(known, lexicon) or imported.get(name, {})
            for name, known in plan.teaching.items()
        },
        extras=tuple(extra for extra in Extra if extra in plan.design.extras),
    )
    return with_markers(project, design)


def with_markers(project: Project, design: Design) -> Design:
    """With the centres that its views have now."""
    shown = {view for case in (*design.cases, *design.teaching) for view in case}
    centres = {view.id: project.centre(view) for view in project.study.views if view.id in shown}
    return replace(design, markers={view: centre for view, centre in centres.items() if centre})


def _check(design: Design) -> None:
    rules = {
        f"Name from 1 to {MAX_READERS} readers.": 1 <= len(design.readers) <= MAX_READERS,
        "Two readers have the same name.": len({name.casefold() for name in design.readers})
        == len(design.readers),
        f"A reader's name may have at most {MAX_NAME} characters.": all(
            len(n) <= MAX_NAME for n in design.readers
        ),
        "Choose at least one lesion that is not a teaching case.": design.cases,
        f"There must be from 1 to {MAX_SESSIONS} sessions.": 1 <= design.sessions <= MAX_SESSIONS,
        f"The gap must be from 0 to {MAX_GAP_DAYS} days.": 0 <= design.gap_days <= MAX_GAP_DAYS,
        f"The seed must be from 0 to {MAX_SEED}.": 0 <= design.seed <= MAX_SEED,
    }
    for message, kept in rules.items():
        if not kept:
            raise InputError(message)


def _check_amendment(project: Project, design: Design, sessions: Sequence[ReadingSession]) -> None:
    begun = {one.reader for one in sessions if one.answers and not one.imported}
    if gone := sorted(begun - set(design.readers)):
        raise InputError(
            f"A reader with answers cannot be renamed or removed. Keep {some(gone)} in the list."
        )
    taught = {case for one in sessions if one.name == TEACHING and one.answers for case in one.cases}
    if seen := _named(project, taught.intersection(design.cases)):
        raise InputError(
            f"Readers were taught with {some(seen)} and saw the pathology, so it cannot be a study case."
        )


def _named(project: Project, cases: Iterable[Case]) -> list[str]:
    names = lesion_names(project)
    return [names.get(case[0], "a removed lesion") for case in sorted(cases)]


def _changes(project: Project, old: Design, new: Design) -> Iterator[str]:
    if old.lexicon != new.lexicon:
        yield f"lexicon from '{old.lexicon.title}' to '{new.lexicon.title}'"
    for title, field_name in (("sessions", "sessions"), ("gap in days", "gap_days"), ("seed", "seed")):
        if (before := getattr(old, field_name)) != (after := getattr(new, field_name)):
            yield f"{title} from {before} to {after}"
    for verb, first, second in (("added", new, old), ("removed", old, new)):
        differences: dict[str, Sequence[str]] = {
            "reader": [name for name in first.readers if name not in second.readers],
            "question": [extra for extra in first.extras if extra not in second.extras],
            "lesion": _named(project, set(first.cases) - set(second.cases)),
            "teaching case": _named(project, first.teaching.keys() - second.teaching.keys()),
        }
        for noun, items in differences.items():
            if items:
                yield f"{verb} {count_of(len(items), noun)} ({some(items)})"
    if retaught := _named(
        project, (case for case, known in new.teaching.items() if old.teaching.get(case, known) != known)
    ):
        yield f"known descriptors of {some(retaught)}"
    kept = {*old.cases, *old.teaching} & {*new.cases, *new.teaching}
    moved = [case for case in kept if any(old.markers.get(view) != new.markers.get(view) for view in case)]
    if moved:
        yield f"moved the marker of {some(_named(project, moved))}"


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
        "Teaching cases with no known descriptors": [
            case for case, known in design.teaching.items() if not known
        ],
        "Teaching cases with no known pathology": [
            case
            for case in design.teaching
            if project.truth_of(names[case[0]]).pathology is Pathology.UNKNOWN
        ],
    }
    return [f"{title}: {some(_named(project, cases))}." for title, cases in lists.items() if cases]
