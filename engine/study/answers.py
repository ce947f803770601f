"""This lays a set of ratings out as arrays of readings × cases, with each answer as a number."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats, Indices
from sonocadx.engine.study.lexicon import CATEGORIES, Descriptor
from sonocadx.engine.study.ratings import Rating, RatingSet
from sonocadx.engine.study.records import Pathology, Truth
from sonocadx.engine.study.roles import Role, role_of

NO_ANSWER = -1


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
    """Each term alone, then the combinations that someone chose."""
    declared: int
    """How many different answers could have been given."""
    codes: Indices
    """Readings × cases: places in `labels`."""
    ticks: dict[str, Indices]
    """If terms combine, each term as a question of its own: 1 for chosen, 0 for not."""

    @property
    def features(self) -> list[tuple[Indices, int]]:
        """The classifier sees these: answers, and the number of their categories."""
        return [(ticks, 2) for ticks in self.ticks.values()] or [(self.codes, len(self.labels))]


@dataclass(frozen=True)
class Answers:
    source: RatingSet
    cases: tuple[str, ...]
    readings: tuple[Reading, ...]
    ratings: dict[tuple[int, int], Rating]
    """By reading and case."""
    read: Flags
    descriptors: tuple[Question, ...]
    category: Question | None
    likelihood: Floats
    days: Floats
    """When each answer was given, from any fixed moment."""
    truth: tuple[Truth, ...]
    malignant: Flags
    benign: Flags
    age: Floats
    size_mm: Floats
    """The longest caliper measurement, or NaN."""

    @property
    def questions(self) -> tuple[Question, ...]:
        return (*self.descriptors, self.category) if self.category else self.descriptors

    @property
    def verified(self) -> Flags:
        return self.malignant | self.benign

    def codes(self, reading: int) -> Indices:
        """Return one reading's answers as cases × descriptors."""
        return np.column_stack([question.codes[reading] for question in self.descriptors])


def tabulate(source: RatingSet) -> Answers:
    # Sorted, so that no result depends on the order of a table's rows.
    cases = tuple(sorted({rating.case for rating in source.ratings}, key=_as_counted))
    readings = _in_order(
        list(dict.fromkeys(Reading(rating.reader, rating.session) for rating in source.ratings))
    )
    case_at, reading_at = {c: at for at, c in enumerate(cases)}, {r: at for at, r in enumerate(readings)}
    ratings = {
        (reading_at[Reading(rating.reader, rating.session)], case_at[rating.case]): rating
        for rating in source.ratings
    }
    places = tuple(np.array(list(ratings)).T)

    def spread(values: list[Any], absent: float) -> Any:
        grid = np.full((len(readings), len(cases)), absent)
        grid[places] = [absent if value is None else value for value in values]
        return grid

    given = list(ratings.values())
    categories = spread(
        [CATEGORIES.index(rating.category) if rating.category else None for rating in given], NO_ANSWER
    )
    category = Question("birads", "Category", CATEGORIES, len(CATEGORIES), categories, {})
    truth = tuple(source.truth.get(case, Truth()) for case in cases)
    return Answers(
        source=source,
        cases=cases,
        readings=readings,
        ratings=ratings,
        read=spread([True] * len(given), False),
        descriptors=tuple(_question(descriptor, given, spread) for descriptor in source.lexicon.descriptors),
        category=category if (categories >= 0).any() else None,
        likelihood=spread([rating.likelihood for rating in given], np.nan),
        days=spread([rating.time and rating.time.timestamp() / 86400 for rating in given], np.nan),
        truth=truth,
        malignant=np.array([known.pathology is Pathology.MALIGNANT for known in truth]),
        benign=np.array([known.pathology is Pathology.BENIGN for known in truth]),
        age=np.array([known.age for known in truth], float),
        size_mm=spread([rating.size_mm for rating in given], np.nan),
    )


def _question(
    descriptor: Descriptor, given: list[Rating], spread: Callable[[list[Any], int], Any]
) -> Question:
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
    return Question(descriptor.name, descriptor.title, labels, declared, codes, ticks)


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
