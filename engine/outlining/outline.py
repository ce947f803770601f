"""From a centre to an outline and its features, for one view or for all."""

from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace

from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.core.wording import count_notes
from sonocadx.engine.outlining.one_click import outline_by
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import AUTOMATIC, Mark, Method, Status, view_status
from sonocadx.engine.study.records import Stamp, View
from sonocadx.imaging.features.classic import measure
from sonocadx.imaging.features.size import lesion_size
from sonocadx.imaging.geometry import Mask, Point
from sonocadx.imaging.outlines import from_runs, to_runs
from sonocadx.imaging.scan import Scan

_SAVE_EVERY = 16
_IN_SAMPLE = "The learned outline was trained on the BrEaST scans, so its outlines of them are in-sample."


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
    size, checked = lesion_size(scan, outline), method not in AUTOMATIC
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


def mark_centre(view: View, scan: Scan, centre: Point, stamp: Stamp, method: Method) -> Mark:
    outline, doubts = outline_by(method, scan, centre)
    return mark_outline(view, scan, centre, outline, method, stamp, doubts)


def catch_up(project: Project, view: View, method: Method | None = None) -> tuple[View, Mark]:
    """Outline an imported centre, or measure again after the scale or the pixels have changed."""
    scan, old = project.scan(view), project.mark(view)
    if old and old.checked:
        outline = from_runs(old.runs, scan.shape)
        return view, replace(
            mark_outline(view, scan, old.centre, outline, old.method, old.stamp), checked=True
        )
    centre, stamp = (old.centre, old.stamp) if old else (view.centre, view.imported)
    assert centre is not None
    return view, mark_centre(view, scan, centre, stamp, method or project.method)


def pending_views(project: Project) -> list[View]:
    pending = project.views_with(Status.PENDING)
    return [view for view in project.study.views if view.id in pending] if pending else []


def outline_pending(
    project: Project, n_jobs: int | None = None, method: Method | None = None
) -> Job[dict[View, Mark]]:
    """Outline every view that has a centre and needs it. What is finished is kept, even on Cancel.

    A `method` becomes the project's, and replaces the outlines of the other that nobody has checked.
    Returns the marks that could not be saved, because the project is read-only.
    """
    views = pending_views(project)
    if method:
        views = list(dict.fromkeys(views + _replaceable(project, method)))
        if not project.read_only:
            project.set_method(method)
    before = {view: project.mark(view) for view in views}
    unsaved: dict[View, Mark] = {}

    def untouched(view: View) -> bool:
        now = project.study.view_by_id.get(view.id)
        same = now and (now.image, now.frame, now.spacing) == (view.image, view.frame, view.spacing)
        return bool(now and same and project.centre(now)) and project.mark(view) is before[view]

    def save() -> None:
        if not project.read_only:
            with project.marking:  # Someone may have marked a view meanwhile, and their mark wins.
                project.save_marks({view: mark for view, mark in unsaved.items() if untouched(view)})
            unsaved.clear()

    try:
        with closing(in_parallel(lambda view: catch_up(project, view, method), views, n_jobs)) as results:
            for done, (view, mark) in enumerate(results, 1):
                unsaved[view] = mark
                if done % _SAVE_EVERY == 0:
                    save()
                yield Progress("Outlining", done, len(views))
    finally:
        save()
    return unsaved


def _replaceable(project: Project, method: Method) -> list[View]:
    marked = ((view, project.mark(view)) for view in project.study.views)
    return [view for view, mark in marked if mark and not mark.checked and mark.method is not method]


def switch_method(project: Project, method: Method, n_jobs: int | None = None) -> Job[list[str]]:
    """Outline the project by another method. Returns notes on what changes and what stays."""
    project.require_writable()
    notes = switch_notes(project, method)
    yield from outline_pending(project, n_jobs, method)
    return notes


def switch_notes(project: Project, method: Method) -> list[str]:
    """Asked before the switch."""
    marks = filter(None, map(project.mark, project.study.views))
    counted = {
        f"Outlines made again from their clicks by the {method} method": len(_replaceable(project, method)),
        "Outlines that a person drew or accepted, kept as they are": sum(
            mark.checked and mark.method is not method for mark in marks
        ),
    }
    changed = method is not project.method and not project.read_only
    return [f"The project's outline method is now {method}."] * changed + count_notes(counted)


def current_marks(project: Project, unsaved: Mapping[View, Mark]) -> dict[View, Mark]:
    """Return the marks of the lesions that are not excluded. `unsaved` is from `outline_pending`."""
    views = project.study.included_views
    return {view: mark for view in views if (mark := unsaved.get(view) or project.mark(view))}


def flagged_notes(project: Project, keep_flagged: bool) -> list[str]:
    count = sum(view.flagged for view in project.study.included_views)
    return [f"Views with colour flow or calipers, {'kept' if keep_flagged else 'left out'}: {count}."] * bool(
        count
    )


def _reaches_a_box(project: Project, view: View, mark: Mark) -> bool:
    row, start, stop = mark.runs.T
    return any(
        ((row >= box.top) & (row < box.bottom) & (stop > box.left) & (start < box.right)).any()
        for box in project.study.boxes.get(view.scanner, ())
    )


def method_counts(marks: Mapping[View, Mark], keep_flagged: bool) -> Counter[str]:
    """How many of the views that are measured each method outlined."""
    return Counter(mark.method.value for view, mark in marks.items() if keep_flagged or not view.flagged)


def marking_notes(project: Project, marks: Mapping[View, Mark], keep_flagged: bool) -> list[str]:
    """Tell a reader of the features which views were left out, and what limits those that were kept."""
    left_out = {
        "Lesions that are excluded, left out": len(project.study.excluded),
        "Views without a mark, left out": len(project.study.included_views) - len(marks),
    }
    kept = {view: mark for view, mark in marks.items() if keep_flagged or not view.flagged}
    return flagged_notes(project, keep_flagged) + count_notes(left_out) + kept_view_notes(project, kept)


def kept_view_notes(project: Project, kept: Mapping[View, Mark]) -> list[str]:
    """Say what limits the views that an analysis uses, and credit their source."""
    flags = Counter(flag for mark in kept.values() for flag in mark.flags)
    methods = method_counts(kept, keep_flagged=True)
    counted = {
        "Views whose outline is doubtful and not yet reviewed, kept": sum(
            view_status(view, mark) is Status.REVIEW for view, mark in kept.items()
        ),
        "Views whose outline reaches into a blanked box, which changes their features, kept": sum(
            _reaches_a_box(project, view, mark) for view, mark in kept.items()
        ),
        **{f"Views flagged '{flag}', kept": count for flag, count in flags.items()},
    }
    if len(methods) > 1:
        counted |= {f"Views outlined by the method '{name}'": count for name, count in methods.items()}
    notes = count_notes(counted)
    credits = [f"{credit}." for credit in project.study.credits_of({view.lesion for view in kept})]
    if Method.LEARNED in methods and any("BrEaST" in credit for credit in credits):
        notes.append(_IN_SAMPLE)
    return notes + credits
