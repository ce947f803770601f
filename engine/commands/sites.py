"""`sonocadx sites` leaves each site out in turn, and tests on it what was trained on the others."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.cohort.filters import WHERE_HELP
from sonocadx.engine.commands.console import Output, outcome_output, warn, with_progress
from sonocadx.engine.commands.flags import (
    add_jobs,
    add_keep_flagged,
    add_seed,
    jobs_of,
    whole_number,
)
from sonocadx.engine.repeatability.warmup import warm_up_for, when_compiling
from sonocadx.engine.results.analysis import Options
from sonocadx.engine.sites.analysis import SITES
from sonocadx.engine.sites.settings import CLASSIFIERS, Settings
from sonocadx.engine.storage.access import project_or_table
from sonocadx.engine.study.features import SET_NAMES


def add_arguments(parser: ArgumentParser) -> None:
    add, usual = parser.add_argument, Settings()
    add("source", type=Path, metavar="PROJECT|FEATURES.csv")
    add(
        "--by", default=usual.by, metavar="VARIABLE", help="what is left out, such as scanner (default: site)"
    )
    add("--where", default="", metavar="FILTER", help=WHERE_HELP)
    add("--classifier", type=str.lower, choices=CLASSIFIERS, default=usual.classifier, help="default: lda")
    add("--set", choices=SET_NAMES, default=usual.feature_set, help="a project's features (default: classic)")
    add("--select", type=int, metavar="K", help="keep K features, chosen afresh in each training set")
    add(
        "--iterations",
        type=whole_number,
        default=usual.iterations,
        metavar="I",
        help="retrainings (default: 200)",
    )
    add("--sensitivity", type=float, default=0.9, metavar="P", help="the target sensitivity (default: 0.9)")
    add_keep_flagged(parser)
    add_seed(parser)
    add_jobs(parser)


def run(options: Namespace) -> Output:
    settings = Settings(
        by=options.by,
        where=options.where,
        classifier=options.classifier,
        feature_set=options.set,
        select=options.select,
        iterations=options.iterations,
        sensitivity=options.sensitivity,
        keep_flagged=options.keep_flagged,
        seed=options.seed,
    )
    with when_compiling(warn), project_or_table(options.source) as source:
        warm_up_for(settings.classifier)
        result = with_progress(SITES.run(source, settings, Options(n_jobs=jobs_of(options))))
    return outcome_output(result.outcome)
