"""These methods give a project's contents as data frames and arrays."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sonocadx.engine.api.base import StudyBase, names
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.observer.readings import project_ratings
from sonocadx.engine.outlining.outline import outline_pending
from sonocadx.engine.project import frames
from sonocadx.engine.repeatability.inputs import project_table
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import View
from sonocadx.engine.study.runs import Settings
from sonocadx.imaging.outlines import from_runs


class FrameMethods(StudyBase):
    def lesions(self) -> pd.DataFrame:
        """Give a row for each lesion: case, patient, label, age, histology, verification and views."""
        with self._opened() as project:
            return frames.lesion_frame(project.study, project.truth)

    def features(self, feature_set: str = "classic", *, inputs: Sequence[str] = ("image",)) -> pd.DataFrame:
        """Give a row for each view that an analysis would use: case, label, patient, then the features."""
        with self._opened() as project:
            table, _ = finish(project_table(project, Settings(feature_set=feature_set, inputs=names(inputs))))
        return frames.feature_frame(table)

    def readings(self) -> pd.DataFrame:
        """Give a row for each unaided answer, with the columns of a ratings table."""
        with self._opened() as project:
            return frames.rating_frame(project_ratings(project))

    def image(self, case: str, view: int = 0) -> NDArray[np.uint8]:
        """Give the pixels of a lesion's view, counted from 0. Of a loop, it is the frame that is measured."""
        with self._opened() as project:
            return np.array(project.scan(_view_of(project, case, view)).pixels)

    def outline(self, case: str, view: int = 0) -> NDArray[np.bool_] | None:
        """Give a view's outline as a mask of the image's size, or None if the view has none."""
        with self._opened() as project:
            wanted = _view_of(project, case, view)
            if not project.read_only:
                finish(outline_pending(project))
            mark = project.mark(wanted)
            return from_runs(mark.runs, project.scan(wanted).pixels.shape[:2]) if mark else None

    def spacing(self, case: str, view: int = 0) -> tuple[float, float] | None:
        """Give a pixel's depth and width in millimetres at the lesion, or None if the view has no scale."""
        with self._opened() as project:
            wanted = _view_of(project, case, view)
            scan, centre = project.scan(wanted), project.centre(wanted)
        if not scan.calibrated:
            return None
        spacing = scan.spacing_at(centre) if centre else scan.panes[0].spacing
        return spacing.depth_mm, spacing.width_mm


def _view_of(project: Project, case: str, place: int) -> View:
    views = project.study.views_of.get(case)
    if not views:
        raise InputError(f"{project.path}: there is no lesion '{case}' with an image.")
    if not 0 <= place < len(views):
        raise InputError(f"{project.path}: the views of '{case}' are numbered 0 to {len(views) - 1}.")
    return views[place]
