"""These save, apply, validate and recalibrate a model. `"builtin"` names the one that comes with sonocadx."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sonocadx.engine.api.base import FilePath, StudyBase, full_path, workers
from sonocadx.engine.api.result import Result
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.frozen_model import views
from sonocadx.engine.frozen_model.catalogue import open_model
from sonocadx.engine.frozen_model.json import model_document, opinions_document
from sonocadx.engine.frozen_model.model import Model
from sonocadx.engine.frozen_model.opinion_pdf import opinion_sheet, save_sheet
from sonocadx.engine.frozen_model.opinion_words import opinions_text
from sonocadx.engine.frozen_model.recalibrate import recalibrate_to
from sonocadx.engine.frozen_model.saved import SavedModel
from sonocadx.engine.frozen_model.score import ScoredLesions, score_source
from sonocadx.engine.results.analysis import Options
from sonocadx.engine.storage.access import project_or_table
from sonocadx.engine.study.frozen import BUILTIN, Recipe, check_prevalence, is_builtin
from sonocadx.engine.tables.clicks import MAX_SPACING_MM, MIN_SPACING_MM
from sonocadx.engine.validation.analysis import VALIDATION
from sonocadx.engine.validation.settings import Settings
from sonocadx.imaging.geometry import Point, Spacing


class Opinions:
    """These are a model's opinions of lesions, for research and not diagnosis. `print` shows their table."""

    def __init__(self, model: Model, scored: ScoredLesions, prevalence: float | None) -> None:
        self._model, self._scored, self._prevalence = model, scored, prevalence

    @cached_property
    def json(self) -> dict[str, Any]:
        """This is everything that `sonocadx score` prints with `--json`."""
        return opinions_document(self._model, *self._scored, self._prevalence)

    @cached_property
    def cases(self) -> pd.DataFrame:
        """This data frame has a row for each lesion, with columns such as `probability.value`."""
        return pd.json_normalize(self.json["lesions"])

    def __repr__(self) -> str:
        return opinions_text(self._model, self._scored.lesions, self._prevalence)


def score(
    model: FilePath,
    source: FilePath | ArrayLike | Sequence[FilePath | ArrayLike],
    *,
    at: tuple[float, float] | Sequence[tuple[float, float]] | None = None,
    outline: ArrayLike | Sequence[ArrayLike] | None = None,
    spacing: float | None = None,
    prevalence: float | None = None,
    pdf: FilePath | None = None,
    n_jobs: int | None = None,
) -> Opinions:
    """Give a model's opinion of a project, a table of clicks or one lesion, as `sonocadx score` does.

    A lesion is an image's file or its 8-bit array, with its centre `at` (x, y) or a mask as its `outline`.
    For several views, give lists of them. `spacing` is a pixel's size in mm, where an image has no scale.
    """
    check_prevalence(prevalence)
    opened = open_model(_model_name(model))
    if at is None and outline is None:
        if not isinstance(source, str | PathLike) or spacing or pdf:
            raise InputError("For an image, give the lesion's centre as at=(x, y), or its outline.")
        scored = finish(score_source(opened, full_path(source), prevalence, workers(n_jobs)))
        return Opinions(opened, scored, prevalence)
    if at is not None and outline is not None:
        raise InputError("Give the lesion's centre or its outline, not both.")
    marks: Any = outline if at is None else at
    images: Any = source
    if not isinstance(source, list | tuple):
        images, marks = [source], [marks]
    if not images or len(images) != len(marks):
        raise InputError("Give one centre or outline for each image.")
    pictures = [_picture(image, spacing) for image in images]
    outlined = [
        views.with_mask(opened, picture, mark)
        if at is None
        else views.click_on(opened, picture, _centre(mark))
        for picture, mark in zip(pictures, marks, strict=True)
    ]
    lesion = views.score_views(opened, "image", outlined, prevalence)
    if pdf:
        save_sheet(full_path(pdf), opinion_sheet(opened, lesion, outlined))
    return Opinions(opened, ScoredLesions([lesion], []), prevalence)


def describe_model(model: FilePath = BUILTIN) -> dict[str, Any]:
    """Give a model's training, thresholds and measured accuracy."""
    return model_document(open_model(_model_name(model)))


def freeze(
    source: FilePath,
    out: FilePath,
    *,
    classifier: str = Recipe.classifier,
    members: int = Recipe.members,
    feature_set: str = Recipe.feature_set,
    select: int | None = None,
    sensitivity: float = Recipe.sensitivity,
    specificity: float = Recipe.specificity,
    where: str = "",
    by_patient: bool = False,
    keep_flagged: bool = False,
    seed: int = 0,
    n_jobs: int | None = None,
) -> dict[str, Any]:
    """Train a model on a project or a features table and save it, as `sonocadx freeze` does."""
    from sonocadx.engine.frozen_model.freeze import freeze_to

    recipe = Recipe(
        classifier=classifier.lower(),
        members=members,
        seed=seed,
        feature_set=feature_set,
        select=select,
        by_patient=by_patient,
        keep_flagged=keep_flagged,
        sensitivity=sensitivity,
        specificity=specificity,
    )
    with project_or_table(full_path(source)) as opened:
        frozen = finish(freeze_to(full_path(out), opened, recipe, workers(n_jobs), where=where))
    return {"model": model_document(SavedModel(frozen)), "notes": list(frozen.notes)}


def validate(
    model: FilePath,
    source: FilePath,
    *,
    on: FilePath | None = None,
    prevalence: float | None = None,
    where: str = "",
    by: str = "",
    keep_flagged: bool = False,
    n_jobs: int | None = None,
) -> Result:
    """Test a model on a project or a features table, as `sonocadx validate` does.

    With `on`, that other project or table is scored, and the project `source` only keeps the result.
    """
    settings = Settings(
        model=_model_name(model),
        cohort=str(full_path(on)) if on else "",
        prevalence=prevalence,
        where=where,
        by=by,
        keep_flagged=keep_flagged,
    )
    with project_or_table(full_path(source)) as opened:
        return Result(VALIDATION, finish(VALIDATION.run(opened, settings, Options(n_jobs=workers(n_jobs)))))


def recalibrate(
    model: FilePath,
    source: FilePath,
    out: FilePath,
    *,
    sensitivity: float | None = None,
    specificity: float | None = None,
    where: str = "",
    keep_flagged: bool = False,
    n_jobs: int | None = None,
) -> dict[str, Any]:
    """Fit a model's probabilities and thresholds to a site's lesions, as `sonocadx recalibrate` does."""
    with project_or_table(full_path(source)) as opened:
        job = recalibrate_to(
            full_path(out),
            open_model(_model_name(model)),
            opened,
            sensitivity=sensitivity,
            specificity=specificity,
            where=where,
            keep_flagged=keep_flagged,
            n_jobs=workers(n_jobs),
        )
        recalibrated, notes = finish(job)
    return {"model": model_document(recalibrated), "notes": notes}


class ModelMethods(StudyBase):
    def freeze(self, out: FilePath, **options: Any) -> dict[str, Any]:
        """Train a model on this project and save it. The options are those of `sonocadx.freeze`."""
        return freeze(self.path, out, **options)

    def score(self, model: FilePath = BUILTIN, **options: Any) -> Opinions:
        """Give a model's opinion of every marked lesion. The options are those of `sonocadx.score`."""
        return score(model, self.path, **options)

    def validate(self, model: FilePath = BUILTIN, **options: Any) -> Result:
        """Test a model, and keep the result here. The options are those of `sonocadx.validate`."""
        return validate(model, self.path, **options)

    def recalibrate(self, model: FilePath, out: FilePath, **options: Any) -> dict[str, Any]:
        """Fit a model to this project and save it. The options are those of `sonocadx.recalibrate`."""
        return recalibrate(model, self.path, out, **options)


def _model_name(model: FilePath) -> str:
    return BUILTIN if is_builtin(str(model)) else str(full_path(model))


def _centre(at: Any) -> Point:
    if np.shape(at) != (2,) or not np.isfinite(at).all():
        raise InputError(f"A centre is (x, y) in pixels, such as (210, 148), not {at!r}.")
    return Point(row=float(at[1]), column=float(at[0]))


def _picture(image: Any, size_mm: float | None) -> views.Picture:
    if size_mm is not None and not MIN_SPACING_MM <= size_mm <= MAX_SPACING_MM:
        raise InputError(f"A pixel's size must be from {MIN_SPACING_MM} to {MAX_SPACING_MM:g} mm.")
    spacing = Spacing(size_mm, size_mm) if size_mm else None
    if isinstance(image, str | PathLike):
        return views.open_picture(Path(image).expanduser(), spacing)
    return views.picture_of(np.asarray(image), spacing)
