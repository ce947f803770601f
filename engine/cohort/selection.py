"""This module says which lesions of a project an analysis takes, and why the others are left out."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from sonocadx.engine.cohort.filters import read_filter, tester
from sonocadx.engine.cohort.variables import variable, variable_names
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import Measured
from sonocadx.engine.study.ratings import RatingSet
from sonocadx.engine.study.records import exclusion


class Selection(NamedTuple):
    lesions: tuple[str, ...]
    """These are taken, in the project's order."""
    left_out: Mapping[str, str]
    """Each of the others has its reason."""

    @property
    def reasons(self) -> dict[str, int]:
        """Count the lesions that are left out for each reason, as a flow diagram does."""
        return dict(Counter(self.left_out.values()))

    @property
    def notes(self) -> list[str]:
        return [f"Left out: {count_of(count, 'lesion')}, {reason}." for reason, count in self.reasons.items()]

    def measured(self, lesions: Iterable[Measured]) -> list[Measured]:
        """Mark the lesions that are left out, so that `FeatureTable.of` counts them under their reason."""
        return [
            lesion._replace(views=[], left_out=self.left_out[lesion.name])
            if lesion.name in self.left_out
            else lesion
            for lesion in lesions
        ]

    def ratings(self, ratings: RatingSet) -> RatingSet:
        """Drop the ratings of the lesions that are left out, with a note."""
        rated = {rating.case for rating in ratings.ratings}
        dropped = Selection((), {name: reason for name, reason in self.left_out.items() if name in rated})
        kept = [rating for rating in ratings.ratings if rating.case not in self.left_out]
        return replace(ratings, ratings=kept, notes=[*ratings.notes, *dropped.notes])


def select(project: Project, where: str = "") -> Selection:
    """Take the lesions that are not excluded and that fit the filter, such as `site=A and size>=20`."""
    left_out = {name: exclusion(reason) for name, reason in project.study.excluded.items()}
    left_out = outside(project, where) | left_out
    names = project.study.lesions
    return Selection(
        tuple(name for name in names if name not in left_out),
        {name: left_out[name] for name in names if name in left_out},
    )


def outside(project: Project, where: str) -> dict[str, str]:
    """Return the lesions that do not fit a filter, each with the first condition that it fails."""
    failed: dict[str, str] = {}
    for condition in read_filter(where, variable_names(project)) if where else ():
        compared = variable(project, condition.variable)
        fits = tester(condition, compared)
        for name in project.study.lesions:
            if not fits(compared.values.get(name)):
                failed.setdefault(name, f"outside the filter {condition}")
    return failed
