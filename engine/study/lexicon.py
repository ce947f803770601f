"""The descriptors that readers choose among."""

from typing import NamedTuple

CATEGORIES = ("2", "3", "4a", "4b", "4c", "5")
"""The BI-RADS assessment categories, in order."""


class Term(NamedTuple):
    name: str
    definition: str = ""
    aliases: tuple[str, ...] = ()
    """Other spellings that tables use."""
    combines: bool = False
    """Whether it may be chosen together with the other terms that combine."""


class Descriptor(NamedTuple):
    name: str
    """As in a table's header, such as echo_pattern."""
    title: str
    terms: tuple[Term, ...]

    @property
    def several(self) -> bool:
        return any(term.combines for term in self.terms)


class Lexicon(NamedTuple):
    title: str
    descriptors: tuple[Descriptor, ...]
