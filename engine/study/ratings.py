"""What readers said of lesions: the input of the observer study's analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from sonocadx.engine.study.lexicon import Lexicon
from sonocadx.engine.study.records import Truth

Terms = Mapping[str, frozenset[str]]
"""The terms chosen for each descriptor. An empty set is "cannot assess", or a blank in a table."""


class Rating(NamedTuple):
    """One reader's answer for one case in one session."""

    case: str
    reader: str
    session: str
    terms: Terms
    category: str = ""
    likelihood: float | None = None
    """Of malignancy, from 0 to 100."""
    difficulty: int | None = None
    """From 1, easy, to 5."""
    time: datetime | None = None
    """With a time zone."""
    comment: str = ""
    size_mm: float | None = None
    """The longest of the reader's caliper measurements."""


@dataclass(frozen=True)
class RatingSet:
    lexicon: Lexicon
    ratings: Sequence[Rating]
    truth: Mapping[str, Truth] = field(default_factory=dict)
    patients: Mapping[str, str] = field(default_factory=dict)
    """Of the cases whose patient is known."""
    views: Mapping[str, int] = field(default_factory=dict)
    """How many views each case has, if there are images."""
    notes: Sequence[str] = ()
    """What was left out on the way here, and why."""
    simulated: bool = False
