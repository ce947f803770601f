"""From a click on an image to a frozen model's opinion. Nothing here changes a project."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.frozen_model.comparability import (
    NETWORK,
    UNKNOWN_OUTLINES,
    network_digest,
    require_image_features,
    view_fingerprints,
)
from sonocadx.engine.frozen_model.opinion import Opinion, Scorer, project_opinions
from sonocadx.engine.importing.read_files import examine
from sonocadx.engine.outlining.one_click import outline_by
from sonocadx.engine.storage.image_file import fingerprint
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.frozen import FrozenModel
from sonocadx.engine.study.marks import AUTOMATIC, Method, Status
from sonocadx.engine.study.records import View
from sonocadx.engine.tables.clicks import Click, read_clicks
from sonocadx.engine.tables.values import Names
from sonocadx.imaging.features.classic import UNCALIBRATED
from sonocadx.imaging.features.sets import measure_set
from sonocadx.imaging.geometry import Mask, Point, Spacing
from sonocadx.imaging.outlines import Curve, from_runs, to_curves
from sonocadx.imaging.scan import ASSUMED_SPACING, ImageError, Scan

_FLAGGED = "colour flow or calipers, which spoil the features"
_NO_SCALE = "no scale, so a pixel was taken as 0.1 mm"


class Picture(NamedTuple):
    scan: Scan
    fingerprints: Sequence[str]
    simulated: bool
    cautions: Sequence[str] = ()
    scalable: bool = False
    """Whether it is for the user to say how large a pixel is."""


class Outlined(NamedTuple):
    centre: Point
    curves: list[Curve]
    values: tuple[float, ...]
    cautions: Sequence[str]


class Sight(NamedTuple):
    """One view of the lesion."""

    picture: Picture
    outlined: Outlined | None = None


class Scored(NamedTuple):
    name: str
    opinion: Opinion
    simulated: bool
    """Whether the images are."""
    cautions: Sequence[str] = ()


def open_picture(path: Path, spacing: Spacing | None = None) -> Picture:
    try:
        first, name, doppler, calipers = examine(path)
    except ImageError as error:
        raise InputError(f"{path}: {error}.") from None
    signs = {_FLAGGED: doppler or calipers, "a loop, of which this is the first frame": first.frames > 1}
    cautions = [caution for caution, seen in signs.items() if seen] + [first.warning] * bool(first.warning)
    scan, names = first.scan, [name, fingerprint(first.scan.pixels)]
    return Picture(scan.scaled(spacing), names, first.simulated, cautions, not scan.calibrated)


def click_on(model: FrozenModel, picture: Picture, centre: Point) -> Outlined:
    """Outline and measure, as the training lesions were."""
    require_image_features(model)
    try:
        outline, doubts = outline_by(Method(model.provenance.method), picture.scan, centre)
    except ImageError as error:
        raise InputError(f"The lesion cannot be outlined: {error}.") from None
    cautions = [f"doubtful outline ({doubt})" for doubt in doubts]
    if model.provenance.versions.get(NETWORK, network_digest()) != network_digest():
        cautions.append("outlined by another version of the network than the training lesions were")
    return _measured(model, picture, centre, outline, cautions)


def _measured(
    model: FrozenModel, picture: Picture, centre: Point, outline: Mask, doubts: list[str]
) -> Outlined:
    values, flags = measure_set(picture.scan, outline, model.recipe.feature_set)
    flagged = [_NO_SCALE if flag == UNCALIBRATED else flag for flag in flags]
    return Outlined(centre, to_curves(outline), values, [*picture.cautions, *doubts, *flagged])


def clicked_again(model: FrozenModel, sights: Sequence[Sight], spacing: Spacing | None) -> list[Sight]:
    """At the same centres, for another model or another size of pixel."""
    again = []
    for picture, outlined in sights:
        if picture.scalable:
            scan = replace(picture.scan.rescaled(spacing or ASSUMED_SPACING), calibrated=bool(spacing))
            picture = picture._replace(scan=scan)
        again.append(Sight(picture, outlined and click_on(model, picture, outlined.centre)))
    return again


def lesion_sights(model: FrozenModel, project: Project, lesion: str) -> list[Sight]:
    """With the project's own outlines, so that the opinion is the one that a validation counts."""
    require_image_features(model)
    return [_sight(model, project, view) for view in project.study.views_of.get(lesion, [])]


def _sight(model: FrozenModel, project: Project, view: View) -> Sight:
    scan, mark, centre = project.scan(view), project.mark(view), project.centre(view)
    picture = Picture(scan, view_fingerprints(project, [view]), view.simulated, [_FLAGGED] * view.flagged)
    if not centre or (view.flagged and not model.recipe.keep_flagged):
        return Sight(picture)
    if not mark or (project.status(view) is Status.PENDING and not mark.checked):
        return Sight(picture, click_on(model, picture, centre))
    doubts = [f"doubtful outline ({doubt})" for doubt in mark.doubts if not mark.checked]
    if mark.method in AUTOMATIC and mark.method != model.provenance.method:
        doubts.append(f"outlined by '{mark.method}', not by the model's '{model.provenance.method}'")
    return Sight(picture, _measured(model, picture, centre, from_runs(mark.runs, scan.shape), doubts))


def score_sights(scorer: Scorer, name: str, sights: Sequence[Sight]) -> Scored | None:
    """None until a view is outlined."""
    outlined = {number: sight.outlined for number, sight in enumerate(sights, 1) if sight.outlined}
    if not outlined:
        return None
    require_image_features(scorer.model)
    fingerprints = [one for sight in sights for one in sight.picture.fingerprints]
    opinion = scorer.opinion(np.array([one.values for one in outlined.values()]), fingerprints)
    cautions = [
        f"{f'View {number}' if len(sights) > 1 else 'The image'}: {'; '.join(one.cautions)}."
        for number, one in outlined.items()
        if one.cautions
    ]
    cautions += [UNKNOWN_OUTLINES] * (not scorer.model.provenance.outlines)
    return Scored(name, opinion, any(sight.picture.simulated for sight in sights), cautions)


def score_clicks(scorer: Scorer, path: Path, n_jobs: int | None = None) -> Job[list[Scored]]:
    """Rows with the same `case` are views of one lesion. Any other is a lesion, called by its row."""
    require_image_features(scorer.model)
    table, clicks = read_clicks(path)
    names = Names(table, "case")
    lesions: dict[tuple[str, int], list[Click]] = defaultdict(list)
    for click in clicks:
        name = names(click.row)
        lesions[name, 0 if name else click.row.number].append(click)

    def sight(click: Click) -> Sight:
        try:
            picture = open_picture(click.image, click.spacing)
            return Sight(picture, click_on(scorer.model, picture, click.centre))
        except InputError as error:
            raise table.error(click.row, str(error).removesuffix(".")) from None

    def score(key: tuple[str, int]) -> Scored | None:
        return score_sights(scorer, key[0] or f"row {key[1]}", list(map(sight, lesions[key])))

    scored: list[Scored] = []
    with closing(in_parallel(score, lesions, n_jobs)) as results:
        for result in filter(None, results):
            scored.append(result)
            yield Progress("Scoring", len(scored), len(lesions))
    return scored


def score_image(scorer: Scorer, path: Path, centre: Point, spacing: Spacing | None = None) -> Scored:
    picture = open_picture(path, spacing)
    try:
        sight = Sight(picture, click_on(scorer.model, picture, centre))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    scored = score_sights(scorer, "image", [sight])
    assert scored is not None
    return scored


def score_project(
    scorer: Scorer, project: Project, n_jobs: int | None = None
) -> Job[tuple[list[Scored], list[str]]]:
    opinions, notes = yield from project_opinions(scorer, project, n_jobs)
    return [Scored(name, opinion, project.study.simulated) for name, opinion in opinions.items()], notes
