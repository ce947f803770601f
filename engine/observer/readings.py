"""This gives the project's answers as ratings, for analysis and export, and keeps a sheet's readings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from sonocadx.engine.core.wording import count_notes
from sonocadx.engine.observer.disputes import completed
from sonocadx.engine.observer.translation import computers_terms
from sonocadx.engine.storage.observer_files import (
    damaged_sessions,
    read_protocol,
    read_sessions,
    write_session,
)
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.form import CATEGORY, DIFFICULTY, EXTRAS, LIKELIHOOD, Response
from sonocadx.engine.study.lexicon import joined_lexicon
from sonocadx.engine.study.observer import Case, Extra
from sonocadx.engine.study.ratings import Rating, RatingSet
from sonocadx.engine.study.roles import IMPORTED, Role, role_of
from sonocadx.engine.study.sessions import TEACHING, Answer, ReadingSession
from sonocadx.engine.tables.lexicons import CANNOT_ASSESS
from sonocadx.engine.tables.writing import write_csv


def lesion_names(project: Project) -> dict[int, str]:
    """Map a case's first view to the lesion to which its answers belong."""
    return dict(project.study.lesion_of_case)


def case_of(project: Project, lesion: str) -> Case:
    return tuple(view.id for view in project.study.views_of[lesion])


def project_ratings(project: Project, imported_only: bool = False) -> list[RatingSet]:
    """Return what people said independently, a set for each lexicon: the study's first, then the imported.

    Aided sessions stay out whole: even their first answers follow the computer's outputs for earlier cases.
    """
    own, imported = _rating_sets(project, Role.READER)
    return imported if imported_only else own + imported


def compared_ratings(project: Project) -> list[RatingSet]:
    """Return one set for each lexicon, the study's first, with every reading that can stand in it.

    Beside the readers' own there may be a sheet's, the consensus and the computer's. Each has its role.
    """
    own, imported = _rating_sets(project, Role.READER)
    sets = {ratings.lexicon.title: ratings for ratings in own}
    for sheet in imported:
        if study := sets.get(sheet.lexicon.title):
            renamed = [rating._replace(session=IMPORTED + rating.session) for rating in sheet.ratings]
            sets[sheet.lexicon.title] = _beside(study, replace(sheet, ratings=renamed))
        else:
            sets[sheet.lexicon.title] = sheet
    for settled in _rating_sets(project, Role.CONSENSUS)[1]:
        if readers := sets.get(settled.lexicon.title):
            consensus = completed(readers, settled)
            noted = replace(readers, notes=[*readers.notes, *consensus.notes])
            sets[settled.lexicon.title] = _beside(noted, consensus)
    compared = list(sets.values())
    for computer in _rating_sets(project, Role.COMPUTER)[1] if compared else ():
        lexicon = compared[0].lexicon
        said = [rating._replace(terms=computers_terms(rating.terms, lexicon)) for rating in computer.ratings]
        compared[0] = _beside(compared[0], replace(computer, lexicon=lexicon, ratings=said))
    return compared


def _beside(ratings: RatingSet, others: RatingSet) -> RatingSet:
    """Add other readings of the same lesions."""
    added = [rating for rating in others.ratings if rating.case in ratings.truth]
    if not added:
        return ratings
    lexicon = joined_lexicon([ratings.lexicon, others.lexicon])
    return replace(ratings, lexicon=lexicon, ratings=[*ratings.ratings, *added])


def _rating_sets(project: Project, role: Role) -> tuple[list[RatingSet], list[RatingSet]]:
    """Return those that were read under the protocol, and the others."""
    protocol = read_protocol(project)
    design = protocol.design if protocol else None
    readers = {name: place for place, name in enumerate(design.readers if design else ())}

    def order(session: ReadingSession) -> tuple[int, str, int, str]:
        return readers.get(session.reader, len(readers)), session.reader, len(session.name), session.name

    own: dict[str, list[ReadingSession]] = defaultdict(list)
    others: dict[str, list[ReadingSession]] = defaultdict(list)
    for session in sorted(read_sessions(project), key=order):
        if not session.answers or role_of(session.reader, session.name) is not role:
            continue
        if session.imported:
            others[session.lexicon.title].append(session)
        elif session.name != TEACHING and not session.aided:
            own[session.lexicon.title].append(session)

    def as_sets(groups: Mapping[str, list[ReadingSession]], in_study: set[int] | None) -> list[RatingSet]:
        sets = (_rating_set(project, sessions, in_study) for sessions in groups.values())
        return [ratings for ratings in sets if ratings.ratings]

    return as_sets(own, {case[0] for case in design.cases} if design else set()), as_sets(others, None)


def derived_session(sessions: Iterable[ReadingSession], whose: tuple[str, str]) -> ReadingSession | None:
    """Return the consensus's or the computer's session, if it has answers."""
    derived = (session for session in sessions if session.imported and session.answers)
    return next((session for session in derived if (session.reader, session.name) == whose), None)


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
            elif names[case[0]] in project.study.excluded:
                counts["Answers left out, as their lesion is excluded"] += 1
            elif shown.setdefault(names[case[0]], case)[0] != case[0]:
                counts["Answers left out, as their lesion has since been merged with another"] += 1
            else:
                counts["Answers given before the gap had passed, kept"] += answer.early
                ratings.append(_rating(names[case[0]], session, answer))
                if answer.response.calipers and answer.response.size_mm is None:
                    counts["Measurements left out, as their picture has no scale"] += 1
    lesions = project.study.lesions
    return RatingSet(
        lexicon=joined_lexicon([session.lexicon for session in sessions]),
        ratings=ratings,
        truth={name: project.truth_of(name) for name in shown},
        patients={name: lesions[name].patient for name in shown if lesions[name].patient},
        views={name: len(case) for name, case in shown.items()},
        notes=count_notes(counts)
        + damage_notes(project)
        + [f"{credit}." for credit in project.study.credits],
        simulated=project.study.simulated,
    )


def _rating(case: str, session: ReadingSession, answer: Answer) -> Rating:
    response = answer.response
    likelihood, difficulty = response.value(LIKELIHOOD), response.value(DIFFICULTY)
    names = [descriptor.name for descriptor in session.lexicon.descriptors]
    return Rating(
        case=case,
        reader=session.reader,
        session=session.name,
        terms={name: response.choices.get(name, frozenset()) for name in names},
        category=response.value(CATEGORY),
        likelihood=float(likelihood) if likelihood else None,
        difficulty=int(difficulty) if difficulty else None,
        time=answer.time,
        comment=response.comment,
        size_mm=response.size_mm,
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
    ratings = [rating for group in sets for rating in group.ratings]
    ratings += [
        rating
        for group in compared_ratings(project)
        for rating in group.ratings
        if role_of(rating.reader, rating.session) in (Role.CONSENSUS, Role.COMPUTER)
    ]
    descriptors = list(dict.fromkeys(name for rating in ratings for name in rating.terms))
    measured = any(rating.size_mm for rating in ratings)

    def cells(rating: Rating) -> Iterator[str | float]:
        yield from (rating.case, rating.reader, rating.session)
        for name in descriptors:
            yield "&".join(sorted(rating.terms[name])) or CANNOT_ASSESS if name in rating.terms else ""
        yield from _extras(rating).values()
        yield from (rating.time.isoformat() if rating.time else "", rating.comment)
        if measured:
            yield rating.size_mm or ""

    if ratings:
        extras = [question.name for question in (CATEGORY, LIKELIHOOD, DIFFICULTY)]
        header = ["case", "reader", "session", *descriptors, *extras, "date", "comment"]
        if measured:
            header.append("size_mm")
        write_csv(path, header, [list(cells(rating)) for rating in ratings])
    return len(ratings)


def store_reading(project: Project, ratings: RatingSet, names: Mapping[str, str]) -> None:
    """Keep readings that no sitting gave. `names` gives the lesion of each case that the project has."""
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
        session = ReadingSession(*key, ratings.lexicon, asked, tuple(given[key]))
        write_session(project, replace(session, answers=answers, imported=True))
