"""`sonocadx validate`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.commands.console import Output, outcome_output, warn, with_progress
from sonocadx.engine.commands.ensemble_flags import add_model
from sonocadx.engine.commands.flags import jobs_of
from sonocadx.engine.frozen_model.analysis import VALIDATION, Settings
from sonocadx.engine.repeatability.warmup import when_compiling
from sonocadx.engine.results.analysis import Options
from sonocadx.engine.storage.access import project_or_table
from sonocadx.engine.storage.model_file import read_model


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("source", type=Path, metavar="PROJECT|FEATURES.csv")


def run(options: Namespace) -> Output:
    read_model(options.model)  # A bad file is refused before any view is outlined.
    settings = Settings(str(options.model.resolve()), prevalence=options.prevalence)
    with when_compiling(warn), project_or_table(options.source) as source:
        job = VALIDATION.run(source, settings, Options(n_jobs=jobs_of(options)))
        return outcome_output(with_progress(job).outcome)
