"""A reading session is one reader's one pass through the cases."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from sonocadx.engine.study.form import CATEGORY, LIKELIHOOD, Response, questions
from sonocadx.engine.study.lexicon import Descriptor, Lexicon
from sonocadx.engine.study.observer import Case, Extra
from sonocadx.engine.study.records import Stamp

TEACHING = "teaching"
AIDED = "aided-"
"""This stands before the number in the name of an aided session."""


def session_title(name: str) -> str:
    if name.startswith(AIDED):
        return f"Aided session {name.removeprefix(AIDED)}"
    return "Teaching" if name == TEACHING else f"Session {name}"


class Answer(NamedTuple):
    place: int
    """This is the place of its case in the session."""
    response: Response
    time: datetime | None
    """It is None only in an imported reading."""
    seconds: float = 0.0
    """The case was on screen for this long."""
    early: bool = False
    """This says whether it was given before the gap had passed."""
    aided: bool = False
    """This says whether it was given with the computer's output on screen."""


class Override(NamedTuple):
    stamp: Stamp
    reason: str


class Settlement(NamedTuple):
    """This records how the researcher settled a conflict between two answers to one case."""

    place: int
    kept: str
    """It is `project` or `file`."""
    stamp: Stamp
    reason: str


@dataclass(frozen=True)
class ReadingSession:
    """It keeps the lexicon, questions and cases that it began with, whatever is amended later."""

    reader: str
    name: str
    """It is TEACHING, its number, or AIDED and its number."""
    lexicon: Lexicon
    extras: tuple[Extra, ...]
    cases: tuple[Case, ...]
    """They are in the order in which they are shown."""
    version: int = 0
    """This is the protocol's version."""
    answers: tuple[Answer, ...] = ()
    """They are in the order given. A changed answer is added, and the earlier one kept."""
    place: int = 0
    """Reading resumes here. One past the last case is the end."""
    drafts: Mapping[int, Response] = field(default_factory=dict)
    """These were filled in but not yet given, by place."""
    override: Override | None = None
    finished: datetime | None = None
    imported: bool = False
    """This says whether it came from a sheet, the consensus or the computer, and not from a sitting."""
    set_aside: tuple[Answer, ...] = ()
    """These answers lost to others in a merge. They count for nothing, but none is ever deleted."""
    settlements: tuple[Settlement, ...] = ()

    @property
    def aided(self) -> bool:
        return self.name.startswith(AIDED) and not self.imported

    @cached_property
    def latest(self) -> Mapping[int, Answer]:
        """This maps each place to what the reader last said without the computer."""
        return {answer.place: answer for answer in self.answers if not answer.aided}

    @cached_property
    def latest_aided(self) -> Mapping[int, Answer]:
        return {answer.place: answer for answer in self.answers if answer.aided}

    @property
    def answered(self) -> int:
        """This counts the cases that are done."""
        return len(self.latest_aided if self.aided else self.latest)

    @property
    def questions(self) -> tuple[Descriptor, ...]:
        return questions(self.lexicon, self.extras)

    @property
    def aided_questions(self) -> tuple[Descriptor, ...]:
        """These are asked again once the computer's output shows."""
        return tuple(
            question for question in self.questions if self.aided and question in (CATEGORY, LIKELIHOOD)
        )

    @property
    def title(self) -> str:
        return session_title(self.name)

    def histories(self) -> dict[int, list[Answer]]:
        """Map each place to the answers to that case, in the order given."""
        histories: dict[int, list[Answer]] = {}
        for answer in self.answers:
            histories.setdefault(answer.place, []).append(answer)
        return histories
