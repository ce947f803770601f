"""`sonocadx compare` sets two stored results side by side, or a result and a variable."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, outcome_output, with_progress
from sonocadx.engine.commands.subgroup_flags import add_subgroup_flags
from sonocadx.engine.comparison.settings import Settings
from sonocadx.engine.project.stored_results import COMPARISON
from sonocadx.engine.storage.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add(
        "first",
        metavar="FIRST",
        help="a stored result's ID or name, or 'latest'; add :bnn, say, to choose a model",
    )
    add("second", metavar="SECOND", help="likewise, or a variable such as birads")
    add("--prevalence", type=float, metavar="P", help="for PPV and NPV (default: that of the shared lesions)")
    add_subgroup_flags(parser)


def run(options: Namespace) -> Output:
    settings = Settings(options.first, options.second, options.prevalence, options.where, options.by)
    with closing(Project(options.project)) as project:
        return outcome_output(with_progress(COMPARISON.run(project, settings)).outcome)
