"""`sonocadx agreement`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.agreement.analysis import Settings, run_agreement
from sonocadx.engine.agreement.json import agreement_document, all_tables
from sonocadx.engine.agreement.kappa_tables import headline, notes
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
        results = with_progress(run_agreement(source, settings))
    warn(*notes(results))
    text = "\n\n".join(map(str, [headline(results), *all_tables(results), NOTICE]))
    return Output(agreement_document(results) if options.json else {}, text)
