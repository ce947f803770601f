"""The observer study's analysis, of a project's readings or of a ratings table."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

from sonocadx.engine.agreement.bayes import diagnose, transfer
from sonocadx.engine.agreement.results import Agreement, begin, compare, groups
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.observer.readings import project_ratings
from sonocadx.engine.storage.observer_files import damaged_sessions
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.answers import tabulate
from sonocadx.engine.study.ratings import RatingSet
from sonocadx.engine.study.records import Truth
from sonocadx.engine.tables.lexicons import load_lexicon
from sonocadx.engine.tables.ratings import read_ratings
from sonocadx.engine.tables.truth import read_truth

MAX_READINGS = 40
MAX_CASES = 10_000


def study_agreement(
    source: Project | Path,
    truth: Path | None = None,
    lexicon: str | None = None,
    seed: int = 0,
    threshold: float | None = None,
) -> Job[Agreement]:
    if threshold is not None and not 0 < threshold < 1:
        raise InputError(f"The threshold {threshold:g} is not a probability between 0 and 1.")
    yield Progress("Reading the ratings", 0, 1)
    if isinstance(source, Path):
        path, ratings = source, read_ratings(source, load_lexicon(lexicon) if lexicon else None)
    else:
        path, ratings = source.path, _from_project(source, lexicon)
    return (yield from study_ratings(path, ratings, truth, seed, threshold))


def study_ratings(
    path: Path, ratings: RatingSet, truth: Path | None, seed: int, threshold: float | None
) -> Job[Agreement]:
    """`path` is where they came from."""
    readings = {(one.reader, one.session) for one in ratings.ratings}
    for found, most, noun in (
        (readings, MAX_READINGS, "reading"),
        ({one.case for one in ratings.ratings}, MAX_CASES, "case"),
    ):
        if len(found) > most:
            raise InputError(f"{path}: there are {count_of(len(found), noun)}, and the limit is {most:,}.")
    return (yield from analyse(_with_truth(ratings, truth) if truth else ratings, seed, threshold))


def analyse(ratings: RatingSet, seed: int = 0, threshold: float | None = None) -> Job[Agreement]:
    """Progress carries the results so far."""
    answers = tabulate(ratings)
    readings = range(len(answers.readings))
    results = begin(answers, tuple(diagnose(answers, reading) for reading in readings), seed, threshold)
    pairs = list(combinations(readings, 2))
    # A reader against themself first: that is the paper's question.
    pairs.sort(key=lambda pair: answers.readings[pair[0]].reader != answers.readings[pair[1]].reader)
    for done, pair in enumerate(pairs, 1):
        results = replace(results, pairs=(*results.pairs, compare(results, *pair)))
        yield Progress("Comparing readings", done, len(pairs), results)
    results = replace(results, groups=groups(results))
    for taught in readings:
        row = {(taught, at): tuple(one.auc for one in transfer(answers, taught, at)) for at in readings}
        results = replace(results, transfers=results.transfers | row)
        yield Progress("Testing on other readings", taught + 1, len(readings), results)
    return replace(results, complete=True)


def _from_project(project: Project, lexicon: str | None) -> RatingSet:
    sets = project_ratings(project)
    if not sets:
        for error in damaged_sessions(project):
            raise error
        raise InputError(
            f"{project.path}: no lesion has been read yet. Read a session, or give a ratings table."
        )
    wanted = load_lexicon(lexicon).title if lexicon else sets[0].lexicon.title
    chosen = next((one for one in sets if one.lexicon.title == wanted), None)
    others = "; ".join(one.lexicon.title for one in sets if one is not chosen)
    if chosen is None:
        raise InputError(f"{project.path}: there are no readings in {wanted}, only in {others}.")
    left_out = [f"Left out the readings in {others}. Choose their lexicon, or give their sheet."] * bool(
        others
    )
    return replace(chosen, notes=[*chosen.notes, *left_out])


def _with_truth(ratings: RatingSet, path: Path) -> RatingSet:
    given, patients, assumed = read_truth(path)
    cases = list(dict.fromkeys(one.case for one in ratings.ratings))
    if not given.keys() & cases:
        raise InputError(
            f"{path}: there is no label for any of the cases that were rated ({some(cases, 3)})."
        )
    old, new = ({case: truth.get(case, Truth()) for case in cases} for truth in (ratings.truth, given))
    notes = [*ratings.notes, *assumed]
    if overruled := [case for case in cases if old[case].conflicts(new[case])]:
        notes.append(
            f"{path.name} overrules what was known of {count_of(len(overruled), 'case')}: {some(overruled)}."
        )
    if unrated := [case for case in given if case not in old]:
        notes.append(f"Nobody rated {count_of(len(unrated), 'case')} of {path.name}: {some(unrated)}.")
    truth = {case: old[case].updated(new[case]) for case in cases}
    return replace(ratings, truth=truth, patients={**ratings.patients, **patients}, notes=notes)
