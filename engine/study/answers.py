"""This lays a set of ratings out as arrays of readings × cases, with each answer as a number."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.stats.patients import among, patient_numbers
from sonocadx.engine.study.lexicon import CATEGORIES, Descriptor
from sonocadx.engine.study.ratings import Rating, RatingSet
from sonocadx.engine.study.records import Pathology, Truth
from sonocadx.engine.study.roles import Role, role_of

NO_ANSWER = -1

Spread = Callable[[list[Any], Any], Any]
"""This lays a value for each rating out as readings × cases, with a filler where there is none."""


class Reading(NamedTuple):
    """A reading is one reader's one session."""

    reader: str
    session: str

    @property
    def role(self) -> Role:
        return role_of(self.reader, self.session)

    @property
    def session_title(self) -> str:
        return f"S{self.session}" if self.session.isdecimal() else self.session

    def __str__(self) -> str:
        return f"{self.reader} {self.session_title}"


class Question(NamedTuple):
    """A question is a descriptor or the assessment category, with what was answered."""

    name: str
    title: str
    labels: tuple[str, ...]
    """Each term comes alone first, then the combinations that someone chose."""
    declared: int
    """This says how many different answers could have been given."""
    codes: Indices
    """These are places in `labels`, as readings × cases."""
    ticks: dict[str, Indices]
    """If terms combine, each is a question of its own: 1 for chosen, 0 for not."""
    asked: Flags
    """This says of each reading whether it was asked at all."""

    @property
    def features(self) -> list[tuple[Indices, int]]:
        """The classifier sees these: answers, and the number of their categories."""
        return [(ticks, 2) for ticks in self.ticks.values()] or [(self.codes, len(self.labels))]


class Comment(NamedTuple):
    reading: int
    case: int
    text: str


@dataclass(frozen=True)
class Answers:
    """Arrays are readings × cases, or have a value for each case."""

    source: RatingSet
    cases: tuple[str, ...]
    readings: tuple[Reading, ...]
    read: Flags
    descriptors: tuple[Question, ...]
    category: Question | None
    likelihood: Floats
    days: Floats
    """This says when each answer was given, from any fixed moment."""
    truth: tuple[Truth, ...]
    malignant: Flags
    benign: Flags
    age: Floats
    size_mm: Floats
    """This is the longest caliper measurement, or NaN."""
    difficulty: Floats
    comments: tuple[Comment, ...]
    patients: Indices | None
    """These number each case's patient, unless every patient has one lesion."""

    @property
    def questions(self) -> tuple[Question, ...]:
        return (*self.descriptors, self.category) if self.category else self.descriptors

    @property
    def verified(self) -> Flags:
        return self.malignant | self.benign

    def codes(self, reading: int) -> Indices:
        """Return one reading's answers as cases × descriptors."""
        answers = np.array([question.codes[reading] for question in self.descriptors], np.int64)
        return answers.reshape(len(self.descriptors), len(self.cases)).T

    def only(self, members: Flags) -> "Answers":
        """Keep some of the cases, with all the readings and the same scales."""

        def narrowed(question: Question) -> Question:
            ticks = {term: codes[:, members] for term, codes in question.ticks.items()}
            return question._replace(codes=question.codes[:, members], ticks=ticks)

        grids = ("read", "likelihood", "days", "malignant", "benign", "age", "size_mm", "difficulty")
        return replace(
            self,
            cases=tuple(compress(self.cases, members)),
            descriptors=tuple(map(narrowed, self.descriptors)),
            category=narrowed(self.category) if self.category else None,
            truth=tuple(compress(self.truth, members)),
            comments=(),
            patients=among(self.patients, members),
            **{name: getattr(self, name)[..., members] for name in grids},
        )


def tabulate(source: RatingSet) -> Answers:
    given = source.ratings
    # Sorted, so that no result depends on the order of a table's rows.
    cases = tuple(sorted({rating.case for rating in given}, key=_as_counted))
    owners = [(rating.reader, rating.session) for rating in given]
    readings = _in_order([Reading(*owner) for owner in dict.fromkeys(owners)])
    case_at = {case: at for at, case in enumerate(cases)}
    reading_at: dict[tuple[str, str], int] = {reading: at for at, reading in enumerate(readings)}
    rows, columns = (
        np.array([reading_at[owner] for owner in owners]),
        np.array([case_at[rating.case] for rating in given]),
    )

    def spread(values: list[Any], absent: float) -> Any:
        grid = np.full((len(readings), len(cases)), absent)
        grid[rows, columns] = [absent if value is None else value for value in values]
        return grid

    if {"4"} < {rating.category for rating in given if rating.category.startswith("4")}:
        note = "Categories 4a, 4b and 4c were merged to 4, since an undivided 4 is used too."
        source = replace(source, notes=[*source.notes, note])
    truth = tuple(source.truth.get(case, Truth()) for case in cases)
    return Answers(
        source=source,
        cases=cases,
        readings=readings,
        read=spread([True] * len(given), False),
        descriptors=tuple(_question(descriptor, given, spread) for descriptor in source.lexicon.descriptors),
        category=_category([rating.category for rating in given], spread),
        likelihood=spread([rating.likelihood for rating in given], np.nan),
        days=spread([rating.time and rating.time.timestamp() / 86400 for rating in given], np.nan),
        truth=truth,
        malignant=np.array([known.pathology is Pathology.MALIGNANT for known in truth]),
        benign=np.array([known.pathology is Pathology.BENIGN for known in truth]),
        age=np.array([known.age for known in truth], float),
        size_mm=spread([rating.size_mm for rating in given], np.nan),
        difficulty=spread([rating.difficulty for rating in given], np.nan),
        comments=tuple(
            Comment(int(rows[at]), int(columns[at]), rating.comment)
            for at, rating in enumerate(given)
            if rating.comment
        ),
        patients=patient_numbers([source.patients.get(case, "") for case in cases]),
    )


def _category(categories: list[str], spread: Spread) -> Question | None:
    """The scale gains category 1 if anyone gave it, and has one 4 if anyone left that undivided."""
    used = set(categories) - {""}
    if not used:
        return None
    names = {category: category[0] if "4" in used else category for category in ("1", "4", *CATEGORIES)}
    scale = tuple(sorted({names[category] for category in (*CATEGORIES, *used)}))
    codes = spread([scale.index(names[category]) if category else None for category in categories], NO_ANSWER)
    return Question(
        name="birads",
        title="Category",
        labels=scale,
        declared=len(scale),
        codes=codes,
        ticks={},
        asked=(codes >= 0).any(axis=1),
    )


def _question(descriptor: Descriptor, given: Sequence[Rating], spread: Spread) -> Question:
    names = [term.name for term in descriptor.terms]
    chosen = [rating.terms.get(descriptor.name) or None for rating in given]
    used = {terms for terms in chosen if terms} | {frozenset([name]) for name in names}
    sets = sorted(used, key=lambda terms: (len(terms), sorted(map(names.index, terms))))
    code_of = {terms: code for code, terms in enumerate(sets)}
    codes = spread([terms and code_of[terms] for terms in chosen], NO_ANSWER)
    combining = sum(term.combines for term in descriptor.terms)
    # The last entry is the one that NO_ANSWER picks.
    ticks = {
        name: np.array([*(name in terms for terms in sets), NO_ANSWER])[codes] for name in names if combining
    }
    labels = tuple(" & ".join(sorted(terms, key=names.index)) for terms in sets)
    declared = len(names) - combining + 2**combining - 1
    return Question(
        name=descriptor.name,
        title=descriptor.title,
        labels=labels,
        declared=declared,
        codes=codes,
        ticks=ticks,
        asked=spread([descriptor.name in rating.terms for rating in given], False).any(axis=1),
    )


def _as_counted(name: str) -> tuple[str, str]:
    """This key puts case 2 before case 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name


def _in_order(readings: list[Reading]) -> tuple[Reading, ...]:
    """Order readers as they first appear, and sessions by number if their names differ in nothing else."""
    readers = list(dict.fromkeys(reading.reader for reading in readings))
    sessions = list(dict.fromkeys(reading.session for reading in readings))
    numbered = {reading.session for reading in readings if reading.role is Role.READER}
    if len({re.sub(r"\d+", "", name) for name in numbered}) == 1:
        sessions.sort(key=_as_counted)
    return tuple(
        sorted(readings, key=lambda reading: (readers.index(reading.reader), sessions.index(reading.session)))
    )
