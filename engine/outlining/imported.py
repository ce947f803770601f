"""This takes the imported outlines as the project's own, and compares the automatic outlines with them."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.core.wording import count_notes, count_of, some
from sonocadx.engine.outlining.one_click import outline_by
from sonocadx.engine.outlining.outline import mark_outline, remake_marks, training_set_notes
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import AUTOMATIC, Mark, Method, Status
from sonocadx.engine.study.records import Stamp, View
from sonocadx.imaging.geometry import centroid, dice
from sonocadx.imaging.outlines import from_runs
from sonocadx.imaging.scan import ImageError

CLOSE, POOR = 0.8, 0.5
"""An outline is close from the first Dice overlap, and poor below the second."""


class OutlineAgreement(NamedTuple):
    views: Sequence[View]
    dice: Sequence[float]
    """This is the overlap of each view's automatic outline with its imported one, from 0 to 1."""
    notes: Sequence[str]

    def __str__(self) -> str:
        overlaps = np.array(self.dice)
        low, median, high = np.percentile(overlaps, [25, 50, 75])
        sentence = (
            f"The computer's outline is close to the imported one in {(overlaps >= CLOSE).sum():,} of "
            f"{count_of(len(overlaps), 'view')} (Dice overlap {CLOSE} or more). The median overlap is "
            f"{median:.2f} (quartiles {low:.2f} to {high:.2f}), and the mean {overlaps.mean():.2f}."
        )
        if poor := self.poor_lesions:
            sentence += f" It is under {POOR} in {count_of(len(poor), 'lesion')}: {some(poor)}."
        return sentence

    @property
    def poor_lesions(self) -> list[str]:
        """List the lesions with a poor outline, the worst first."""
        order = np.argsort(self.dice, kind="stable")
        return list(dict.fromkeys(self.views[place].lesion for place in order if self.dice[place] < POOR))

    def document(self) -> dict[str, Any]:
        overlaps = np.array(self.dice)
        return {
            "views": len(overlaps),
            "mean_dice": float(overlaps.mean()),
            "median_dice": float(np.median(overlaps)),
            "close_share": float((overlaps >= CLOSE).mean()),
            "cases": [
                {"case": view.lesion, "dice": overlap}
                for view, overlap in zip(self.views, self.dice, strict=True)
            ],
        }


def views_with_imported_outline(project: Project) -> list[View]:
    """List the views that have a mask of the frame that is measured."""
    return [view for view in project.study.views if view.reference and view.frame == view.reference_frame]


def use_imported_outlines(project: Project, n_jobs: int | None = None) -> Job[list[str]]:
    """Use the imported outline of every view that has one, unless a person drew its own. Returns notes."""
    project.require_writable()
    offered, stamp = _required(project, views_with_imported_outline(project)), Stamp.now(project.author)
    by_hand = {view for view in offered if (mark := project.mark(view)) and mark.method is Method.HAND}
    unusable = []

    def imported(view: View) -> Mark | None:
        mask, old = project.reference(view), project.mark(view)
        assert mask is not None
        current = old and old.method is Method.REFERENCE and project.status(view) is not Status.PENDING
        if old and current and np.array_equal(from_runs(old.runs, mask.shape), mask):
            return old
        try:
            return mark_outline(view, project.scan(view), centroid(mask), mask, Method.REFERENCE, stamp)
        except ImageError:
            unusable.append(view)
            return old

    yield from remake_marks(project, [view for view in offered if view not in by_hand], imported, n_jobs)
    return count_notes(
        {
            "Views that now use their imported outline": len(offered) - len(by_hand) - len(unusable),
            "Views whose outline a person drew, kept as they are": len(by_hand),
            "Views whose imported outline cannot be measured, left as they are": len(unusable),
            "Views without an imported outline, left as they are": len(project.study.views) - len(offered),
        }
    )


def compare_outlines(project: Project, n_jobs: int | None = None) -> Job[OutlineAgreement]:
    """Compare each imported outline with the computer's, which is made afresh where none is stored."""
    offered = views_with_imported_outline(project)
    views = _required(project, [view for view in offered if view.lesion not in project.study.excluded])
    methods: set[str] = set()

    def overlap(view: View) -> float:
        mask, mark = project.reference(view), project.mark(view)
        assert mask is not None
        if mark and mark.method in AUTOMATIC:
            methods.add(mark.method)
            return float(dice(from_runs(mark.runs, mask.shape), mask))
        methods.add(project.method)
        try:
            outline, _ = outline_by(project.method, project.scan(view), view.centre or centroid(mask))
        except ImageError:
            return 0.0
        return float(dice(outline, mask))

    overlaps = []
    with closing(in_parallel(overlap, views, n_jobs)) as results:
        for found in results:
            overlaps.append(found)
            yield Progress("Comparing the outlines", len(overlaps), len(views))
    return OutlineAgreement(views, overlaps, training_set_notes(project, views, methods))


def _required(project: Project, views: list[View]) -> list[View]:
    if not views:
        raise InputError(f"{project.path}: no view has an imported outline. Import the masks first.")
    return views
