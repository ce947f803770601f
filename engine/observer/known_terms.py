"""This gives the descriptors that are known of a lesion, in the words of a study's own lexicon."""

from sonocadx.engine.observer.readings import project_ratings
from sonocadx.engine.observer.translation import translate
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.lexicon import Lexicon
from sonocadx.engine.study.ratings import Terms


def known_terms(project: Project, lexicon: Lexicon) -> dict[str, Terms]:
    """Return each lesion's descriptors from an imported reading, as far as this lexicon can say them."""
    return {
        rating.case: translate(rating.terms, lexicon, group.lexicon)
        for group in project_ratings(project, imported_only=True)
        for rating in group.ratings
    }
