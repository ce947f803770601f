"""The questions that a reader answers for each case, and the rules for answering them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sonocadx.engine.study.lexicon import CATEGORIES, Descriptor, Lexicon, Term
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

# No lexicon may use these names: the first three are columns of a ratings table, and the last has a space.
CATEGORY = Descriptor("birads", "Assessment category", tuple(map(Term, CATEGORIES, _CATEGORY_MEANINGS)))
LIKELIHOOD = Descriptor("likelihood", "Likelihood of malignancy", ())
DIFFICULTY = Descriptor("difficulty", "Difficulty", tuple(map(Term, "12345", _DIFFICULTIES)))
CLICK = Descriptor("centre click", "Centre", ())
EXTRAS = dict(zip(Extra, (CATEGORY, LIKELIHOOD, DIFFICULTY, CLICK), strict=True))

MAX_COMMENT = 2000
_PERCENT = re.compile(r"[0-9]{1,3}(\.[0-9]{1,12})?(e-[0-9]{2})?")
_CLICKED = frozenset(["given"])


def questions(lexicon: Lexicon, extras: Iterable[Extra]) -> tuple[Descriptor, ...]:
    return (*lexicon.descriptors, *(EXTRAS[extra] for extra in extras))


@dataclass(frozen=True)
class Response:
    """What is filled in for one case. Each change returns a new one."""

    choices: Terms = field(default_factory=dict)
    """By question. One that is absent is unanswered; an empty set is "cannot assess"."""
    clicks: Mapping[int, Point] = field(default_factory=dict)
    """By the place of the view in its case."""
    comment: str = ""

    def value(self, question: Descriptor) -> str:
        """Of a question that takes one; empty if there is none."""
        return min(self.choices.get(question.name, ()), default="")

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
        return replace(self._set(CLICK, _CLICKED), clicks={**self.clicks, view: point})

    def _set(self, question: Descriptor, terms: frozenset[str] | None) -> "Response":
        choices = {name: chosen for name, chosen in self.choices.items() if name != question.name}
        if terms is not None:
            choices[question.name] = terms
        return Response(choices, {} if question == CLICK else self.clicks, self.comment)


def objection(response: Response, asked: Sequence[Descriptor], needs_likelihood: bool) -> str:
    """Why this is not a whole and valid answer to these questions. Empty if it is one."""
    if missing := response.open_questions(asked):
        return f"{missing[0].title} is not answered yet."
    if len(response.choices) > len(asked) or (response.clicks and CLICK not in asked):
        return "The answer is to a question that was not asked."
    if invalid := [question for question in asked if not _allows(question, response.choices[question.name])]:
        return f"{invalid[0].title} has an answer that the form does not offer."
    if needs_likelihood and not response.value(LIKELIHOOD):
        return "An aided session needs a likelihood for every case. Give your best guess."
    if len(response.comment) > MAX_COMMENT:
        return f"A comment may have at most {MAX_COMMENT} characters."
    return ""


def _allows(question: Descriptor, chosen: frozenset[str]) -> bool:
    if question == LIKELIHOOD:
        return len(chosen) < 2 and all(_PERCENT.fullmatch(text) and float(text) <= 100 for text in chosen)
    if question == CLICK:
        return chosen <= _CLICKED
    return chosen <= {term.name for term in question.terms if term.combines or len(chosen) == 1}
