"""An annotator makes one person's edits to marks and views. Each is saved at once, and can be undone."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.outlining.display import Display
from sonocadx.engine.outlining.outline import catch_up, mark_centre, mark_outline
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Mark, Method, Status, view_status
from sonocadx.engine.study.records import Stamp, View
from sonocadx.imaging.geometry import Mask, Point, centroid
from sonocadx.imaging.io.calibration import spacing_from_ruler
from sonocadx.imaging.outlines import Curve, count_pieces, from_curve, from_runs, to_curves
from sonocadx.imaging.scan import ImageError, Scan
from sonocadx.imaging.segmentation.raster import one_piece


class Stroke(Enum):
    """A stroke says what the area inside a drawn loop does to the outline."""

    REPLACE = auto()
    ADD = auto()
    ERASE = auto()


class _Edit(NamedTuple):
    view: View
    mark: Mark | None
    fields: Mapping[str, Any]
    """These fields of the view change."""


class _Unsaved(NamedTuple):
    edit: _Edit
    reverse: _Edit
    scan: Scan | None


class Annotator:
    """An edit that the disk refuses is kept in `unsaved`, and later edits of its view build on it."""

    def __init__(self, project: Project, author: str = "") -> None:
        self.project, self.author = project, author
        self.unsaved: Mapping[int, _Unsaved] = {}
        """They go by the view's id."""
        self._undo: list[_Edit] = []
        self._redo: list[_Edit] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._undo) and not self.unsaved

    @property
    def can_redo(self) -> bool:
        return bool(self._redo) and not self.unsaved

    def mark(self, view: View) -> Mark | None:
        """Return a view's mark as the user left it, saved or not."""
        kept = self.unsaved.get(view.id)
        return kept.edit.mark if kept else self.project.mark(view)

    def as_edited(self, display: Display) -> Display:
        if (kept := self.unsaved.get(display.view.id)) is None:
            return display
        view, mark = display.view._replace(**kept.edit.fields), kept.edit.mark
        return display._replace(
            view=view,
            scan=kept.scan or display.scan,
            mark=mark,
            status=view_status(view, mark),
            centre=mark.centre if mark else view.centre,
            outline=to_curves(from_runs(mark.runs, display.scan.shape)) if mark else [],
            dice=None,
        )

    def retry(self) -> None:
        for kept in self.unsaved.values():
            self._save(kept)

    def discard(self) -> None:
        self.unsaved = {}

    def click(self, view: View, centre: Point, scan: Scan | None = None) -> None:
        """Outline from a click. Given the `scan` on screen, this works even if the drive has gone."""
        self._measure(
            view, scan, lambda scan, stamp: mark_centre(view, scan, centre, stamp, self.project.method)
        )

    def draw(self, view: View, curve: Curve, stroke: Stroke, scan: Scan | None = None) -> None:
        def drawn(scan: Scan, stamp: Stamp) -> Mark:
            outline, old = from_curve(curve, scan.shape), None if self._picking(view) else self.mark(view)
            if not outline.any():
                raise InputError("Draw a loop around an area.")
            if stroke is not Stroke.REPLACE:
                if old is None:
                    raise InputError(
                        "There is no outline to correct yet. Click the lesion's centre, or trace it."
                    )
                outline = corrected_outline(from_runs(old.runs, scan.shape), outline, stroke)
            keep = old and outline[round(old.centre.row), round(old.centre.column)]
            return mark_outline(
                view, scan, old.centre if old and keep else centroid(outline), outline, Method.HAND, stamp
            )

        self._measure(view, scan, drawn)

    def use_reference(self, view: View) -> None:
        if (mask := self.project.reference(view)) is not None:
            self._measure(
                view,
                None,
                lambda scan, stamp: mark_outline(view, scan, centroid(mask), mask, Method.REFERENCE, stamp),
            )

    def restore(self, view: View, earlier: Mark, frame: int) -> None:
        """Bring back an earlier outline, measured at today's scale. Choosing it counts as accepting it."""
        view = self._stored(view)._replace(frame=frame)

        def restored(scan: Scan, stamp: Stamp) -> Mark:
            outline = from_runs(earlier.runs, scan.shape)
            return replace(
                mark_outline(view, scan, earlier.centre, outline, earlier.method, stamp), checked=True
            )

        self._measure(view, None, restored)

    def accept(self, view: View) -> None:
        if (mark := self.mark(view)) and not mark.checked:
            self._change(view, replace(mark, checked=True, stamp=self._stamp()))

    def remove(self, view: View) -> None:
        """Unmark a view. An imported centre goes too, or the next run would outline it again."""
        if self._stored(view).centre:
            self._change(view, None, centre=None)
        elif self.mark(view):
            self._change(view, None)

    def pick_frame(self, view: View) -> None:
        """Measure `view.frame` from now on. The outline was of another frame, and goes."""
        if self._picking(view):
            self._change(view, None)

    def flag(self, view: View, doppler: bool, calipers: bool) -> None:
        self._change(self._stored(view), self.mark(view), doppler=doppler, calipers=calipers)

    def set_scale(self, view: View, start: Point, end: Point, length_mm: float) -> None:
        """Set the scale from a line along the depth ruler. An outline is measured again."""
        self.retry()
        view = self._stored(view)
        scan = self.project.scan(view)
        try:
            spacing = spacing_from_ruler(start, end, length_mm, scan.panes[0].spacing)
            mark = self.project.mark(view) and catch_up(self.project, view._replace(spacing=spacing))
        except ImageError as error:
            raise InputError(f"The scale was not set: {error}.") from None
        self._change(view, mark, spacing=spacing)

    def undo(self) -> View | None:
        """Undo the latest edit, and return the view that changed."""
        return self._step(self._undo, self._redo, "undo")

    def redo(self) -> View | None:
        return self._step(self._redo, self._undo, "redo")

    def _stamp(self) -> Stamp:
        return Stamp.now(self.author or self.project.author)

    def _measure(self, view: View, scan: Scan | None, make: Callable[[Scan, Stamp], Mark]) -> None:
        scan = scan or self.project.scan(view)
        try:
            mark = make(scan, self._stamp())
        except ImageError as error:
            raise InputError(f"Not marked: {error}.") from None
        self._change(view, mark, scan)

    def _stored(self, view: View) -> View:
        stored, kept = self.project.study.view_by_id.get(view.id, view), self.unsaved.get(view.id)
        return stored._replace(**kept.edit.fields) if kept else stored

    def _picking(self, view: View) -> bool:
        """An edit that is made on another frame of a loop picks that frame."""
        return view.frame != self._stored(view).frame

    def _change(self, view: View, mark: Mark | None, scan: Scan | None = None, **fields: Any) -> None:
        if self._picking(view):
            fields |= {"frame": view.frame, "centre": None}
        edit = _Edit(view, mark, fields)
        reverse = self._reverse(edit)
        if kept := self.unsaved.get(view.id):
            edit = edit._replace(fields={**kept.edit.fields, **fields})
            reverse = kept.reverse._replace(fields={**reverse.fields, **kept.reverse.fields})
        self._save(_Unsaved(edit, reverse, scan or (kept.scan if kept else None)))

    def _save(self, change: _Unsaved) -> None:
        id_ = change.edit.view.id
        try:
            self._apply(change.edit)
        except OSError:
            self.unsaved = {**self.unsaved, id_: change}
            raise
        self.unsaved = {other: kept for other, kept in self.unsaved.items() if other != id_}
        self._undo.append(change.reverse)
        self._redo.clear()

    def _reverse(self, edit: _Edit) -> _Edit:
        before = self.project.study.view_by_id.get(edit.view.id, edit.view)
        return _Edit(before, self.project.mark(before), {name: getattr(before, name) for name in edit.fields})

    def _apply(self, edit: _Edit, note: str = "") -> None:
        project, signed = self.project, (self.author, note)
        with project.marking:
            stored = project.study.view_by_id.get(edit.view.id)
            if "frame" in edit.fields:  # First, so that a crash cannot leave an outline on the wrong frame.
                project.save_marks({edit.view: None}, *signed)
            if edit.fields and stored:
                project.save_views([stored._replace(**edit.fields)], *signed)
            project.save_marks({edit.view: edit.mark}, *signed)

    def _step(self, source: list[_Edit], target: list[_Edit], note: str) -> View | None:
        views = self.project.study.view_by_id
        source[:] = [edit for edit in source if edit.view.id in views]  # An image may have been removed.
        if not source or self.unsaved:
            return None
        with self.project.marking:
            reverse = self._reverse(source[-1])
            self._apply(source[-1], note)
        target.append(reverse)
        view = source.pop().view
        return view._replace(lesion=views[view.id].lesion)


def corrected_outline(before: Mask, loop: Mask, stroke: Stroke) -> Mask:
    """Add a loop to an outline, or erase it. A stray piece would count in every feature, so one is kept."""
    after = before | loop if stroke is Stroke.ADD else before & ~loop
    if not after.any():
        raise InputError("That would erase the whole outline. Use Remove for that.")
    split = count_pieces(after) > count_pieces(before)
    if np.array_equal(after, before) or (split and stroke is Stroke.ADD):
        raise InputError("Nothing changed. Draw the loop across the outline's edge.")
    return one_piece(after) if split else after


def next_view(project: Project, after: View | None, status: Status) -> View | None:
    """Find the next view with this status, in the order of the lesions, going round at the end."""
    wanted, excluded = project.views_with(status), project.study.excluded
    views = [view for group in project.study.views_of.values() for view in group]
    start = next((place for place, view in enumerate(views, 1) if after and view.id == after.id), 0)
    in_turn = views[start:] + views[:start]
    return next((view for view in in_turn if view.id in wanted and view.lesion not in excluded), None)
