"""A lexicon holds the descriptors that readers choose among."""

from collections.abc import Sequence
from typing import NamedTuple

CATEGORIES = ("2", "3", "4a", "4b", "4c", "5")
"""These are the BI-RADS assessment categories, in order."""
CANNOT_ASSESS = "cannot assess"


class Term(NamedTuple):
    name: str
    definition: str = ""
    aliases: tuple[str, ...] = ()
    """Tables may use these other spellings."""
    combines: bool = False
    """This says whether it may be chosen together with the other terms that combine."""


class Descriptor(NamedTuple):
    name: str
    """It is spelt as in a table's header, such as echo_pattern."""
    title: str
    terms: tuple[Term, ...]

    @property
    def several(self) -> bool:
        return any(term.combines for term in self.terms)


class Lexicon(NamedTuple):
    title: str
    descriptors: tuple[Descriptor, ...]


def joined_lexicon(lexicons: Sequence[Lexicon]) -> Lexicon:
    """Return the first lexicon, with the descriptors and terms that only the others have."""
    descriptors: dict[str, Descriptor] = {}
    for lexicon in lexicons:
        for descriptor in lexicon.descriptors:
            held = descriptors.get(descriptor.name, descriptor)
            names = {term.name for term in held.terms}
            new_terms = tuple(term for term in descriptor.terms if term.name not in names)
            descriptors[descriptor.name] = held._replace(terms=held.terms + new_terms)
    return Lexicon(lexicons[0].title, tuple(descriptors.values()))
