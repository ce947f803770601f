"""`sonocadx repeatability` retrains classifiers on bootstrap samples, and says how far their answers move."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.commands.flags import add_features, jobs_of
from sonocadx.engine.commands.study_flags import add_study_flags, study_fields
from sonocadx.engine.commands.subgroup_flags import add_subgroup_flags
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import NOTICE, some
from sonocadx.engine.repeatability.json import repeatability_document
from sonocadx.engine.repeatability.results import Results
from sonocadx.engine.repeatability.run import study_repeatability
from sonocadx.engine.repeatability.subgroups import breakdown
from sonocadx.engine.repeatability.tables import all_tables
from sonocadx.engine.repeatability.warmup import warm_up_for, when_compiling
from sonocadx.engine.repeatability.wording import finding, headline, notes
from sonocadx.engine.results.subgroups import subgroup_summary
from sonocadx.engine.storage.access import project_or_table
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.runs import Protocol, Settings


def add_arguments(parser: ArgumentParser) -> None:
    add_study_flags(parser)
    add_features(parser)
    add_subgroup_flags(parser)
    add = parser.add_argument
    add(
        "--protocol",
        action="append",
        default=[],
        metavar="N:I",
        help="n lesions retrained I times; repeatable (default: N:1000, N:500, N/2:1000 and N/5:2500)",
    )
    add("--resamples", type=Path, metavar="FILE.csv", help="use these training sets in place of random ones")
    add("--specificity", type=float, default=0.9, metavar="P", help="the target specificity (default: 0.9)")
    add(
        "--threshold", action="append", default=[], metavar="NAME=T", help="a classifier's decision threshold"
    )
    add("--training-prevalence", type=float, metavar="P", help="the malignant share of each training set")
    add("--block-size", type=int, metavar="CASES", help="of the profile (default: 60, less in a small study)")


def run(options: Namespace) -> Output:
    n_jobs = jobs_of(options)
    with when_compiling(warn), project_or_table(options.source) as source:
        project, table = (source, None) if isinstance(source, Project) else (None, source)
        settings = _settings(options, source)
        warm_up_for(*settings.classifiers)
        results = with_progress(
            study_repeatability(
                settings, project, table, options.resamples, n_jobs, scheduler=options.scheduler
            )
        )
    return results_output(results, options.json)


def results_output(results: Results, as_json: bool) -> Output:
    """Only the form that is asked for is made, since the JSON lists every case."""
    warn(*notes(results))
    if as_json:
        return Output(repeatability_document(results), "")
    heading = [headline(results)]
    if names := results.run.table.names:
        heading.append(f"Features: {some(names, 20)}")
    found = [finding(results.main)]
    if by_subgroup := breakdown(results):
        found.append(subgroup_summary(by_subgroup))
    return Output(
        {}, "\n\n".join(map(str, ["\n".join(heading), " ".join(found), *all_tables(results), NOTICE]))
    )


def _settings(options: Namespace, source: Project | Path) -> Settings:
    if options.resamples and (
        options.protocol or options.by_patient or options.training_prevalence is not None
    ):
        raise InputError(
            "--resamples fixes the draws: leave out --protocol, --by-patient and --training-prevalence."
        )
    return Settings(
        protocols=tuple(map(Protocol.parse, options.protocol)),
        specificity=options.specificity,
        training_prevalence=options.training_prevalence,
        thresholds=dict(map(_threshold, options.threshold)),
        block_size=options.block_size,
        features=options.features,
        where=options.where,
        by=options.by,
        **study_fields(options, source),
    )


def _threshold(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip().lower(), float(value)
    except ValueError:
        raise InputError(f"The threshold '{text}' is not classifier=number, such as bnn=0.2.") from None
