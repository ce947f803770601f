"""`sonocadx resamples` writes our bootstrap draws, so that a model can be retrained on them elsewhere."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.cohort.filters import WHERE_HELP
from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.commands.flags import add_features, add_keep_flagged, add_seed, whole_number
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.repeatability.elsewhere import RESAMPLES_HEADER, draw_resamples
from sonocadx.engine.storage.access import project_or_table
from sonocadx.engine.study.runs import Settings
from sonocadx.engine.tables.writing import write_csv


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="PROJECT|FEATURES.csv")
    add(
        "--out",
        type=Path,
        required=True,
        metavar="FILE.csv",
        help="iteration,case,count: how often to train on each case. Test on those with a count of 0",
    )
    add("--iterations", type=whole_number, default=1000, metavar="I", help="default: 1000")
    add_seed(parser)
    add("--by-patient", action="store_true", help="draw whole patients, not lesions")
    add("--where", default="", metavar="FILTER", help=WHERE_HELP)
    add_features(parser)
    add_keep_flagged(parser)


def run(options: Namespace) -> Output:
    if options.out.resolve() in (options.source.resolve(), Path(options.features).resolve()):
        raise InputError(f"{options.out}: this would replace the table that is read. Choose another name.")
    settings = Settings(
        seed=options.seed,
        by_patient=options.by_patient,
        keep_flagged=options.keep_flagged,
        features=options.features,
        where=options.where,
    )
    with project_or_table(options.source) as source:
        drawn = with_progress(draw_resamples(source, settings, options.iterations))
    write_csv(options.out, RESAMPLES_HEADER, drawn.rows())
    warn(*drawn.notes)
    cases = len(drawn.table.cases)
    document = {
        "out": str(options.out),
        "iterations": options.iterations,
        "cases": cases,
        "seed": options.seed,
        "simulated": drawn.table.simulated,
        "notes": drawn.notes,
    }
    return Output(
        document,
        f"Wrote {count_of(options.iterations, 'training set')} of {count_of(cases, 'case')} to "
        f"{options.out}. Train on each, score the cases with a count of 0, and give the scores to 'sonocadx "
        "instability'.",
    )
