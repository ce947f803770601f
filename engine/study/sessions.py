"""One reader's one pass through the cases."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from sonocadx.engine.study.form import Response, questions
from sonocadx.engine.study.lexicon import Descriptor, Lexicon
from sonocadx.engine.study.observer import Case, Extra
from sonocadx.engine.study.records import Stamp

TEACHING = "teaching"


class Answer(NamedTuple):
    place: int
    """Of its case in the session."""
    response: Response
    time: datetime | None
    """None only in an imported reading."""
    seconds: float = 0.0
    """For which the case was on screen."""
    early: bool = False
    """Whether it was given before the gap had passed."""


class Override(NamedTuple):
    stamp: Stamp
    reason: str


@dataclass(frozen=True)
class ReadingSession:
    """It keeps the lexicon, questions and cases that it began with, whatever is amended later."""

    reader: str
    name: str
    """TEACHING, or its number."""
    lexicon: Lexicon
    extras: tuple[Extra, ...]
    cases: tuple[Case, ...]
    """In the order in which they are shown."""
    version: int = 0
    """Of the protocol."""
    answers: tuple[Answer, ...] = ()
    """In the order given. A changed answer is added, and the earlier one kept."""
    place: int = 0
    """Where to resume. One past the last case is the end."""
    drafts: Mapping[int, Response] = field(default_factory=dict)
    """What was filled in but not yet given, by place."""
    override: Override | None = None
    finished: datetime | None = None
    imported: bool = False

    @cached_property
    def latest(self) -> Mapping[int, Answer]:
        return {answer.place: answer for answer in self.answers}

    @property
    def questions(self) -> tuple[Descriptor, ...]:
        return questions(self.lexicon, self.extras)

    @property
    def title(self) -> str:
        return "Teaching" if self.name == TEACHING else f"Session {self.name}"
