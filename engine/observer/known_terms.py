"""This gives the descriptors that are known of a lesion, in the words of a study's own lexicon."""

from sonocadx.engine.observer.readings import project_ratings
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.lexicon import Lexicon
from sonocadx.engine.study.ratings import Terms
from sonocadx.engine.tables.lexicons import load_lexicon, term_key


def known_terms(project: Project, lexicon: Lexicon) -> dict[str, Terms]:
    """Return each lesion's descriptors from an imported reading, as far as this lexicon can say them."""
    return {
        rating.case: translate(rating.terms, lexicon, group.lexicon)
        for group in project_ratings(project, imported_only=True)
        for rating in group.ratings
    }


def computers_terms(terms: Terms, lexicon: Lexicon) -> Terms:
    """Translate from the 5th edition, which the computer speaks."""
    return translate(terms, lexicon, load_lexicon("birads5"))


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
