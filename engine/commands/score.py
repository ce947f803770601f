"""`sonocadx score`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from math import isfinite
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.commands.ensemble_flags import add_model
from sonocadx.engine.commands.flags import jobs_of
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import NOTICE, SIMULATED
from sonocadx.engine.frozen_model.opinion import Scorer
from sonocadx.engine.frozen_model.opinion_tables import (
    model_document,
    model_table,
    opinions_table,
    scored_document,
    warnings,
)
from sonocadx.engine.frozen_model.score_image import Scored, score_clicks, score_image, score_project
from sonocadx.engine.repeatability.warmup import when_compiling
from sonocadx.engine.storage.access import project_or_table
from sonocadx.engine.storage.model_file import read_model
from sonocadx.engine.storage.project import Project
from sonocadx.engine.tables.clicks import MAX_SPACING_MM, MIN_SPACING_MM
from sonocadx.imaging.geometry import Point, Spacing


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add = parser.add_argument
    add(
        "source",
        type=Path,
        nargs="?",
        metavar="CLICKS.csv|IMAGE|PROJECT",
        help="without it, describe the model",
    )
    add("--at", type=_point, metavar="X,Y", help="the lesion's centre in an IMAGE, in pixels")
    add("--spacing", type=_spacing, metavar="MM", help="the size of a pixel, for an IMAGE with no scale")


def _point(text: str) -> Point:
    try:
        x, y = map(float, text.split(","))
        if isfinite(x + y):
            return Point(y, x)
    except ValueError:
        pass
    raise ArgumentTypeError(f"'{text}' is not column,row, such as 210,148")


def _spacing(text: str) -> Spacing:
    try:
        if MIN_SPACING_MM <= (size := float(text)) <= MAX_SPACING_MM:
            return Spacing(size, size)
    except ValueError:
        pass
    raise ArgumentTypeError(f"'{text}' is not a size from {MIN_SPACING_MM} to {MAX_SPACING_MM:g} mm")


def run(options: Namespace) -> Output:
    if (options.spacing and not options.at) or (options.at and not options.source):
        raise InputError("--at and --spacing are for one image: sonocadx score MODEL IMAGE --at X,Y.")
    model = read_model(options.model)
    scorer = Scorer(model, options.prevalence)
    document = {"model": model_document(model, scorer.prevalence)}
    if not options.source:
        return Output(document, f"{model_table(model)}\n\n{NOTICE}")
    with when_compiling(warn):
        lesions, notes = _score(scorer, options)
    warn(*notes, *(f"{one.name}: {warning}" for one in lesions for warning in warnings(model, one)))
    heading = str(model) + f" · {SIMULATED}" * any(one.simulated for one in lesions)
    return Output(
        document | {"lesions": [scored_document(model, one) for one in lesions], "notes": notes},
        f"{heading}\n\n{opinions_table(model, lesions, scorer.prevalence)}\n\n{NOTICE}",
    )


def _score(scorer: Scorer, options: Namespace) -> tuple[list[Scored], list[str]]:
    if options.at:
        return [score_image(scorer, options.source, options.at, options.spacing)], []
    with project_or_table(options.source) as source:
        if isinstance(source, Project):
            return with_progress(score_project(scorer, source, jobs_of(options)))
        if source.suffix.lower() in (".dcm", ".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"):
            raise InputError(f"{source}: give the lesion's centre in this image with --at X,Y.")
        return with_progress(score_clicks(scorer, source, jobs_of(options))), []
