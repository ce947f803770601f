"""This module gathers everything that a viewer needs to draw one view."""

from typing import NamedTuple

from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Mark, Status, view_status
from sonocadx.engine.study.records import View
from sonocadx.imaging.features.extended import Added, measure_added
from sonocadx.imaging.geometry import Mask, Point, Spacing, dice
from sonocadx.imaging.outlines import Curve, from_runs, to_curves
from sonocadx.imaging.scan import Scan


class Display(NamedTuple):
    view: View
    scan: Scan
    mark: Mark | None
    status: Status
    centre: Point | None
    spacing: Spacing
    """This is the scale of the pane that holds the centre."""
    outline: list[Curve]
    reference: list[Curve]
    dice: float | None
    """This is the outline's overlap with the reference."""


def display_lesion(project: Project, lesion: str) -> list[Display]:
    return [display_view(project, view) for view in project.study.views_of.get(lesion, [])]


def display_frame(project: Project, measured: Display, index: int) -> Display:
    """Show another frame of a loop, as the view would be if that were picked: the outline is not of it."""
    if index == measured.view.frame:
        return measured
    view = measured.view._replace(frame=index, centre=None)
    return _display(view, project.scan(view), None, None)._replace(spacing=measured.spacing)


def display_view(project: Project, view: View) -> Display:
    return _display(view, project.scan(view), project.mark(view), project.reference(view))


def display_earlier(project: Project, view: View, earlier: Mark, frame: int) -> Display:
    """Show an earlier outline, with the present one in the place of the reference."""
    then, now = view._replace(frame=frame), project.mark(view)
    scan = project.scan(then)
    return _display(
        then, scan, earlier, from_runs(now.runs, scan.shape) if now and frame == view.frame else None
    )


def added_features(display: Display) -> Added | None:
    """Measure what the extended set adds to the mark's own features."""
    scan, mark = display.scan, display.mark
    return measure_added(scan, from_runs(mark.runs, scan.shape)) if mark else None


def _display(view: View, scan: Scan, mark: Mark | None, reference: Mask | None) -> Display:
    outline = from_runs(mark.runs, scan.shape) if mark else None
    centre = mark.centre if mark else view.centre
    return Display(
        view=view,
        scan=scan,
        mark=mark,
        status=view_status(view, mark),
        centre=centre,
        spacing=scan.spacing_at(centre),
        outline=[] if outline is None else to_curves(outline),
        reference=[] if reference is None else to_curves(reference),
        dice=None if outline is None or reference is None else dice(outline, reference),
    )
