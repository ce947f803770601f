"""A saved model's training lesions are shown as pictures, where the open project has them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sonocadx.engine.frozen_model.opinion import Neighbour
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.frozen import FrozenModel
from sonocadx.engine.study.records import View
from sonocadx.imaging.scan import Pixels
from sonocadx.imaging.thumbnails import thumbnail

# Half the depth and width that is shown. It is the same for all, so that sizes compare.
_REACH_MM = 12, 16


class Similar(NamedTuple):
    neighbour: Neighbour
    lesion: str = ""
    """This is its name in the project, if it is there."""
    pixels: Pixels | None = None


def similar_lesions(
    model: FrozenModel, project: Project | None, neighbours: Sequence[Neighbour], within: tuple[int, int]
) -> list[Similar]:
    """Find them by their pixels, since another project may use the same names for other lesions."""
    if project is None:
        return [Similar(neighbour) for neighbour in neighbours]
    views = {
        model.pixels[view.fingerprint]: view
        for view in reversed(project.study.views)
        if view.fingerprint in model.pixels
    }
    return [
        Similar(neighbour, view.lesion, _close_up(project, view, within))
        if (view := views.get(neighbour.place))
        else Similar(neighbour)
        for neighbour in neighbours
    ]


def _close_up(project: Project, view: View, within: tuple[int, int]) -> Pixels:
    scan, centre = project.scan(view), project.centre(view)
    spacing = scan.spacing_at(centre)
    size = np.minimum(2 * np.divide(_REACH_MM, spacing), scan.shape).astype(int).clip(1)
    middle = np.divide(scan.shape, 2) if centre is None else np.array(centre)
    top, left = (middle - size / 2).clip(0, scan.shape - size).astype(int)
    return thumbnail(scan.pixels[top : top + size[0], left : left + size[1]], spacing, within)
