"""`sonocadx agreement`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.agreement.analysis import AGREEMENT, Settings
from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.commands.flags import whole_number
from sonocadx.engine.core.wording import NOTICE
from sonocadx.engine.storage.access import project_or_table


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="PROJECT|RATINGS.csv")
    add("--truth", type=Path, metavar="FILE.csv", help="case, label and optionally age")
    add("--lexicon", metavar="birads4|birads5|FILE")
    add("--seed", type=whole_number, default=0, metavar="S", help="of overall κ's interval (default: 0)")
    add("--threshold", type=float, metavar="P", help="default: the first reading's 90 %% sensitivity")


def run(options: Namespace) -> Output:
    settings = Settings.of(options.truth, options.lexicon, options.seed, options.threshold)
    with project_or_table(options.source) as source:
        outcome = with_progress(AGREEMENT.run(source, settings)).outcome
    warn(*outcome.notes)
    return Output(AGREEMENT.json(outcome), "\n\n".join(map(str, [outcome.summary, *outcome.tables, NOTICE])))
