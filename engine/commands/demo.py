"""`sonocadx demo`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.commands.console import Output, with_progress
from sonocadx.engine.commands.flags import add_seed
from sonocadx.engine.commands.intake import report
from sonocadx.engine.project.demo import write_demo


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    add_seed(parser)


def run(options: Namespace) -> Output:
    return report(with_progress(write_demo(options.project, options.seed)), simulated=True)
