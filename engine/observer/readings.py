"""The project's answers as ratings: for the analysis, for export, and from an imported sheet."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from sonocadx.engine.core.wording import count_notes
from sonocadx.engine.storage.observer_files import (
    damaged_sessions,
    read_protocol,
    read_sessions,
    write_session,
)
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.form import CATEGORY, DIFFICULTY, EXTRAS, LIKELIHOOD, Response
from sonocadx.engine.study.lexicon import Lexicon
from sonocadx.engine.study.observer import Case, Extra
from sonocadx.engine.study.ratings import Rating, RatingSet
from sonocadx.engine.study.sessions import TEACHING, Answer, ReadingSession
from sonocadx.engine.tables.lexicons import CANNOT_ASSESS
from sonocadx.engine.tables.writing import write_csv


def lesion_names(project: Project) -> dict[int, str]:
    """By view. A case is called by the lesion that now holds its first view."""
    return {view.id: view.lesion for view in project.study.views}


def case_of(project: Project, lesion: str) -> Case:
    return tuple(view.id for view in project.study.views_of[lesion])


def project_ratings(project: Project, imported_only: bool = False) -> list[RatingSet]:
    """A set for each lexicon: the project's own study first, then what was imported.

    Aided sessions stay out whole: even their first answers follow the computer's outputs for earlier cases.
    """
    protocol = read_protocol(project)
    design = protocol.design if protocol else None
    readers = {name: place for place, name in enumerate(design.readers if design else ())}

    def order(session: ReadingSession) -> tuple[bool, int, str, int, str]:
        return (
            session.imported,
            readers.get(session.reader, len(readers)),
            session.reader,
            len(session.name),
            session.name,
        )

    groups: dict[tuple[bool, Lexicon], list[ReadingSession]] = defaultdict(list)
    for session in sorted(read_sessions(project), key=order):
        left_out = imported_only or session.name == TEACHING or session.aided
        if session.answers and (session.imported or not left_out):
            groups[session.imported, session.lexicon].append(session)
    in_study = {case[0] for case in design.cases} if design else set()
    sets = (
        _rating_set(project, group, None if imported else in_study) for (imported, _), group in groups.items()
    )
    return [ratings for ratings in sets if ratings.ratings]


def damage_notes(project: Project) -> list[str]:
    return [f"A session is left out. {error}" for error in damaged_sessions(project)]


def _rating_set(project: Project, sessions: list[ReadingSession], in_study: set[int] | None) -> RatingSet:
    names, ratings = lesion_names(project), []
    shown: dict[str, Case] = {}
    counts: Counter[str] = Counter()
    for session in sessions:
        counts["Sessions that are not finished"] += not session.finished and not session.imported
        for answer in sorted(session.latest.values(), key=lambda answer: session.cases[answer.place]):
            case = session.cases[answer.place]
            if case[0] not in names or (in_study is not None and case[0] not in in_study):
                counts["Answers left out, as their lesion is no longer in the study"] += 1
            elif shown.setdefault(names[case[0]], case)[0] != case[0]:
                counts["Answers left out, as their lesion has since been merged with another"] += 1
            else:
                counts["Answers given before the gap had passed, kept"] += answer.early
                ratings.append(_rating(names[case[0]], session, answer))
    lesions = project.study.lesions
    return RatingSet(
        sessions[0].lexicon,
        ratings,
        {name: project.truth_of(name) for name in shown},
        {name: lesions[name].patient for name in shown if lesions[name].patient},
        {name: len(case) for name, case in shown.items()},
        count_notes(counts) + damage_notes(project) + [f"{c}." for c in project.study.credits],
        project.study.simulated,
    )


def _rating(case: str, session: ReadingSession, answer: Answer) -> Rating:
    response = answer.response
    likelihood, difficulty = response.value(LIKELIHOOD), response.value(DIFFICULTY)
    return Rating(
        case,
        session.reader,
        session.name,
        {
            descriptor.name: response.choices.get(descriptor.name, frozenset())
            for descriptor in session.lexicon.descriptors
        },
        response.value(CATEGORY),
        float(likelihood) if likelihood else None,
        int(difficulty) if difficulty else None,
        answer.time,
        response.comment,
    )


def _extras(rating: Rating) -> dict[Extra, str]:
    likelihood = "" if rating.likelihood is None else f"{rating.likelihood:.15g}"
    return {
        Extra.CATEGORY: rating.category,
        Extra.LIKELIHOOD: likelihood,
        Extra.DIFFICULTY: str(rating.difficulty or ""),
    }


def export_readings(project: Project, path: Path) -> int:
    """Write a ratings table, and return how many rows it has. With no ratings, write nothing."""
    sets = project_ratings(project)
    descriptors = list(
        dict.fromkeys(descriptor.name for group in sets for descriptor in group.lexicon.descriptors)
    )

    def cells(rating: Rating) -> Iterator[str]:
        yield from (rating.case, rating.reader, rating.session)
        for name in descriptors:
            yield "&".join(sorted(rating.terms[name])) or CANNOT_ASSESS if name in rating.terms else ""
        yield from _extras(rating).values()
        yield from (rating.time.isoformat() if rating.time else "", rating.comment)

    rows = [list(cells(rating)) for group in sets for rating in group.ratings]
    if rows:
        extras = (question.name for question in (CATEGORY, LIKELIHOOD, DIFFICULTY))
        write_csv(path, ["case", "reader", "session", *descriptors, *extras, "date", "comment"], rows)
    return len(rows)


def store_reading(project: Project, ratings: RatingSet, names: Mapping[str, str]) -> None:
    """Keep the readings of an imported sheet. `names` gives the lesion of each case that the project has."""
    given: dict[tuple[str, str], dict[Case, Answer]] = defaultdict(dict)
    for session in read_sessions(project):
        if session.imported:
            given[session.reader, session.name] = {
                session.cases[answer.place]: answer for answer in session.answers
            }
    for rating in ratings.ratings:
        if names.get(rating.case) in project.study.lesions:
            extras = {
                EXTRAS[extra].name: frozenset([text]) for extra, text in _extras(rating).items() if text
            }
            answer = Answer(0, Response({**rating.terms, **extras}), rating.time)
            given[rating.reader, rating.session][case_of(project, names[rating.case])] = answer
    asked = Extra.CATEGORY, Extra.LIKELIHOOD, Extra.DIFFICULTY
    for key in given.keys() & {(rating.reader, rating.session) for rating in ratings.ratings}:
        answers = tuple(answer._replace(place=place) for place, answer in enumerate(given[key].values()))
        write_session(
            project,
            ReadingSession(*key, ratings.lexicon, asked, tuple(given[key]), answers=answers, imported=True),
        )
