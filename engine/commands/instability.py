"""`sonocadx instability` measures the repeatability of a model that was retrained elsewhere."""

from argparse import ArgumentParser, Namespace
from contextlib import closing, nullcontext
from pathlib import Path

from sonocadx.engine.commands.console import Output, outcome_output, with_progress
from sonocadx.engine.commands.repeatability import results_output
from sonocadx.engine.commands.subgroup_flags import add_subgroup_flags
from sonocadx.engine.repeatability.elsewhere import prediction_settings, study_predictions
from sonocadx.engine.repeatability.results import Results
from sonocadx.engine.storage.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "predictions",
        type=Path,
        metavar="PREDICTIONS.csv",
        help="case,run,score, with optional label, patient and in_training. "
        "A run named original is the reference",
    )
    add(
        "--threshold",
        type=float,
        metavar="T",
        help="the least score that is positive (default: set by --sensitivity; 0.5 without labels)",
    )
    add("--sensitivity", type=float, default=0.9, metavar="P", help="the target sensitivity (default: 0.9)")
    add(
        "--project",
        type=Path,
        metavar="PROJECT",
        help="take the pathology and patients from this project, and store the result beside its images",
    )
    add_subgroup_flags(parser)


def run(options: Namespace) -> Output:
    settings = prediction_settings(
        options.predictions, options.threshold, options.sensitivity, options.where, options.by
    )
    with closing(Project(options.project)) if options.project else nullcontext() as project:
        found = with_progress(study_predictions(settings, project))
    return results_output(found, options.json) if isinstance(found, Results) else outcome_output(found)
