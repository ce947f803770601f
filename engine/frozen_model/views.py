"""An image is opened, outlined from a click or by hand, and examined. Nothing here changes a project."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.frozen_model.comparability import outlined_by_other_network, view_fingerprints
from sonocadx.engine.frozen_model.lesion import ExaminedView, score_lesion
from sonocadx.engine.frozen_model.model import Model
from sonocadx.engine.frozen_model.opinion import Examination, ScoredLesion
from sonocadx.engine.frozen_model.saved import SavedModel
from sonocadx.engine.importing.read_files import examine
from sonocadx.engine.outlining.editor import Stroke, corrected_outline
from sonocadx.engine.outlining.one_click import outline_by
from sonocadx.engine.storage.image_file import fingerprint
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import AUTOMATIC, Status
from sonocadx.engine.study.records import View
from sonocadx.imaging.features.classic import UNCALIBRATED
from sonocadx.imaging.features.size import Size, lesion_size
from sonocadx.imaging.geometry import Mask, Point, Spacing, centroid
from sonocadx.imaging.outlines import Curve, from_curve, from_runs, to_curves
from sonocadx.imaging.scan import ASSUMED_SPACING, ImageError, Scan

_FLAGGED = "colour flow or calipers, which spoil the features"
_NO_SCALE = "no scale, so a pixel was taken as 0.1 mm"
_OTHER_NETWORK = "outlined by another version of the network than the training lesions were"
_IN_SAMPLE = "a training image of the networks that give this model its features, so the score is in-sample"


@dataclass(frozen=True, eq=False)
class Picture:
    scan: Scan
    fingerprints: Sequence[str] = ()
    simulated: bool = False
    flagged: bool = False
    """This is set if it shows colour flow or calipers."""
    cautions: Sequence[str] = ()
    scalable: bool = False
    """This is set if it is for the user to say how large a pixel is."""
    in_project: bool = False


class Outline(NamedTuple):
    centre: Point
    mask: Mask
    doubts: Sequence[str] = ()
    from_click: bool = False
    """If so, another model or scale outlines it afresh. Any other outline is kept."""


class Outlined(NamedTuple):
    outline: Outline
    curves: list[Curve]
    examination: Examination
    size: Size | None
    cautions: Sequence[str]


class OpenView(NamedTuple):
    """This is one view of the lesion that is being scored."""

    picture: Picture
    outlined: Outlined | None = None


def open_picture(path: Path, spacing: Spacing | None = None) -> Picture:
    try:
        found = examine(path)
    except ImageError as error:
        raise InputError(f"{path}: {error}.") from None
    first, cautions = found.first, []
    if first.frames > 1:
        cautions.append("a loop, of which this is the first frame")
    if first.warning:
        cautions.append(first.warning)
    return Picture(
        scan=first.scan.scaled(spacing),
        fingerprints=[found.fingerprint, fingerprint(first.scan.pixels)],
        simulated=first.simulated,
        flagged=found.doppler or found.calipers,
        cautions=cautions,
        scalable=not first.scan.calibrated,
    )


def picture_of(pixels: NDArray[Any], spacing: Spacing | None = None) -> Picture:
    if pixels.dtype != np.uint8 or not (pixels.ndim == 2 or pixels.shape[2:] == (3,)) or not pixels.size:
        raise InputError("An image must be an array of uint8, as rows × columns or rows × columns × 3.")
    scan = Scan.whole(np.ascontiguousarray(pixels), spacing)
    return Picture(scan, [fingerprint(scan.pixels)], scalable=True)


def click_on(model: Model, picture: Picture, centre: Point) -> OpenView:
    """Outline the lesion as the model's training lesions were, and examine it."""
    try:
        mask, found_doubts = outline_by(model.facts.method, picture.scan, centre)
    except ImageError as error:
        raise InputError(f"The lesion cannot be outlined: {error}.") from None
    doubts = _doubtful(found_doubts)
    if isinstance(model.base, SavedModel) and outlined_by_other_network(model.base.frozen):
        doubts.append(_OTHER_NETWORK)
    return with_outline(model, picture, Outline(centre, mask, doubts, from_click=True))


def _doubtful(doubts: Sequence[str]) -> list[str]:
    return [f"doubtful outline, so check it ({', '.join(doubts)})"] if doubts else []


def draw_on(model: Model, view: OpenView, loop: Curve, stroke: Stroke) -> OpenView:
    """Replace the outline by a drawn loop, or add the loop to it, or erase the loop from it."""
    mask = from_curve(loop, view.picture.scan.shape)
    if not mask.any():
        raise InputError("Draw a loop around an area.")
    if stroke is not Stroke.REPLACE:
        if view.outlined is None:
            raise InputError("There is no outline to correct yet. Click the lesion's centre, or trace it.")
        mask = corrected_outline(view.outlined.outline.mask, mask, stroke)
    return with_mask(model, view.picture, mask)


def with_mask(model: Model, picture: Picture, mask: ArrayLike) -> OpenView:
    inside = np.asarray(mask) > 0
    if inside.shape != picture.scan.shape or not inside.any():
        raise InputError(f"An outline must be a mask of shape {picture.scan.shape} that is not empty.")
    return with_outline(model, picture, Outline(centroid(inside), inside))


def with_outline(model: Model, picture: Picture, outline: Outline) -> OpenView:
    try:
        examination = model.examine(picture.scan, outline.mask)
    except ImageError as error:
        raise InputError(f"The lesion cannot be examined: {error}.") from None
    cautions = [*picture.cautions, *outline.doubts]
    if isinstance(model.base, SavedModel):
        if picture.in_project and examination.refusal:
            # A saved model scores a project from its features alone, and this opinion must be the same.
            examination = examination._replace(networks=None)
        if picture.flagged:
            cautions.insert(0, _FLAGGED)
        networks = examination.networks
        if model.base.frozen.recipe.feature_set == "deep" and networks and networks.training:
            cautions.append(_IN_SAMPLE)
    cautions += [_NO_SCALE if flag == UNCALIBRATED else flag for flag in examination.flags]
    size = lesion_size(picture.scan, outline.mask) if picture.scan.calibrated else None
    return OpenView(picture, Outlined(outline, to_curves(outline.mask), examination, size, cautions))


def rescaled(view: OpenView, spacing: Spacing | None) -> OpenView:
    """Give a picture that has no scale of its own the user's, or none again."""
    scan = replace(view.picture.scan.rescaled(spacing or ASSUMED_SPACING), calibrated=bool(spacing))
    return view._replace(picture=replace(view.picture, scan=scan))


def examined_again(model: Model, view: OpenView) -> OpenView:
    """Examine a view with another model, or after it was rescaled."""
    picture, outlined = view
    if outlined is None:
        return OpenView(picture)
    if outlined.outline.from_click:
        return click_on(model, picture, outlined.outline.centre)
    return with_outline(model, picture, outlined.outline)


def project_views(model: Model, project: Project, lesion: str) -> list[OpenView]:
    """Use the project's own outlines, so that the opinion is the one that a validation counts."""
    return [_project_view(model, project, view) for view in project.study.views_of.get(lesion, [])]


def _project_view(model: Model, project: Project, view: View) -> OpenView:
    scan, mark, centre = project.scan(view), project.mark(view), project.centre(view)
    picture = Picture(scan, view_fingerprints(project, [view]), view.simulated, view.flagged, in_project=True)
    if not centre or model.leaves_out(view):
        return OpenView(picture)
    if not mark or (project.status(view) is Status.PENDING and not mark.checked):
        return click_on(model, picture, centre)
    doubts = [] if mark.checked else _doubtful(mark.doubts)
    if mark.method in AUTOMATIC and mark.method != model.facts.method:
        doubts.append(f"outlined by '{mark.method}', not by the model's '{model.facts.method}'")
    return with_outline(model, picture, Outline(centre, from_runs(mark.runs, scan.shape), doubts))


def score_views(
    model: Model, name: str, views: Sequence[OpenView], prevalence: float | None = None
) -> ScoredLesion:
    """Score the views that are outlined, of which there must be one."""
    examined = [
        ExaminedView(number, outlined.examination, outlined.size, picture.simulated, outlined.cautions)
        for number, (picture, outlined) in enumerate(views, 1)
        if outlined
    ]
    fingerprints = [name for view in views for name in view.picture.fingerprints]
    return score_lesion(model, name, examined, fingerprints, prevalence)
