"""This is all that a reader may be shown. No field holds a name or an earlier session's answer."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from sonocadx.engine.study.form import Response
from sonocadx.engine.study.lexicon import Descriptor
from sonocadx.engine.study.observer import NOTHING, Case, Clinical, ComputerOutput, Findings
from sonocadx.engine.study.ratings import Terms
from sonocadx.imaging.geometry import Point, Spacing
from sonocadx.imaging.outlines import Curve
from sonocadx.imaging.scan import Scan


class BlindView(NamedTuple):
    scan: Scan
    spacing: Spacing
    marker: Point | None
    frames: int
    frame_ms: float
    frame: int


class Reveal(NamedTuple):
    """An aided session shows this once the reader's own answer is locked."""

    locked: Response
    output: ComputerOutput
    prevalence: float
    category: str = ""
    """This is the computer's. It and what follows are empty unless the protocol shows them."""
    terms: Terms = NOTHING
    outlines: Mapping[int, list[Curve]] = NOTHING
    """They go by the place of the view in its case."""


class BlindCase(NamedTuple):
    number: int
    """This is its place in this session, from 1: a different one in each."""
    total: int
    answered: int
    views: list[BlindView]
    response: Response
    """This is what the reader has filled in for it in this session."""
    saved: Response
    """This is the same without what they have not yet given."""
    reveal: Reveal | None = None
    clinical: Clinical = Clinical()


class Waiting(NamedTuple):
    until: datetime


class AllAnswered(NamedTuple):
    total: int


class GivenAnswer(NamedTuple):
    own: Response
    aided: Response | None


class Lesson(NamedTuple):
    """A lesson is shown after the answer to a teaching case."""

    known: Terms
    pathology: str

    def verdict(self, questions: Iterable[Descriptor], response: Response) -> str:
        differing = [
            f"{question.title.lower()}: {' and '.join(sorted(known))}"
            for question in questions
            if (known := self.known.get(question.name)) and known != response.choices.get(question.name)
        ]
        agreed = (
            f"You matched {len(self.known) - len(differing)} of {len(self.known)} known descriptors (green)."
        )
        text = f"Pathology: {self.pathology}. {agreed if self.known else 'No descriptors are known for it.'}"
        return f"{text}\nKnown {'; '.join(differing)}." if differing else text


Step = BlindCase | Waiting | AllAnswered


class Loop(NamedTuple):
    """A still is a loop of one frame."""

    frames: int
    frame_ms: float
    frame: int
    """This frame shows first."""


class Material(NamedTuple):
    """The material is what goes with the pixels."""

    loops: Mapping[int, Loop]
    """They go by view."""
    markers: Mapping[int, Point]
    lessons: Mapping[Case, Lesson]
    outputs: Mapping[Case, ComputerOutput]
    prevalence: float
    """The outputs hold at this share of cancers."""
    findings: Mapping[Case, Findings] = NOTHING
    clinical: Mapping[Case, Clinical] = NOTHING
    briefing: str = ""
