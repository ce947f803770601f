"""The repeatability study, from a project or a features table to stored results."""

import time
import uuid
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from sonocadx.engine.arrays import Counts
from sonocadx.engine.errors import InputError
from sonocadx.engine.jobs import Job, Progress, in_parallel
from sonocadx.engine.reports.results import Results, summarise
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.records import Stamp
from sonocadx.engine.study.runs import Iterations, Protocol, Run, RunInfo, Settings
from sonocadx.engine.tables.features import read_features
from sonocadx.engine.tables.resamples import read_resamples
from sonocadx.engine.workflows.bootstrap import MODELS, Bootstrap, Estimators
from sonocadx.engine.workflows.planning import check_settings, plan

_LIVE_INTERVAL_S = 0.2


def study_repeatability(
    settings: Settings,
    project: Project | None = None,
    features: Path | None = None,
    resamples: Path | None = None,
    n_jobs: int | None = None,
    live: bool = False,
    author: str = "",
    scheduler: str | None = None,
) -> Job[Results]:
    """Analyse a features table or, without one, the project's lesions. The run is stored in the project.

    With `live`, progress carries the `Results` so far, a few times a second.
    """
    check_settings(settings)
    source = features or project
    assert source is not None
    table, notes = yield from load_table(source, settings, n_jobs)
    counts = read_resamples(resamples, table) if resamples else None
    if counts is not None:
        settings = replace(settings, protocols=(Protocol(len(table.cases), len(counts)),))
    try:
        settings, left_out = plan(table, settings)
    except InputError as error:
        raise InputError(f"{features}: {error}" if features else str(error)) from None
    notes += left_out
    if resamples:
        notes.append("The training sets were supplied in a table.")
    if project and project.read_only:
        notes.append(f"This run was not stored, because {project.read_only}.")
    info = _info(table, notes, author, "table" if features else "project")
    if isinstance(source, Project) and "image" in settings.inputs:
        info = info._replace(outline_methods=_outline_methods(source, table))
    run = yield from bootstrap(info, settings, table, counts, n_jobs, live, scheduler)
    if project and not project.read_only:
        project.save_run(run)
    return summarise(run)


def load_table(
    source: Project | Path, settings: Settings, n_jobs: int | None = None
) -> Job[tuple[FeatureTable, list[str]]]:
    """The features of a table or of a project's lesions, with notes on what was taken for granted."""
    if isinstance(source, Project):
        # Imported here: a run on a table should not wait for the image libraries.
        from sonocadx.engine.workflows.inputs import project_table

        return (yield from project_table(source, settings, n_jobs))
    notes: list[str] = []
    return read_features(source, notes), notes


def analyse_table(
    table: FeatureTable,
    settings: Settings,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    estimators: Estimators | None = None,
) -> Job[Results]:
    """A run that is not stored."""
    settings, notes = plan(table, settings, estimators or ())
    info = _info(table, notes, "", "table")
    return summarise(
        (yield from bootstrap(info, settings, table, None, n_jobs, False, scheduler, estimators))
    )


def _info(table: FeatureTable, notes: list[str], author: str, source: str) -> RunInfo:
    id_ = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{uuid.uuid4().hex[:4]}"
    return RunInfo(id_, Stamp.now(author), source, _versions(), table.digest(), notes)


def bootstrap(
    info: RunInfo,
    settings: Settings,
    table: FeatureTable,
    resamples: Counts | None,
    n_jobs: int | None,
    live: bool,
    scheduler: str | None = None,
    estimators: Estimators | None = None,
) -> Job[Run]:
    engine = Bootstrap(table, settings, resamples, estimators)
    # All protocols advance together, so that every table fills in from the start.
    batches = sorted(
        ((protocol, batch) for protocol in settings.protocols for batch in engine.batches(protocol)),
        key=lambda item: item[1].start / item[0].iterations,
    )
    parts: dict[Protocol, list[Iterations]] = {protocol: [] for protocol in settings.protocols}

    def so_far() -> Run:
        for finished in parts.values():
            finished[:] = [Iterations.join(finished)]
        return Run(info, settings, table, tuple(joined for (joined,) in parts.values()), resamples)

    done, total, due = 0, sum(protocol.iterations for protocol in settings.protocols), 0.0
    spread = partial(in_parallel, n_jobs=n_jobs)
    if scheduler or estimators or set(settings.classifiers) - set(MODELS):
        from sonocadx.engine.workflows.spreading import in_processes

        spread = partial(in_processes, n_jobs=n_jobs, scheduler=scheduler)
    order = iter(batches)
    with closing(spread(lambda item: engine.run(*item), batches)) as results:
        for part in results:
            if part is None:
                yield Progress("Bootstrap", done, total)
                continue
            parts[next(order)[0]].append(part)
            done += len(part)
            shown = None
            if live and time.monotonic() >= due and all(parts.values()):
                start, shown = time.thread_time(), summarise(so_far())
                # Summaries get slower as a run grows; they may take a tenth of its time.
                due = time.monotonic() + max(_LIVE_INTERVAL_S, 10 * (time.thread_time() - start))
            yield Progress("Bootstrap", done, total, shown)
    return so_far()


def _outline_methods(project: Project, table: FeatureTable) -> list[str]:
    cases = set(table.cases)
    marks = (project.mark(view) for view in project.study.views if view.lesion in cases)
    return sorted({mark.method.value for mark in marks if mark})


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in ("sonocadx", "numpy", "numba", "scipy", "scikit-image")}
