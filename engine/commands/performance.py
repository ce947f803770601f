"""`sonocadx performance` sets the readers' own judgements against the pathology."""

from argparse import ArgumentParser, Namespace

from sonocadx.engine.commands.console import Output, outcome_output, with_progress
from sonocadx.engine.commands.reading_flags import add_reading_flags, which_readings
from sonocadx.engine.performance.analysis import PERFORMANCE
from sonocadx.engine.performance.settings import CUTS, Settings
from sonocadx.engine.storage.access import project_or_table


def add_arguments(parser: ArgumentParser) -> None:
    add_reading_flags(parser)
    rule = parser.add_mutually_exclusive_group()
    rule.add_argument(
        "--cut",
        default="4a",
        metavar="|".join(CUTS),
        help="the least category that calls for biopsy (default: 4a)",
    )
    rule.add_argument(
        "--threshold", type=float, metavar="PERCENT", help="judge by likelihoods, with biopsy from this one"
    )
    add = parser.add_argument
    add(
        "--prevalence", type=float, metavar="P", help="give PPV and NPV at this share of cancers, such as 0.1"
    )
    add(
        "--session",
        default="",
        metavar="NAME",
        help="the session of the readers' mean (default: each one's first)",
    )


def run(options: Namespace) -> Output:
    settings = Settings(
        cut=options.cut,
        threshold=options.threshold,
        prevalence=options.prevalence,
        session=options.session,
        **which_readings(options),
    )
    with project_or_table(options.source) as source:
        return outcome_output(with_progress(PERFORMANCE.run(source, settings)).outcome)
