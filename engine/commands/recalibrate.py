"""`sonocadx recalibrate` fits a model's probabilities and thresholds to a site's own lesions."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.cohort.filters import WHERE_HELP
from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.commands.ensemble_flags import add_model
from sonocadx.engine.commands.flags import add_keep_flagged, jobs_of
from sonocadx.engine.frozen_model.catalogue import open_model
from sonocadx.engine.frozen_model.json import model_document
from sonocadx.engine.frozen_model.model_words import model_text, model_warnings
from sonocadx.engine.frozen_model.recalibrate import recalibrate_to
from sonocadx.engine.storage.access import project_or_table


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add = parser.add_argument
    add("source", type=Path, metavar="PROJECT|FEATURES.csv", help="the site's lesions, with their pathology")
    add("--out", type=Path, required=True, metavar="MODEL.sonomodel", help="the file to write")
    for measure in ("sensitivity", "specificity"):
        add(f"--{measure}", type=float, metavar="P", help="sets a threshold (default: the model's target)")
    add("--where", default="", metavar="FILTER", help=WHERE_HELP)
    add_keep_flagged(parser)


def run(options: Namespace) -> Output:
    given = open_model(options.model)
    with project_or_table(options.source) as source:
        job = recalibrate_to(
            options.out,
            given,
            source,
            sensitivity=options.sensitivity,
            specificity=options.specificity,
            where=options.where,
            keep_flagged=options.keep_flagged,
            n_jobs=jobs_of(options),
        )
        model, notes = with_progress(job)
    warn(*model_warnings(model), *notes)
    return Output({"model": model_document(model), "notes": notes}, model_text(model))
