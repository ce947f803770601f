"""`sonocadx mrmc`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.commands.console import Output, outcome_output, with_progress
from sonocadx.engine.mrmc.analysis import AIDED_READING
from sonocadx.engine.mrmc.run import Settings
from sonocadx.engine.storage.access import project_or_table


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="PROJECT|TABLE.csv", help="reader, modality, case, label, score")
    add(
        "--modalities",
        nargs=2,
        default=(),
        metavar=("FIRST", "SECOND"),
        help="default: as the table has them",
    )
    add("--threshold", type=float, metavar="T", help="count a score of T or more as a positive decision")
    add(
        "--session",
        default="",
        metavar="NUMBER",
        help="a project's aided session (default: that with most answers)",
    )


def run(options: Namespace) -> Output:
    settings = Settings(tuple(options.modalities), options.threshold, options.session)
    with project_or_table(options.source) as source:
        return outcome_output(with_progress(AIDED_READING.run(source, settings)).outcome)
