"""These are the questions that a reader answers for each case, and the rules for answering them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sonocadx.engine.study.lexicon import CANNOT_ASSESS, CATEGORIES, Descriptor, Lexicon, Term
from sonocadx.engine.study.observer import Extra
from sonocadx.engine.study.ratings import Terms
from sonocadx.imaging.geometry import Point

_CATEGORY_MEANINGS = (
    "You take it to be benign.",
    "Very likely benign: no more than 2 in 100 like it are cancer.",
    "A little suspicious: more than 2 and up to 10 in 100 are cancer.",
    "Fairly suspicious: more than 10 and up to 50 in 100 are cancer.",
    "Very suspicious: more than 50 and under 95 in 100 are cancer.",
    "Almost surely cancer: 95 or more in 100.",
)
_DIFFICULTIES = (
    "Very easy to describe.",
    "Easy.",
    "Neither easy nor hard.",
    "Hard.",
    "Very hard to describe.",
)

# No lexicon may use these names: the first three are columns of a ratings table, and the rest have a space.
CATEGORY = Descriptor("birads", "Assessment category", tuple(map(Term, CATEGORIES, _CATEGORY_MEANINGS)))
LIKELIHOOD = Descriptor("likelihood", "Likelihood of malignancy", ())
DIFFICULTY = Descriptor("difficulty", "Difficulty", tuple(map(Term, "12345", _DIFFICULTIES)))
CLICK = Descriptor("centre click", "Centre", ())
SIZE = Descriptor("caliper size", "Size", ())
EXTRAS = dict(zip(Extra, (CATEGORY, LIKELIHOOD, DIFFICULTY, CLICK, SIZE), strict=True))

MAX_COMMENT = 2000
MAX_CALIPERS = 12
_PERCENT = re.compile(r"[0-9]{1,3}(\.[0-9]{1,12})?(e-[0-9]{2})?")
_GIVEN = frozenset(["given"])


def questions(lexicon: Lexicon, extras: Iterable[Extra]) -> tuple[Descriptor, ...]:
    return (*lexicon.descriptors, *(EXTRAS[extra] for extra in extras))


def short_title(question: Descriptor) -> str:
    """Return a title that fits a table's column."""
    return {CATEGORY: "Category", LIKELIHOOD: "Likelihood"}.get(question, question.title)


class Caliper(NamedTuple):
    """A caliper measures the distance between two points of a picture."""

    view: int
    """This is the place of the view in its case."""
    frame: int
    start: Point
    end: Point
    mm: float | None
    """It is None if the picture has no scale."""


@dataclass(frozen=True)
class Response:
    """A response is what is filled in for one case. Each change returns a new one."""

    choices: Terms = field(default_factory=dict)
    """A question that is absent is unanswered, and an empty set is "cannot assess"."""
    clicks: Mapping[int, Point] = field(default_factory=dict)
    """They go by the place of the view in its case."""
    comment: str = ""
    calipers: tuple[Caliper, ...] = ()
    """A reader may measure whether or not the size is asked for."""

    @property
    def size_mm(self) -> float | None:
        """The lesion's size is the longest of the measurements."""
        return max((caliper.mm for caliper in self.calipers if caliper.mm), default=None)

    def value(self, question: Descriptor) -> str:
        """Return the answer to a question that takes one value, or an empty text."""
        return min(self.choices.get(question.name, ()), default="")

    def wording(self, question: Descriptor) -> str:
        """Return the answer as a person would write it, or an empty text if there is none."""
        chosen = self.choices.get(question.name)
        if not chosen:
            return "" if chosen is None else CANNOT_ASSESS
        if question == LIKELIHOOD:
            return f"{self.value(question)} %"
        if question == SIZE:
            return f"{self.size_mm:.1f} mm" if self.size_mm else "measured"
        if question == CLICK:
            return "marked"
        return " & ".join(term.name for term in question.terms if term.name in chosen)

    def open_questions(self, asked: Iterable[Descriptor]) -> list[Descriptor]:
        return [question for question in asked if question.name not in self.choices]

    def choose(self, question: Descriptor, term: Term) -> "Response":
        """A term that combines is switched on or off. Any other stands alone."""
        combining = frozenset(other.name for other in question.terms if other.combines and term.combines)
        kept = self.choices.get(question.name, frozenset()) & combining
        return self._set(question, kept ^ {term.name} or None)

    def cannot_assess(self, question: Descriptor) -> "Response":
        return self._set(question, frozenset())

    def clear(self, question: Descriptor) -> "Response":
        return self._set(question, None)

    def with_likelihood(self, percent: float) -> "Response":
        return self._set(LIKELIHOOD, frozenset([f"{percent:g}"]))

    def with_click(self, view: int, point: Point) -> "Response":
        return replace(self._set(CLICK, _GIVEN), clicks={**self.clicks, view: point})

    def with_calipers(self, calipers: Sequence[Caliper], size_is_asked: bool) -> "Response":
        answered = self._set(SIZE, _GIVEN if calipers and size_is_asked else None)
        return replace(answered, calipers=tuple(calipers))

    def _set(self, question: Descriptor, terms: frozenset[str] | None) -> "Response":
        choices = {name: chosen for name, chosen in self.choices.items() if name != question.name}
        if terms is not None:
            choices[question.name] = terms
        clicks = {} if question == CLICK else self.clicks
        return Response(choices, clicks, self.comment, () if question == SIZE else self.calipers)


def objection(response: Response, asked: Sequence[Descriptor], needs_likelihood: bool) -> str:
    """Say why this is not a whole and valid answer to these questions, or nothing if it is one."""
    if missing := response.open_questions(asked):
        return f"{missing[0].title} is not answered yet."
    if len(response.choices) > len(asked) or (response.clicks and CLICK not in asked):
        return "The answer is to a question that was not asked."
    if invalid := [question for question in asked if not _allows(question, response.choices[question.name])]:
        return f"{invalid[0].title} has an answer that the form does not offer."
    if needs_likelihood and not response.value(LIKELIHOOD):
        return "An aided session needs a likelihood for every case. Give your best guess."
    if SIZE in asked and bool(response.value(SIZE)) != bool(response.calipers):
        return "The size and the calipers do not match."
    if len(response.calipers) > MAX_CALIPERS:
        return f"A case may have at most {MAX_CALIPERS} calipers."
    if len(response.comment) > MAX_COMMENT:
        return f"A comment may have at most {MAX_COMMENT} characters."
    return ""


def _allows(question: Descriptor, chosen: frozenset[str]) -> bool:
    if question == LIKELIHOOD:
        return len(chosen) < 2 and all(_PERCENT.fullmatch(text) and float(text) <= 100 for text in chosen)
    if question in (CLICK, SIZE):
        return chosen <= _GIVEN
    return chosen <= {term.name for term in question.terms if term.combines or len(chosen) == 1}
