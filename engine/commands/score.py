"""`sonocadx score` gives a model's opinion of clicked images or of a project's lesions."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from math import isfinite
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.commands.ensemble_flags import add_model, add_prevalence
from sonocadx.engine.commands.flags import jobs_of
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.frozen_model.catalogue import open_model
from sonocadx.engine.frozen_model.json import model_document, opinions_document
from sonocadx.engine.frozen_model.model import Model
from sonocadx.engine.frozen_model.model_words import model_text
from sonocadx.engine.frozen_model.opinion_pdf import opinion_sheet, save_sheet
from sonocadx.engine.frozen_model.opinion_words import image_model_warnings, lesion_warnings, opinions_text
from sonocadx.engine.frozen_model.score import ScoredLesions, click_image, score_source
from sonocadx.engine.frozen_model.views import score_views
from sonocadx.engine.study.frozen import check_prevalence
from sonocadx.engine.tables.clicks import MAX_SPACING_MM, MIN_SPACING_MM
from sonocadx.imaging.geometry import Point, Spacing


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add_prevalence(parser)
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
    add("--pdf", type=Path, metavar="FILE.pdf", help="save the opinion of an IMAGE as one page")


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
    if ((options.spacing or options.pdf) and not options.at) or (options.at and not options.source):
        raise InputError("--at, --spacing and --pdf are for one image: sonocadx score MODEL IMAGE --at X,Y.")
    check_prevalence(options.prevalence)
    model = open_model(options.model)
    warn(*image_model_warnings(model))
    if not options.source:
        return Output({"model": model_document(model, options.prevalence)}, model_text(model))
    lesions, notes = _score(model, options)
    warn(*notes, *(f"{lesion.name}: {text}" for lesion in lesions for text in lesion_warnings(model, lesion)))
    return Output(
        opinions_document(model, lesions, notes, options.prevalence),
        opinions_text(model, lesions, options.prevalence),
    )


def _score(model: Model, options: Namespace) -> ScoredLesions:
    if not options.at:
        return with_progress(score_source(model, options.source, options.prevalence, jobs_of(options)))
    views = [click_image(model, options.source, options.at, options.spacing)]
    lesion = score_views(model, "image", views, options.prevalence)
    if options.pdf:
        save_sheet(options.pdf, opinion_sheet(model, lesion, views))
    return ScoredLesions([lesion], [])
