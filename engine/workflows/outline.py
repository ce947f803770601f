"""From a centre to an outline and its features, for one view or for all."""

from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace

from sonocadx.engine.jobs import Job, Progress, in_parallel
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import Measured
from sonocadx.engine.study.marks import Mark, Method, Status
from sonocadx.engine.study.records import Stamp, View
from sonocadx.imaging.features.classic import measure
from sonocadx.imaging.features.size import lesion_size
from sonocadx.imaging.geometry import Mask, Point
from sonocadx.imaging.outlines import from_runs, to_runs
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation.horsch import outline_lesion

_SAVE_EVERY = 16


def mark_outline(
    view: View,
    scan: Scan,
    centre: Point,
    outline: Mask,
    method: Method,
    stamp: Stamp,
    doubts: tuple[str, ...] = (),
) -> Mark:
    features, flags = measure(scan, outline)
    size, checked = lesion_size(scan, outline), method is not Method.HORSCH
    return Mark(
        centre,
        to_runs(outline),
        method,
        features,
        size,
        doubts,
        flags,
        checked,
        view.spacing,
        stamp,
        view.image,
    )


def mark_centre(view: View, scan: Scan, centre: Point, stamp: Stamp) -> Mark:
    outline, doubts = outline_lesion(scan, centre)
    return mark_outline(view, scan, centre, outline, Method.HORSCH, stamp, doubts)


def catch_up(project: Project, view: View) -> tuple[View, Mark]:
    """Outline an imported centre, or measure again after the scale or the pixels have changed."""
    scan, old = project.scan(view), project.mark(view)
    if old and old.checked:
        outline = from_runs(old.runs, scan.shape)
        return view, replace(
            mark_outline(view, scan, old.centre, outline, old.method, old.stamp), checked=True
        )
    centre, stamp = (old.centre, old.stamp) if old else (view.centre, view.imported)
    assert centre is not None
    return view, mark_centre(view, scan, centre, stamp)


def pending_views(project: Project) -> list[View]:
    return [view for view in project.study.views if project.status(view) is Status.PENDING]


def _awaits(project: Project, view: View) -> bool:
    """Whether the view is still as it was, and still needs an outline."""
    now = project.study.view_by_id.get(view.id)
    same = now and (now.image, now.frame, now.spacing) == (view.image, view.frame, view.spacing)
    return bool(same) and project.status(view) is Status.PENDING


def outline_pending(project: Project, n_jobs: int | None = None) -> Job[dict[View, Mark]]:
    """Outline every view that has a centre and needs it. What is finished is kept, even on Cancel.

    Returns the marks that could not be saved, because the project is read-only.
    """
    views = pending_views(project)
    unsaved: dict[View, Mark] = {}

    def save() -> None:
        if not project.read_only:
            with project.marking:  # Someone may have marked a view meanwhile, and their mark wins.
                project.save_marks({view: mark for view, mark in unsaved.items() if _awaits(project, view)})
            unsaved.clear()

    try:
        with closing(in_parallel(lambda view: catch_up(project, view), views, n_jobs)) as results:
            for done, (view, mark) in enumerate(results, 1):
                unsaved[view] = mark
                if done % _SAVE_EVERY == 0:
                    save()
                yield Progress("Outlining", done, len(views))
    finally:
        save()
    return unsaved


def measure_lesions(
    project: Project, n_jobs: int | None = None, keep_flagged: bool = False
) -> Job[list[Measured]]:
    return measured_lesions(project, (yield from outline_pending(project, n_jobs)), keep_flagged)


def measured_lesions(project: Project, unsaved: Mapping[View, Mark], keep_flagged: bool) -> list[Measured]:
    """Every lesion, with the features of those of its views that are marked."""
    lesions = []
    for name, views in project.study.views_of.items():
        marks = {view: mark for view in views if (mark := unsaved.get(view) or project.mark(view))}
        kept = [mark for view, mark in marks.items() if keep_flagged or not view.flagged]
        patient, pathology = project.study.lesions[name].patient, project.truth_of(name).pathology
        lesions.append(
            Measured(name, patient, pathology, [mark.features for mark in kept], len(marks) - len(kept))
        )
    return lesions


def flagged_notes(project: Project, keep_flagged: bool) -> list[str]:
    count = sum(view.flagged for view in project.study.views)
    return [f"Views with colour flow or calipers, {'kept' if keep_flagged else 'left out'}: {count}."] * bool(
        count
    )


def _reaches_a_box(project: Project, view: View) -> bool:
    if (mark := project.mark(view)) is None:
        return False
    row, start, stop = mark.runs.T
    return any(
        ((row >= box.top) & (row < box.bottom) & (stop > box.left) & (start < box.right)).any()
        for box in project.study.boxes.get(view.scanner, ())
    )


def marking_notes(project: Project, keep_flagged: bool = False) -> list[str]:
    """What a reader of the features should know about the views behind them."""
    views = project.study.views
    statuses = Counter(map(project.status, views))
    flags = Counter(flag for mark in filter(None, map(project.mark, views)) for flag in mark.flags)
    counted = {
        "Views without a mark, left out": statuses[Status.UNMARKED],
        "Views whose outline is doubtful and not yet reviewed, kept": statuses[Status.REVIEW],
        "Views whose outline reaches into a blanked box, which changes their features, kept": sum(
            _reaches_a_box(project, view) for view in views
        ),
        **{f"Views flagged '{flag}', kept": count for flag, count in flags.items()},
    }
    notes = [f"{title}: {count}." for title, count in counted.items() if count]
    return flagged_notes(project, keep_flagged) + notes + [f"{credit}." for credit in project.study.credits]
