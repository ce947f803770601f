"""A model scores one clicked image, a table of clicks, or every marked lesion of a project."""

from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.frozen_model.model import Model
from sonocadx.engine.frozen_model.opinion import ScoredLesion
from sonocadx.engine.frozen_model.project_scores import score_project
from sonocadx.engine.frozen_model.views import OpenView, click_on, open_picture, score_views
from sonocadx.engine.storage.access import project_or_table
from sonocadx.engine.storage.project import Project
from sonocadx.engine.tables.clicks import Click, read_clicks
from sonocadx.engine.tables.values import Names
from sonocadx.imaging.geometry import Point, Spacing

_IMAGE_SUFFIXES = (".dcm", ".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff")


class ScoredLesions(NamedTuple):
    lesions: list[ScoredLesion]
    notes: list[str]


def click_image(model: Model, path: Path, centre: Point, spacing: Spacing | None = None) -> OpenView:
    picture = open_picture(path, spacing)
    try:
        return click_on(model, picture, centre)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def score_source(
    model: Model, path: Path, prevalence: float | None = None, n_jobs: int | None = None
) -> Job[ScoredLesions]:
    """Score a project or a table of clicks."""
    with project_or_table(path) as source:
        if isinstance(source, Project):
            scored = yield from score_project(model, source, prevalence, n_jobs)
            absent = Counter(scored.left_out.values())
            notes = [f"Left out: {count_of(count, 'lesion')}, {reason}." for reason, count in absent.items()]
            return ScoredLesions(scored.lesions, notes + scored.notes)
    if path.suffix.lower() in _IMAGE_SUFFIXES:
        raise InputError(f"{path}: give the lesion's centre in this image with --at X,Y.")
    return ScoredLesions((yield from _score_clicks(model, path, prevalence, n_jobs)), [])


def _score_clicks(
    model: Model, path: Path, prevalence: float | None, n_jobs: int | None
) -> Job[list[ScoredLesion]]:
    """Rows with the same `case` are views of one lesion. Any other is a lesion, called by its row."""
    table, clicks = read_clicks(path)
    names = Names(table, "case")
    lesions: dict[str | int, list[Click]] = defaultdict(list)
    for click in clicks:
        lesions[names(click.row) or click.row.number].append(click)

    def clicked(click: Click) -> OpenView:
        try:
            return click_on(model, open_picture(click.image, click.spacing), click.centre)
        except InputError as error:
            raise table.error(click.row, str(error).removesuffix(".")) from None

    def score(key: str | int) -> ScoredLesion:
        name = key if isinstance(key, str) else f"row {key}"
        return score_views(model, name, [clicked(click) for click in lesions[key]], prevalence)

    scored = []
    with closing(in_parallel(score, lesions, n_jobs)) as results:
        for lesion in results:
            scored.append(lesion)
            yield Progress("Scoring", len(scored), len(lesions))
    return scored
