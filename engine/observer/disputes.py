"""This finds where readers differ, and what they agree on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from statistics import median
from typing import NamedTuple

from sonocadx.engine.core.wording import count_of
from sonocadx.engine.study.form import CATEGORY
from sonocadx.engine.study.lexicon import CATEGORIES, Descriptor
from sonocadx.engine.study.ratings import Rating, RatingSet, Terms
from sonocadx.engine.study.roles import CONSENSUS, Role, role_of

_BIOPSIED = frozenset(category for category in CATEGORIES if category >= "4")


class Panel(NamedTuple):
    """A panel holds the independent readings of one lesion, of which there are at least two."""

    lesion: str
    ratings: Sequence[Rating]
    agreed: Terms
    """Each of these questions got one answer from all who were asked it."""
    disputed: tuple[str, ...]
    """These are the names of the other questions."""
    splits_on_biopsy: bool
    """This says whether some would biopsy, at category 4a or above, and some would not."""

    def majority(self) -> Terms:
        """Return the answers that more than half gave. Each reader has one vote, shared by their sessions."""
        chosen = {}
        for name in self.disputed:
            asked = [rating for rating in self.ratings if name in said(rating)]
            sessions = Counter(rating.reader for rating in asked)
            votes: dict[frozenset[str], Fraction] = defaultdict(Fraction)
            for rating in asked:
                votes[said(rating)[name]] += Fraction(1, sessions[rating.reader])
            leading = max(votes, key=votes.__getitem__)
            if 2 * votes[leading] > len(sessions):
                chosen[name] = leading
        return chosen

    def median_likelihood(self) -> float | None:
        """Return the median over the readers of each reader's own median."""
        by_reader = defaultdict(list)
        for rating in self.ratings:
            if rating.likelihood is not None:
                by_reader[rating.reader].append(rating.likelihood)
        return median(map(median, by_reader.values())) if by_reader else None


def said(rating: Rating) -> Terms:
    """Return the rating's descriptors, and its category if it has one."""
    if rating.category:
        return {**rating.terms, CATEGORY.name: frozenset([rating.category])}
    return rating.terms


def consensus_questions(ratings: RatingSet) -> tuple[Descriptor, ...]:
    if any(rating.category for rating in ratings.ratings):
        return (*ratings.lexicon.descriptors, CATEGORY)
    return ratings.lexicon.descriptors


def panels(ratings: RatingSet) -> list[Panel]:
    by_lesion = defaultdict(list)
    for rating in ratings.ratings:
        if role_of(rating.reader, rating.session) is Role.READER:
            by_lesion[rating.case].append(rating)
    questions = consensus_questions(ratings)
    return [_panel(lesion, given, questions) for lesion, given in by_lesion.items() if len(given) > 1]


def _panel(lesion: str, ratings: Sequence[Rating], questions: Iterable[Descriptor]) -> Panel:
    agreed, disputed, everyone = {}, [], list(map(said, ratings))
    for question in questions:
        answers = {terms[question.name] for terms in everyone if question.name in terms}
        if len(answers) > 1:
            disputed.append(question.name)
        elif answers:
            agreed[question.name] = answers.pop()
    biopsies = {rating.category in _BIOPSIED for rating in ratings if rating.category}
    return Panel(lesion, ratings, agreed, tuple(disputed), splits_on_biopsy=len(biopsies) > 1)


def completed(readers: RatingSet, settled: RatingSet) -> RatingSet:
    """Return the whole consensus: what was settled, and the lesions on which all the readers agree."""
    recorded = {rating.case: rating for rating in settled.ratings}
    consensus, still_open = [], 0
    for panel in panels(readers):
        if panel.lesion in recorded:
            consensus.append(recorded[panel.lesion])
        elif panel.disputed:
            still_open += 1
        else:
            terms = {name: chosen for name, chosen in panel.agreed.items() if name != CATEGORY.name}
            category = min(panel.agreed.get(CATEGORY.name, ()), default="")
            consensus.append(Rating(panel.lesion, *CONSENSUS, terms, category, panel.median_likelihood()))
    notes = []
    if still_open:
        notes.append(
            f"The consensus lacks {count_of(still_open, 'disputed lesion')}, so it rests on the easier ones."
        )
    return replace(settled, ratings=consensus, notes=notes)
