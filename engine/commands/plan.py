"""`sonocadx plan` says how many lesions a study, and its validation, would need."""

from argparse import ArgumentParser, Namespace

from sonocadx.engine.cohort.filters import WHERE_HELP
from sonocadx.engine.commands.console import Output, outcome_output, warn, with_progress
from sonocadx.engine.commands.flags import jobs_of
from sonocadx.engine.commands.study_flags import add_study_flags, study_fields
from sonocadx.engine.repeatability.warmup import warm_up_for, when_compiling
from sonocadx.engine.results.analysis import Options
from sonocadx.engine.sample_size.analysis import SAMPLE_SIZE
from sonocadx.engine.sample_size.settings import AIMS, SWEEPS, Settings, parse_prevalences, parse_sizes
from sonocadx.engine.storage.access import project_or_table


def add_arguments(parser: ArgumentParser) -> None:
    add, usual = parser.add_argument, Settings()
    targets = ", ".join(f"{aim.usual_target:g} for {name}" for name, aim in AIMS.items())
    add("--sweep", choices=SWEEPS, help="the sample size (default), or the training prevalence")
    add("--measure", choices=AIMS, default=usual.measure, help="mean σ / r (default), or an interval's width")
    add("--target", type=float, metavar="T", help=f"the most that the measure may be (default: {targets})")
    add("--sizes", default="", metavar="N,N", help="default: six, from an eighth of the cases to all")
    add("--prevalences", default="", metavar="P,P", help="default: 0.1 to 0.7")
    add(
        "--iterations",
        type=int,
        default=usual.iterations,
        metavar="I",
        help="of each study (default: %(default)s)",
    )
    add(
        "--subsets",
        type=int,
        default=usual.subsets,
        metavar="K",
        help="studies at each size (default: %(default)s)",
    )
    add(
        "--validation-width",
        type=float,
        default=usual.validation_width,
        metavar="W",
        help="of an outside validation's intervals for AUC and sensitivity (default: %(default)s)",
    )
    add("--validation-prevalence", type=float, metavar="P", help="its share of cancers (default: as here)")
    add("--where", default="", metavar="FILTER", help=WHERE_HELP)
    add_study_flags(parser)


def run(options: Namespace) -> Output:
    with when_compiling(warn), project_or_table(options.source) as source:
        settings = Settings(
            sweep=options.sweep or ("prevalence" if options.prevalences else "n"),
            sizes=parse_sizes(options.sizes),
            prevalences=parse_prevalences(options.prevalences),
            measure=options.measure,
            target=options.target,
            iterations=options.iterations,
            subsets=options.subsets,
            validation_width=options.validation_width,
            validation_prevalence=options.validation_prevalence,
            where=options.where,
            **study_fields(options, source),
        )
        warm_up_for(*settings.classifiers)
        job = SAMPLE_SIZE.run(source, settings, Options(n_jobs=jobs_of(options), scheduler=options.scheduler))
        return outcome_output(with_progress(job).outcome)
