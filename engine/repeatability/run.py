"""This module carries out the repeatability study, from a project or a table to stored results."""

import time
import uuid
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from sonocadx.engine.classifiers.refits import describe_estimator
from sonocadx.engine.cohort.confounding import confounding_warnings
from sonocadx.engine.core.arrays import Counts
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Paced
from sonocadx.engine.core.versions import versions_of
from sonocadx.engine.repeatability.batches import Passes
from sonocadx.engine.repeatability.bootstrap import Estimators
from sonocadx.engine.repeatability.checks import check_settings, patient_warnings, plan
from sonocadx.engine.repeatability.resamples_table import read_resamples
from sonocadx.engine.repeatability.results import Results, summarise
from sonocadx.engine.repeatability.sources import Loaded, load
from sonocadx.engine.storage.checkpoint_file import (
    checkpoint_key,
    discard_checkpoint,
    read_checkpoint,
    write_checkpoint,
)
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.records import Stamp, result_id
from sonocadx.engine.study.runs import JOINED, PROJECT, TABLE, Protocol, Run, RunInfo, Settings

CHECKPOINT_INTERVAL_S = 2.0
_LIVE_INTERVAL_S = 0.2
_RESUMED = "An interrupted run was resumed"


def study_repeatability(
    settings: Settings,
    project: Project | None = None,
    features: Path | None = None,
    resamples: Path | None = None,
    n_jobs: int | None = None,
    live: bool = False,
    author: str = "",
    scheduler: str | None = None,
    estimators: Estimators | None = None,
) -> Job[Results]:
    """Analyse a features table or, without one, the project's lesions. The run is stored in the project.

    With `live`, progress carries the `Results` so far, a few times a second. If the same run was interrupted
    before, it goes on from there.
    """
    check_settings(settings, estimators or ())
    source = features or project
    assert source is not None
    loaded = yield from load(source, settings, n_jobs)
    table, origin = loaded.table, TABLE if features else JOINED if settings.features else PROJECT
    counts = read_resamples(resamples, table) if resamples else None
    if counts is not None:
        settings = replace(settings, protocols=(Protocol(len(table.cases), len(counts)),))
    try:
        run = planned_run(loaded, settings, origin, author, estimators, counts)
    except InputError as error:
        file = features or settings.features
        raise InputError(f"{file}: {error}" if file else str(error)) from None
    if project and origin != TABLE:
        run = noted(run, *confounding_warnings(project, table.cases))
    if project and origin == PROJECT and "image" in settings.inputs:
        run = replace(run, info=run.info._replace(outline_methods=_outline_methods(project, table)))
    return (yield from carry_out(run, project, n_jobs, live, scheduler, estimators))


def planned_run(
    loaded: Loaded,
    settings: Settings,
    source: str,
    author: str = "",
    estimators: Estimators | None = None,
    resamples: Counts | None = None,
) -> Run:
    """Check that a run can be made, and give it without any iterations."""
    settings, notes = plan(loaded.table, settings, estimators or ())
    if resamples is None:
        notes += patient_warnings(loaded.table, settings)
    else:
        notes.append("The training sets were supplied in a table.")
    run = new_run(loaded._replace(notes=loaded.notes + notes), settings, source, author)
    described = {name: describe_estimator(estimator) for name, estimator in (estimators or {}).items()}
    return replace(run, info=run.info._replace(estimators=described), resamples=resamples)


def new_run(loaded: Loaded, settings: Settings, source: str, author: str) -> Run:
    # A path may hold a person's name, and breaks when folders move.
    settings = replace(
        settings,
        features=Path(settings.features).name,
        predictions=Path(settings.predictions).name,
        by=loaded.variable.name if loaded.variable else "",
    )
    info = RunInfo(
        id=_new_id(),
        stamp=Stamp.now(author),
        source=source,
        versions=library_versions(),
        inputs_hash=loaded.table.digest(),
        notes=loaded.notes,
    )
    return Run(info, settings, loaded.table, (), grouping=loaded.grouping)


def resume_run(
    project: Project,
    key: str,
    n_jobs: int | None = None,
    live: bool = False,
    author: str = "",
    scheduler: str | None = None,
) -> Job[Results]:
    """Finish one of `unfinished_runs`, with the inputs that it began with."""
    if not (run := read_checkpoint(project, key)):
        raise InputError(f"{project.path}: that interrupted run is no longer there.")
    notes = [note for note in run.info.notes if not note.startswith(_RESUMED)]
    info = run.info._replace(id=_new_id(), stamp=Stamp.now(author), versions=library_versions(), notes=notes)
    run = replace(run, info=info, iterations=(), tallies=())
    results = yield from carry_out(run, project, n_jobs, live, scheduler)
    if not project.read_only:
        discard_checkpoint(project, key)  # Other versions of the libraries made it, if it is still there.
    return results


def recount(
    run: Run, thresholds: Mapping[str, float], n_jobs: int | None = None, scheduler: str | None = None
) -> Job[Results]:
    """Give the same run, with its crossings counted at other decision thresholds."""
    run = replace(run, settings=replace(run.settings, thresholds=thresholds))
    if run.tallies:
        if run.info.estimators:
            raise InputError(
                "This run kept no outputs, and its classifier came from Python. Set the threshold there."
            )
        own = tuple({name: replace(tally) for name, tally in tallies.items()} for tallies in run.tallies)
        run = replace(run, tallies=own)
        # The partial results of a cancelled run have no counts to redo.
        if all(
            tally.counted and tally.counted.done == len(tally.counted.held)
            for tallies in own
            for tally in tallies.values()
        ):
            yield from Passes(run, n_jobs, scheduler).advance()
    return summarise(run)


def load_table(
    source: Project | Path, settings: Settings, n_jobs: int | None = None
) -> Job[tuple[FeatureTable, list[str]]]:
    """Give the features of a table or of a project's lesions, with notes on what was taken for granted."""
    loaded = yield from load(source, settings, n_jobs)
    return loaded.table, loaded.notes


def analyse_table(
    table: FeatureTable,
    settings: Settings,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    estimators: Estimators | None = None,
) -> Job[Results]:
    """Make a run that is not stored."""
    run = planned_run(Loaded(table, [], None), settings, TABLE, estimators=estimators)
    return (yield from carry_out(run, None, n_jobs, False, scheduler, estimators))


def carry_out(
    run: Run,
    project: Project | None,
    n_jobs: int | None,
    live: bool,
    scheduler: str | None,
    estimators: Estimators | None = None,
) -> Job[Results]:
    """Make a planned run's iterations, and store it. A user's estimator cannot be kept in a checkpoint."""
    if project and not estimators:
        run = _from_checkpoint(project, run)
    if project and project.read_only:
        run, project = noted(run, f"This run was not stored, because {project.read_only}."), None
    passes = Passes(run, n_jobs, scheduler, estimators)

    def checkpoint() -> None:
        # A disk that refuses this is no reason to stop. Saving the run will report it.
        with suppress(OSError, InputError):
            if project and passes.has_results and not estimators:
                write_checkpoint(project, passes.so_far())

    show = Paced(_LIVE_INTERVAL_S, 10, time.thread_time, at_once=True)
    keep = Paced(CHECKPOINT_INTERVAL_S, 30, time.monotonic, at_once=False)
    try:
        with closing(passes.advance()) as job:
            for progress in job:
                keep(checkpoint)
                shown = show(lambda: summarise(passes.so_far())) if live and passes.has_results else None
                stage = f"{progress.stage}, resumed" if run.iterations else progress.stage
                yield progress._replace(stage=stage, partial=shown)
        if project:
            project.save_run(passes.so_far())
    except BaseException:
        checkpoint()
        raise
    if project and not estimators:
        with suppress(OSError):  # The run is safe, so this must not hide it.
            discard_checkpoint(project, checkpoint_key(run))
    return summarise(passes.so_far())


def _from_checkpoint(project: Project, run: Run) -> Run:
    try:
        before = read_checkpoint(project, checkpoint_key(run))
    except InputError:
        return noted(run, "The checkpoint of an interrupted run was damaged, so the run began afresh.")
    if not before:
        return run
    done, total = (
        sum(map(len, before.iterations)),
        sum(protocol.iterations for protocol in run.settings.protocols),
    )
    run = replace(run, iterations=before.iterations, tallies=before.tallies)
    return noted(run, f"{_RESUMED} after {done:,} of {total:,} iterations. That changes no result.")


def noted(run: Run, *notes: str) -> Run:
    return replace(run, info=run.info._replace(notes=[*run.info.notes, *notes]))


def _new_id() -> str:
    return result_id(uuid.uuid4().hex[:4])


def _outline_methods(project: Project, table: FeatureTable) -> list[str]:
    cases = set(table.cases)
    marks = (project.mark(view) for view in project.study.views if view.lesion in cases)
    return sorted({mark.method.value for mark in marks if mark})


@cache
def library_versions() -> dict[str, str]:
    return versions_of("numpy", "numba", "scipy", "scikit-image", "scikit-learn")
