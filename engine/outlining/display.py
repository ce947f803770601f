"""Everything that a viewer needs to draw one view."""

from typing import NamedTuple

from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Mark, Status, view_status
from sonocadx.engine.study.records import View
from sonocadx.imaging.features.extended import Added, measure_added
from sonocadx.imaging.geometry import Point, Spacing, dice
from sonocadx.imaging.outlines import Curve, from_runs, to_curves
from sonocadx.imaging.scan import Scan


class Display(NamedTuple):
    view: View
    scan: Scan
    mark: Mark | None
    status: Status
    centre: Point | None
    spacing: Spacing
    """Of the pane that holds the centre."""
    outline: list[Curve]
    reference: list[Curve]
    dice: float | None
    """Of the outline against the reference."""


def display_lesion(project: Project, lesion: str) -> list[Display]:
    return [_display(project, view) for view in project.study.views_of.get(lesion, [])]


def display_frame(project: Project, measured: Display, index: int) -> Display:
    """Another frame of a loop, as the view would be if that were picked: the outline is not of it."""
    if index == measured.view.frame:
        return measured
    view = measured.view._replace(frame=index, centre=None)
    return Display(view, project.scan(view), None, Status.UNMARKED, None, measured.spacing, [], [], None)


def added_features(display: Display) -> Added | None:
    """What the extended set adds to the mark's own features."""
    scan, mark = display.scan, display.mark
    return measure_added(scan, from_runs(mark.runs, scan.shape)) if mark else None


def _display(project: Project, view: View) -> Display:
    scan, mark, reference = project.scan(view), project.mark(view), project.reference(view)
    outline = from_runs(mark.runs, scan.shape) if mark else None
    centre = project.centre(view)
    return Display(
        view,
        scan,
        mark,
        view_status(view, mark),
        centre,
        scan.spacing_at(centre),
        [] if outline is None else to_curves(outline),
        [] if reference is None else to_curves(reference),
        None if outline is None or reference is None else dice(outline, reference),
    )
