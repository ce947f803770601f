"""`sonocadx variability` splits a score's variance by its source."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, outcome_output, warn, with_progress
from sonocadx.engine.commands.ensemble_flags import add_training, training_of
from sonocadx.engine.commands.flags import jobs_of
from sonocadx.engine.commands.subgroup_flags import add_subgroup_flags
from sonocadx.engine.repeatability.warmup import warm_up_for, when_compiling
from sonocadx.engine.results.analysis import Options
from sonocadx.engine.storage.project import Project
from sonocadx.engine.variability.analysis import VARIABILITY
from sonocadx.engine.variability.overlay_picture import check_overlay, write_overlay
from sonocadx.engine.variability.run import lesion_overlays
from sonocadx.engine.variability.settings import Settings
from sonocadx.engine.variability.tables import lesions_table


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add(
        "--jitter",
        type=float,
        metavar="MM",
        help="click this far from each centre (default: readers' clicks)",
    )
    for flag, default, about in (
        ("--clicks", Settings.clicks, "jittered clicks in each view"),
        ("--training-sets", Settings.training_sets, "bootstrap samples"),
        ("--starts", Settings.starts, "random starts for each"),
    ):
        add(flag, type=int, default=default, metavar="N", help=f"{about} (default: {default})")
    add("--overlay", nargs=2, metavar=("LESION", "FILE.png"), help="draw a lesion's outlines on its scans")
    add_training(parser)
    add_subgroup_flags(parser)


def run(options: Namespace) -> Output:
    settings = Settings(
        jitter_mm=options.jitter,
        clicks=options.clicks,
        training_sets=options.training_sets,
        starts=options.starts,
        where=options.where,
        by=options.by,
        **training_of(options),
    )
    with when_compiling(warn), closing(Project(options.project)) as project:
        if options.overlay:
            check_overlay(project, lesion := options.overlay[0], picture := Path(options.overlay[1]))
        warm_up_for(settings.classifier)
        outcome = with_progress(VARIABILITY.run(project, settings, Options(n_jobs=jobs_of(options)))).outcome
        if options.overlay:
            write_overlay(picture, lesion_overlays(project, outcome, lesion))
    return outcome_output(outcome._replace(tables=[*outcome.tables[:-1], lesions_table(outcome.document)]))
