"""One person's edits to the marks and views of a project. Each is saved as it is made, and can be undone."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from sonocadx.engine.errors import InputError
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Mark, Method, Status
from sonocadx.engine.study.records import Stamp, View
from sonocadx.engine.workflows.outline import catch_up, mark_centre, mark_outline
from sonocadx.imaging.calibration import spacing_from_ruler
from sonocadx.imaging.geometry import Mask, Point, centroid
from sonocadx.imaging.outlines import Curve, count_pieces, from_curve, from_runs
from sonocadx.imaging.scan import ImageError, Scan
from sonocadx.imaging.segmentation.raster import one_piece


class Stroke(Enum):
    """What the area inside a drawn loop does to the outline."""

    REPLACE = auto()
    ADD = auto()
    ERASE = auto()


class _Edit(NamedTuple):
    view: View
    mark: Mark | None
    fields: Mapping[str, Any]
    """Those of the view that change."""


class Annotator:
    def __init__(self, project: Project, author: str = "") -> None:
        self.project, self.author = project, author
        self._undo: list[_Edit] = []
        self._redo: list[_Edit] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def click(self, view: View, centre: Point) -> None:
        self._measure(view, lambda scan, stamp: mark_centre(view, scan, centre, stamp))

    def draw(self, view: View, curve: Curve, stroke: Stroke) -> None:
        def drawn(scan: Scan, stamp: Stamp) -> Mark:
            outline, old = (
                from_curve(curve, scan.shape),
                None if self._picking(view) else self.project.mark(view),
            )
            if not outline.any():
                raise InputError("Draw a loop around an area.")
            if stroke is not Stroke.REPLACE:
                if old is None:
                    raise InputError(
                        "There is no outline to correct yet. Click the lesion's centre, or trace it."
                    )
                outline = _corrected(from_runs(old.runs, scan.shape), outline, stroke)
            keep = old and outline[round(old.centre.row), round(old.centre.column)]
            return mark_outline(
                view, scan, old.centre if old and keep else centroid(outline), outline, Method.HAND, stamp
            )

        self._measure(view, drawn)

    def use_reference(self, view: View) -> None:
        if (mask := self.project.reference(view)) is not None:
            self._measure(
                view,
                lambda scan, stamp: mark_outline(view, scan, centroid(mask), mask, Method.REFERENCE, stamp),
            )

    def accept(self, view: View) -> None:
        if (mark := self.project.mark(view)) and not mark.checked:
            self._change(view, replace(mark, checked=True, stamp=Stamp.now(self.author)))

    def remove(self, view: View) -> None:
        """An imported centre goes too, or the next run would outline the view again."""
        if self._stored(view).centre:
            self._change(view, None, centre=None)
        elif self.project.mark(view):
            self._change(view, None)

    def pick_frame(self, view: View) -> None:
        """Measure `view.frame` from now on. The outline was of another frame, and goes."""
        if self._picking(view):
            self._change(view, None)

    def flag(self, view: View, doppler: bool, calipers: bool) -> None:
        self._change(self._stored(view), self.project.mark(view), doppler=doppler, calipers=calipers)

    def set_scale(self, view: View, start: Point, end: Point, length_mm: float) -> None:
        """From a line along the depth ruler. An outline is measured again."""
        view = self._stored(view)
        scan = self.project.scan(view)
        try:
            spacing = spacing_from_ruler(start, end, length_mm, scan.panes[0].spacing)
            mark = self.project.mark(view) and catch_up(self.project, view._replace(spacing=spacing))[1]
        except ImageError as error:
            raise InputError(f"The scale was not set: {error}.") from None
        self._change(view, mark, spacing=spacing)

    def undo(self) -> View | None:
        """Returns the view that changed."""
        return self._step(self._undo, self._redo, "undo")

    def redo(self) -> View | None:
        return self._step(self._redo, self._undo, "redo")

    def _measure(self, view: View, make: Callable[[Scan, Stamp], Mark]) -> None:
        try:
            mark = make(self.project.scan(view), Stamp.now(self.author))
        except ImageError as error:
            raise InputError(f"Not marked: {error}.") from None
        self._change(view, mark)

    def _stored(self, view: View) -> View:
        return self.project.study.view_by_id.get(view.id, view)

    def _picking(self, view: View) -> bool:
        """An edit that is made on another frame of a loop picks that frame."""
        return view.frame != self._stored(view).frame

    def _change(self, view: View, mark: Mark | None, **fields: Any) -> None:
        if self._picking(view):
            fields |= {"frame": view.frame, "centre": None}
        self._undo.append(self._apply(_Edit(view, mark, fields)))
        self._redo.clear()

    def _apply(self, edit: _Edit, note: str = "") -> _Edit:
        """Save the edit, and return the one that reverses it."""
        project = self.project
        with project.marking:
            before = self._stored(edit.view)
            reverse = _Edit(
                before, project.mark(before), {name: getattr(before, name) for name in edit.fields}
            )
            if "frame" in edit.fields:  # First, so that a crash cannot leave an outline on the wrong frame.
                project.save_marks({before: None}, self.author, note)
            if edit.fields and before.id in project.study.view_by_id:
                project.save_views([before._replace(**edit.fields)], self.author, note)
            project.save_marks({before: edit.mark}, self.author, note)
        return reverse

    def _step(self, source: list[_Edit], target: list[_Edit], note: str) -> View | None:
        if not source:
            return None
        target.append(self._apply(source[-1], note))
        return source.pop().view


def _corrected(before: Mask, loop: Mask, stroke: Stroke) -> Mask:
    """A lesion stays in one piece: a stray one would count in its size and every feature."""
    after = before | loop if stroke is Stroke.ADD else before & ~loop
    if not after.any():
        raise InputError("That would erase the whole outline. Use Remove for that.")
    split = count_pieces(after) > count_pieces(before)
    if np.array_equal(after, before) or (split and stroke is Stroke.ADD):
        raise InputError("Nothing changed. Draw the loop across the outline's edge.")
    return one_piece(after) if split else after


def next_view(project: Project, after: View | None, status: Status) -> View | None:
    """The next view with this status, in the order of the lesions, going round at the end."""
    views = [view for group in project.study.views_of.values() for view in group]
    start = next((place for place, view in enumerate(views, 1) if after and view.id == after.id), 0)
    return next((view for view in views[start:] + views[:start] if project.status(view) is status), None)
