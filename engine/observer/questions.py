"""A study's questions are its lexicon's, the optional ones that it asks, and the researcher's own."""

from dataclasses import replace
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.lexicon import Descriptor, Lexicon
from sonocadx.engine.study.observer import Design
from sonocadx.engine.tables.lexicons import optional_questions, with_questions


class Questions(NamedTuple):
    lexicon: Lexicon
    """It lacks what the study added."""
    optional: tuple[str, ...] = ()
    """They go by name, so that they follow a change of edition."""
    own: tuple[Descriptor, ...] = ()

    @classmethod
    def of(cls, design: Design) -> "Questions":
        asked = design.lexicon.descriptors
        added = [question for question in asked if question.name in design.added_questions]
        lexicon = design.lexicon._replace(descriptors=tuple(q for q in asked if q not in added))
        offered = optional_questions(lexicon)
        optional = tuple(question.name for question in added if question in offered)
        return cls(lexicon, optional, tuple(question for question in added if question not in offered))

    def whole(self) -> Lexicon:
        return with_questions(self.lexicon, self._added())

    def asked_in(self, design: Design) -> Design:
        added = tuple(question.name for question in self._added())
        return replace(design, lexicon=self.whole(), added_questions=added)

    def _added(self) -> list[Descriptor]:
        offered = optional_questions(self.lexicon)
        if unknown := set(self.optional) - {question.name for question in offered}:
            raise InputError(f"{self.lexicon.title} has no optional question '{min(unknown)}'.")
        return [*(question for question in offered if question.name in self.optional), *self.own]


def also_asked(design: Design) -> list[str]:
    """Name what is asked beside the lexicon's own descriptors."""
    added = (question for question in design.lexicon.descriptors if question.name in design.added_questions)
    return [*(question.title.lower() for question in added), *design.extras]
