"""This module goes from a centre to an outline and its features, for one view or for all."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.core.wording import count_notes, count_of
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
TRAINED_ON = "BUS-BRA", "BrEaST"
"""The public data sets on which the learned outline was trained, as their credits name them."""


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
    return Mark(
        centre=centre,
        runs=to_runs(outline),
        method=method,
        features=features,
        size=lesion_size(scan, outline),
        doubts=doubts,
        flags=flags,
        checked=method not in AUTOMATIC,
        spacing=view.spacing,
        stamp=stamp,
        image=view.image,
    )


def mark_centre(view: View, scan: Scan, centre: Point, stamp: Stamp, method: Method) -> Mark:
    outline, doubts = outline_by(method, scan, centre)
    return mark_outline(view, scan, centre, outline, method, stamp, doubts)


def catch_up(project: Project, view: View, method: Method | None = None) -> Mark:
    """Outline an imported centre, or measure again after the scale or the pixels have changed."""
    scan, old = project.scan(view), project.mark(view)
    if old and old.checked:
        outline = from_runs(old.runs, scan.shape)
        return replace(mark_outline(view, scan, old.centre, outline, old.method, old.stamp), checked=True)
    centre, stamp = (old.centre, old.stamp) if old else (view.centre, view.imported)
    assert centre is not None
    return mark_centre(view, scan, centre, stamp, method or project.method)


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
    return (yield from remake_marks(project, views, lambda view: catch_up(project, view, method), n_jobs))


def remake_marks(
    project: Project, views: Sequence[View], make: Callable[[View], Mark | None], n_jobs: int | None = None
) -> Job[dict[View, Mark]]:
    """Save the marks that `make` gives, a few at a time. Returns those that a read-only project refused."""
    before = {view: (project.mark(view), project.centre(view)) for view in views}
    unsaved: dict[View, Mark] = {}

    def untouched(view: View) -> bool:
        now, (mark, centre) = project.study.view_by_id.get(view.id), before[view]
        if now is None or (now.image, now.frame, now.spacing) != (view.image, view.frame, view.spacing):
            return False
        return project.mark(view) is mark and bool(project.centre(now)) == bool(centre)

    def save() -> None:
        if not project.read_only:
            with project.marking:  # Someone may have marked a view meanwhile, and their mark wins.
                project.save_marks({view: mark for view, mark in unsaved.items() if untouched(view)})
            unsaved.clear()

    try:
        with closing(in_parallel(make, views, n_jobs)) as marks:
            for done, (view, mark) in enumerate(zip(views, marks, strict=True), 1):
                if mark:
                    unsaved[view] = mark
                if done % _SAVE_EVERY == 0:
                    save()
                yield Progress("Outlining", done, len(views))
    finally:
        save()
    return unsaved


def outline_again(project: Project, n_jobs: int | None = None) -> Job[list[str]]:
    """Make every automatic outline that nobody has accepted anew from its click. Returns notes.

    A newer network never changes an outline unless the user asks for this.
    """
    project.require_writable()
    marks = {view: mark for view in project.study.views if (mark := project.mark(view))}
    views = [view for view, mark in marks.items() if not mark.checked]

    def again(view: View) -> Mark | None:
        mark = catch_up(project, view)
        unchanged = mark.same_outline(marks[view]) and project.status(view) is not Status.PENDING
        return None if unchanged else mark

    yield from remake_marks(project, views, again, n_jobs)
    changed = sum(not marks[view].same_outline(project.mark(view)) for view in views)
    kept = {"Outlines that a person drew or accepted, kept as they are": len(marks) - len(views)}
    return [
        f"Outlined {count_of(len(views), 'view')} again, of which {changed:,} changed.",
        *count_notes(kept),
    ]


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
    """Say what a switch of method would change and keep. Ask this before the switch."""
    marks = filter(None, map(project.mark, project.study.views))
    counted = {
        f"Outlines made again from their clicks by the {method} method": len(_replaceable(project, method)),
        "Outlines that a person drew or accepted, kept as they are": sum(
            mark.checked and mark.method is not method for mark in marks
        ),
    }
    if method is project.method or project.read_only:
        return count_notes(counted)
    return [f"The project's outline method is now {method}.", *count_notes(counted)]


def current_marks(project: Project, unsaved: Mapping[View, Mark]) -> dict[View, Mark]:
    """Return the marks of the lesions that are not excluded. `unsaved` is from `outline_pending`."""
    views = project.study.included_views
    return {view: mark for view in views if (mark := unsaved.get(view) or project.mark(view))}


def flagged_notes(project: Project, keep_flagged: bool) -> list[str]:
    count = sum(view.flagged for view in project.study.included_views)
    return count_notes(
        {f"Views with colour flow or calipers, {'kept' if keep_flagged else 'left out'}": count}
    )


def _reaches_a_box(project: Project, view: View, mark: Mark) -> bool:
    row, start, stop = mark.runs.T
    return any(
        ((row >= box.top) & (row < box.bottom) & (stop > box.left) & (start < box.right)).any()
        for box in project.study.boxes.get(view.scanner, ())
    )


def method_counts(marks: Mapping[View, Mark], keep_flagged: bool) -> Counter[str]:
    """Count the measured views by the method that outlined them."""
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
    credits = [f"{credit}." for credit in project.study.credits_of({view.lesion for view in kept})]
    return count_notes(counted) + training_set_notes(project, kept, methods) + credits


def training_set_notes(project: Project, views: Collection[View], methods: Collection[str]) -> list[str]:
    """Warn if the learned outline was used on a data set that it was trained on."""
    credits = project.study.credits_of({view.lesion for view in views}) if Method.LEARNED in methods else ()
    return [
        f"The learned outline was trained on the {name} scans, so its outlines of them are in-sample."
        for name in TRAINED_ON
        if any(name in credit for credit in credits)
    ]
