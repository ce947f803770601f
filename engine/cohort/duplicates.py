"""This module finds the lesions of a project whose pictures are copies or near-copies of each other."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple

from sonocadx.engine.cohort.signatures import matches, signature
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.render.table import TextTable, number
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Pathology, View
from sonocadx.imaging.scan import Pixels

DUPLICATE_KEYS = ("first", "second", "similarity", "first_view", "second_view", "opposite_labels")


class Duplicate(NamedTuple):
    first: View
    second: View
    similarity: float
    """This is the correlation of their fine detail, once one is laid on the other."""

    def opposite(self, project: Project) -> bool:
        """Say whether one is benign and the other malignant."""
        labels = {project.truth_of(view.lesion).pathology for view in (self.first, self.second)}
        return labels == {Pathology.BENIGN, Pathology.MALIGNANT}

    def document(self, project: Project) -> dict[str, Any]:
        first, second = self.first, self.second
        return {
            "first": first.lesion,
            "second": second.lesion,
            "similarity": self.similarity,
            "first_view": view_number(project, first),
            "second_view": view_number(project, second),
            "opposite_labels": self.opposite(project),
        }


def view_number(project: Project, view: View) -> int:
    """Return a view's place in its lesion, counted from 1."""
    return 1 + [other.id for other in project.study.views_of[view.lesion]].index(view.id)


def view_signatures(project: Project, views: Sequence[View]) -> Job[list[Pixels]]:
    """Make the views' signatures. They are not stored, so that a removed image leaves no small copy."""
    signatures = []
    with closing(in_parallel(lambda view: signature(project.scan(view)), views)) as results:
        for found in results:
            signatures.append(found)
            yield Progress("Reading the pictures", len(signatures), len(views))
    return signatures


def find_duplicates(project: Project) -> Job[list[Duplicate]]:
    """Return the most similar views of each such pair of lesions, the closest pair first.

    Excluded lesions are not compared, nor are the views of one lesion with each other.
    """
    views = project.study.included_views
    pairs: dict[frozenset[str], Duplicate] = {}
    for match in (yield from matches((yield from view_signatures(project, views)))):
        first, second = views[match.first], views[match.second]
        if first.lesion != second.lesion:
            pairs.setdefault(
                frozenset([first.lesion, second.lesion]), Duplicate(first, second, match.similarity)
            )
    return list(pairs.values())


def unsettled(project: Project, found: Sequence[Duplicate]) -> list[Duplicate]:
    """Return the pairs, under today's names, that have not been merged, excluded or removed since."""
    views, pairs = {view.id: view for view in project.study.included_views}, []
    for pair in found:
        first, second = views.get(pair.first.id), views.get(pair.second.id)
        if first and second and first.lesion != second.lesion:
            pairs.append(Duplicate(first, second, pair.similarity))
    return pairs


def duplicates_sentence(project: Project, found: Sequence[Duplicate]) -> str:
    if not found:
        return "No two lesions have the same picture, or nearly the same."
    sentence = f"{count_of(len(found), 'pair')} of lesions may show the same scan"
    if opposite := sum(pair.opposite(project) for pair in found):
        sentence += f", {opposite:,} with opposite pathology"
    return f"{sentence}. A copy lets a model be tested on what it was trained on, so merge or exclude it."


def duplicates_table(project: Project, found: Sequence[Duplicate]) -> TextTable:
    def cells(view: View) -> list[str]:
        return [view.lesion, str(view_number(project, view)), project.truth_of(view.lesion).pathology.value]

    header = ["First", "View", "Pathology", "Second", "View", "Pathology", "Similarity"]
    rows = [[*cells(pair.first), *cells(pair.second), number(pair.similarity, 2)] for pair in found]
    return TextTable("Near-copies", header, rows, duplicates_sentence(project, found))
