"""`sonocadx agreement` measures how far readings agree, and what that does to a classifier."""

from argparse import ArgumentParser, Namespace

from sonocadx.engine.agreement.analysis import AGREEMENT
from sonocadx.engine.agreement.run import Settings
from sonocadx.engine.agreement.wording import study_size
from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.commands.flags import whole_number
from sonocadx.engine.commands.reading_flags import add_reading_flags, which_readings
from sonocadx.engine.core.wording import NOTICE, SIMULATED
from sonocadx.engine.storage.access import project_or_table


def add_arguments(parser: ArgumentParser) -> None:
    add_reading_flags(parser)
    add = parser.add_argument
    add("--seed", type=whole_number, default=0, metavar="S", help="of the resampled intervals (default: 0)")
    add(
        "--threshold",
        type=float,
        metavar="P",
        help="the classifier's decision threshold (default: that of 90 %% sensitivity in the first reading)",
    )


def run(options: Namespace) -> Output:
    settings = Settings(seed=options.seed, threshold=options.threshold, **which_readings(options))
    with project_or_table(options.source) as source:
        result = with_progress(AGREEMENT.run(source, settings))
    outcome = result.outcome
    assert result.found
    size = study_size(result.found.overall.answers)
    warn(*outcome.notes)
    parts = [f"{SIMULATED} · {size}" if outcome.simulated else size, outcome.summary, *outcome.tables, NOTICE]
    return Output(AGREEMENT.full_json(result), "\n\n".join(map(str, parts)))
