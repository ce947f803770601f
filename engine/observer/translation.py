"""This says one lexicon's terms in the words of another."""

from sonocadx.engine.study.lexicon import Lexicon
from sonocadx.engine.study.ratings import Terms
from sonocadx.engine.tables.lexicons import load_lexicon, term_key

COMPUTERS_LEXICON = "birads5"


def computers_terms(terms: Terms, lexicon: Lexicon) -> Terms:
    """Translate from the 5th edition, which the computer speaks."""
    return translate(terms, lexicon, load_lexicon(COMPUTERS_LEXICON))


def translate(terms: Terms, lexicon: Lexicon, source: Lexicon | None = None) -> Terms:
    """Keep what `lexicon` can say. The aliases of `source` help: one edition's name is the other's alias."""
    aliases = {
        (descriptor.name, t.name): t.aliases
        for descriptor in (source or lexicon).descriptors
        for t in descriptor.terms
    }
    translated = {}
    for descriptor in lexicon.descriptors:
        spellings = {term_key(text): term for term in descriptor.terms for text in (term.name, *term.aliases)}
        given, found = terms.get(descriptor.name, ()), []
        for name in given:
            keys = map(term_key, (name, *aliases.get((descriptor.name, name), ())))
            found += [spellings[key] for key in keys if key in spellings][:1]
        if found and len(found) == len(given) and (len(found) == 1 or all(term.combines for term in found)):
            translated[descriptor.name] = frozenset(term.name for term in found)
    return translated
