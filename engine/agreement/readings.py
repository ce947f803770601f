"""This gathers the readings that an analysis of readers takes, from a project or from a ratings table."""

from dataclasses import dataclass, replace
from pathlib import Path

from sonocadx.engine.cohort.levels import Level, levels
from sonocadx.engine.cohort.of_tables import ProjectVariables, TableVariables, variables_of
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.observer.readings import compared_ratings
from sonocadx.engine.results.analysis import Source
from sonocadx.engine.storage.observer_files import damaged_sessions
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.answers import Answers, tabulate
from sonocadx.engine.study.ratings import RatingSet
from sonocadx.engine.study.records import Truth
from sonocadx.engine.tables.lexicons import EDITIONS, load_lexicon
from sonocadx.engine.tables.ratings import read_ratings
from sonocadx.engine.tables.truth import read_truth

MAX_READINGS = 200
MAX_CASES = 10_000


@dataclass(frozen=True, kw_only=True)
class WhichReadings:
    """The settings of every analysis of readers begin with these. Paths are full, to hold in any folder."""

    truth: str = ""
    """This is the path of a table that overrules the pathology."""
    lexicon: str | None = None
    where: str = ""
    by: str = ""

    def __post_init__(self) -> None:
        if self.truth:
            object.__setattr__(self, "truth", str(Path(self.truth).expanduser().resolve()))
        if self.lexicon and self.lexicon not in EDITIONS and Path(self.lexicon).is_file():
            object.__setattr__(self, "lexicon", str(Path(self.lexicon).resolve()))

    def in_words(self) -> list[str]:
        """Name what is not as usual, for the line that tells results apart."""
        words = []
        if self.lexicon:
            words.append(EDITIONS.get(self.lexicon, Path(self.lexicon).name))
        if self.truth:
            words.append(f"pathology from {Path(self.truth).name}")
        return words


def gather(source: Source, which: WhichReadings) -> Answers:
    if isinstance(source, Path):
        path, ratings = source, read_ratings(source, load_lexicon(which.lexicon) if which.lexicon else None)
    else:
        path, ratings = source.path, _from_project(source, which.lexicon)
    if which.truth:
        ratings = _with_truth(ratings, Path(which.truth))
    cases = list(dict.fromkeys(rating.case for rating in ratings.ratings))
    if which.where:
        selection = _variables(source, which).select(cases, which.where)
        ratings, cases = selection.ratings(ratings), list(selection.lesions)
    readings = {(rating.reader, rating.session) for rating in ratings.ratings}
    for count, most, noun in ((len(readings), MAX_READINGS, "reading"), (len(cases), MAX_CASES, "case")):
        if count > most:
            raise InputError(f"{path}: there are {count_of(count, noun)}, and the limit is {most:,}.")
    return tabulate(ratings)


def breakdown_levels(source: Source, which: WhichReadings, answers: Answers) -> tuple[str, list[Level]]:
    """Return the name of the variable that the settings break results down by, and its levels."""
    if not which.by:
        return "", []
    variable = _variables(source, which).variable(which.by)
    return variable.name, levels(variable, answers.cases)


def _variables(source: Source, which: WhichReadings) -> ProjectVariables | TableVariables:
    return variables_of(source, Path(which.truth)) if which.truth else variables_of(source)


def _from_project(project: Project, lexicon: str | None) -> RatingSet:
    sets = compared_ratings(project)
    if not sets:
        for error in damaged_sessions(project):
            raise error
        raise InputError(
            f"{project.path}: no lesion has been read yet. Read a session, or give a ratings table."
        )
    wanted = load_lexicon(lexicon).title if lexicon else sets[0].lexicon.title
    chosen = next((ratings for ratings in sets if ratings.lexicon.title == wanted), None)
    others = "; ".join(ratings.lexicon.title for ratings in sets if ratings is not chosen)
    if chosen is None:
        raise InputError(f"{project.path}: there are no readings in {wanted}, only in {others}.")
    if not others:
        return chosen
    note = f"Left out the readings in {others}. To analyse those, choose their lexicon in the settings."
    return replace(chosen, notes=[*chosen.notes, note])


def _with_truth(ratings: RatingSet, path: Path) -> RatingSet:
    given, patients, assumed = read_truth(path)
    cases = list(dict.fromkeys(rating.case for rating in ratings.ratings))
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
