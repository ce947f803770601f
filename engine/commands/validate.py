"""`sonocadx validate` tests a model against the pathology of a project or a features table."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.commands.console import Output, outcome_output, with_progress
from sonocadx.engine.commands.ensemble_flags import add_model, add_prevalence
from sonocadx.engine.commands.flags import add_keep_flagged, jobs_of
from sonocadx.engine.commands.subgroup_flags import add_subgroup_flags
from sonocadx.engine.frozen_model.catalogue import open_model
from sonocadx.engine.results.analysis import Options
from sonocadx.engine.storage.access import project_or_table
from sonocadx.engine.validation.analysis import VALIDATION
from sonocadx.engine.validation.settings import Settings


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    add = parser.add_argument
    add("source", type=Path, metavar="PROJECT|FEATURES.csv", help="the lesions, with their pathology")
    add_prevalence(parser)
    add(
        "--on", type=Path, metavar="OTHER", help="score this project or table, and keep the result in PROJECT"
    )
    add_subgroup_flags(parser)
    add_keep_flagged(parser)


def run(options: Namespace) -> Output:
    open_model(options.model)  # A bad file is refused before any view is outlined.
    settings = Settings(
        model=options.model,
        cohort=str(options.on.resolve()) if options.on else "",
        prevalence=options.prevalence,
        where=options.where,
        by=options.by,
        keep_flagged=options.keep_flagged,
    )
    with project_or_table(options.source) as source:
        job = VALIDATION.run(source, settings, Options(n_jobs=jobs_of(options)))
        return outcome_output(with_progress(job).outcome)
