"""`sonocadx roc` gives the AUC of each score in a table, and compares them."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.commands.console import Output, outcome_output, with_progress
from sonocadx.engine.commands.subgroup_flags import add_subgroup_flags
from sonocadx.engine.roc.analysis import ROC
from sonocadx.engine.roc.run import Settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "scores",
        type=Path,
        metavar="SCORES.csv",
        help="case, label, optionally patient, then a column for each score or BI-RADS category",
    )
    add_subgroup_flags(parser)


def run(options: Namespace) -> Output:
    return outcome_output(with_progress(ROC.run(options.scores, Settings(options.where, options.by))).outcome)
