"""A lesion is open for scoring while the user clicks, corrects and adds views. Nothing here is stored."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.frozen_model import views as edits
from sonocadx.engine.frozen_model.builtin import BuiltinModel
from sonocadx.engine.frozen_model.evidence import evidence_tint
from sonocadx.engine.frozen_model.model import Model
from sonocadx.engine.frozen_model.opinion import ScoredLesion
from sonocadx.engine.frozen_model.saved import SavedModel
from sonocadx.engine.frozen_model.similar_lesions import Similar, similar_lesions
from sonocadx.engine.frozen_model.views import OpenView, Picture
from sonocadx.engine.outlining.editor import Stroke
from sonocadx.engine.storage.project import Project
from sonocadx.imaging.geometry import Point, Spacing
from sonocadx.imaging.io.calibration import spacing_from_ruler
from sonocadx.imaging.opinion.card import Accuracy
from sonocadx.imaging.outlines import Curve
from sonocadx.imaging.scan import ImageError, Pixels

MOST_VIEWS = 12


class Snapshot(NamedTuple):
    """This is all that a window shows, worked out beforehand and never changed."""

    model: Model
    accuracy: Sequence[Accuracy]
    views: Sequence[OpenView] = ()
    tints: Sequence[Pixels | None] = ()
    """Each shows what moved its view's score."""
    scored: ScoredLesion | None = None
    similar: Sequence[Similar] = ()
    can_undo: bool = False


class OpenLesion:
    """One thread at a time may use this. An edit that is refused changes nothing."""

    def __init__(self, project: Project | None = None) -> None:
        self._project = project
        self.prevalence: float | None = None
        self.views: list[OpenView] = []
        self._earlier: list[list[OpenView]] = []
        self._lesion = ""
        """This names the project's lesion, for as long as it has the project's own outlines."""

    @cached_property
    def model(self) -> Model:
        """This is the built-in model, until the user chooses another."""
        return BuiltinModel()

    def use_model(self, model: Model) -> None:
        if self._lesion and self._project:
            views = edits.project_views(model, self._project, self._lesion)
        else:
            views = [edits.examined_again(model, view) for view in self.views]
        self.model, self.views, self._earlier = model, views, []

    def state_prevalence(self, prevalence: float | None) -> None:
        self.prevalence = prevalence

    def open_pictures(self, pictures: Sequence[Picture]) -> None:
        self.views, self._earlier, self._lesion = [OpenView(picture) for picture in pictures], [], ""

    def open_images(self, paths: Sequence[Path]) -> None:
        """Close the last lesion first, so that its opinion cannot be taken for that of a file that failed."""
        self.open_pictures([])
        self.add_images(paths)
        self._earlier = []

    def add_images(self, paths: Sequence[Path]) -> None:
        if len(self.views) + len(paths) > MOST_VIEWS:
            raise InputError(f"Open the views of one lesion: {MOST_VIEWS} images at most.")
        self._change([*self.views, *(OpenView(edits.open_picture(path)) for path in paths)])

    def open_project_lesion(self, name: str) -> None:
        assert self._project is not None
        self.open_pictures([])
        self.views, self._lesion = edits.project_views(self.model, self._project, name), name

    def click(self, place: int, centre: Point) -> None:
        self._replace(place, edits.click_on(self.model, self.views[place].picture, centre))

    def draw(self, place: int, loop: Curve, stroke: Stroke) -> None:
        self._replace(place, edits.draw_on(self.model, self.views[place], loop, stroke))

    def set_spacing(self, place: int, spacing: Spacing | None) -> None:
        self._replace(place, edits.examined_again(self.model, edits.rescaled(self.views[place], spacing)))

    def calibrate(self, place: int, start: Point, end: Point, length_mm: float) -> None:
        """Set a picture's scale from a line along its depth ruler."""
        before = self.views[place].picture.scan.panes[0].spacing
        try:
            spacing = spacing_from_ruler(start, end, length_mm, before)
        except ImageError as error:
            raise InputError(f"The scale was not set: {error}.") from None
        self.set_spacing(place, spacing)

    def leave_out(self, place: int) -> None:
        self._replace(place, OpenView(self.views[place].picture))

    def undo(self) -> None:
        if self._earlier:
            self.views = self._earlier.pop()

    def snapshot(self, thumbnail: tuple[int, int]) -> Snapshot:
        model, scored = self.model, None
        if any(view.outlined for view in self.views):
            scored = edits.score_views(model, "", self.views, self.prevalence)
        opinion = scored.opinion if scored else None
        tints: list[Pixels | None] = [None] * len(self.views)
        similar = []
        if opinion and not isinstance(model.base, SavedModel):
            tints = [evidence_tint(view) for view in self.views]
        elif opinion and isinstance(model.base, SavedModel):
            similar = similar_lesions(model.base.frozen, self._project, opinion.scores.neighbours, thumbnail)
        return Snapshot(
            model=model,
            accuracy=model.accuracy(),
            views=self.views,
            tints=tints,
            scored=scored,
            similar=similar,
            can_undo=bool(self._earlier),
        )

    def _replace(self, place: int, view: OpenView) -> None:
        self._change([*self.views[:place], view, *self.views[place + 1 :]])

    def _change(self, views: list[OpenView]) -> None:
        if any(view.outlined for view in views):
            edits.score_views(self.model, "", views)  # Views of two training lesions are refused here.
        self._earlier.append(self.views)
        self.views, self._lesion = views, ""
