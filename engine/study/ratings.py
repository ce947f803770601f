"""Ratings are what readers said of lesions: the input of the observer study's analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from sonocadx.engine.study.lexicon import Lexicon
from sonocadx.engine.study.records import Truth

Terms = Mapping[str, frozenset[str]]
"""These are the terms chosen for each descriptor. An empty set is "cannot assess", or a blank in a table."""


class Rating(NamedTuple):
    """A rating is one reader's answer for one case in one session."""

    case: str
    reader: str
    session: str
    terms: Terms
    category: str = ""
    likelihood: float | None = None
    """This is of malignancy, from 0 to 100."""
    difficulty: int | None = None
    """This runs from 1, easy, to 5."""
    time: datetime | None = None
    """It has a time zone."""
    comment: str = ""
    size_mm: float | None = None
    """This is the longest of the reader's caliper measurements."""


@dataclass(frozen=True)
class RatingSet:
    lexicon: Lexicon
    ratings: Sequence[Rating]
    truth: Mapping[str, Truth] = field(default_factory=dict)
    patients: Mapping[str, str] = field(default_factory=dict)
    """These are of the cases whose patient is known."""
    views: Mapping[str, int] = field(default_factory=dict)
    """This says how many views each case has, if there are images."""
    notes: Sequence[str] = ()
    """These say what was left out on the way here, and why."""
    simulated: bool = False
