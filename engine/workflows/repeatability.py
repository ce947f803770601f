"""The repeatability study, from a project or a features table to stored results."""

import time
import uuid
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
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
from sonocadx.engine.workflows.bootstrap import Bootstrap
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
) -> Job[Results]:
    """Analyse a features table or, without one, the project's lesions. The run is stored in the project.

    With `live`, progress carries the `Results` so far, a few times a second.
    """
    check_settings(settings)
    notes: list[str] = []
    if features:
        table = read_features(features, notes)
    else:
        assert project is not None
        table, notes = yield from _project_features(project, n_jobs, settings.keep_flagged)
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
    id_ = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{uuid.uuid4().hex[:4]}"
    info = RunInfo(
        id_, Stamp.now(author), "table" if features else "project", _versions(), table.digest(), notes
    )
    run = yield from bootstrap(info, settings, table, counts, n_jobs, live)
    if project and not project.read_only:
        project.save_run(run)
    return summarise(run)


def bootstrap(
    info: RunInfo,
    settings: Settings,
    table: FeatureTable,
    resamples: Counts | None,
    n_jobs: int | None,
    live: bool,
) -> Job[Run]:
    engine = Bootstrap(table, settings, resamples)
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
    with closing(in_parallel(lambda item: engine.run(*item), batches, n_jobs)) as results:
        for (protocol, _), part in zip(batches, results, strict=True):
            parts[protocol].append(part)
            done += len(part)
            partial = None
            if live and time.monotonic() >= due and all(parts.values()):
                start, partial = time.thread_time(), summarise(so_far())
                # Summaries get slower as a run grows; they may take a tenth of its time.
                due = time.monotonic() + max(_LIVE_INTERVAL_S, 10 * (time.thread_time() - start))
            yield Progress("Bootstrap", done, total, partial)
    return so_far()


def _project_features(
    project: Project, n_jobs: int | None, keep_flagged: bool
) -> Job[tuple[FeatureTable, list[str]]]:
    # Imported here: a run on a table should not wait for the image libraries.
    from sonocadx.engine.workflows.outline import marking_notes, measure_lesions
    from sonocadx.imaging.features.classic import FEATURE_NAMES

    lesions = yield from measure_lesions(project, n_jobs, keep_flagged)
    return FeatureTable.of(FEATURE_NAMES, lesions, project.study.simulated), marking_notes(
        project, keep_flagged
    )


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in ("sonocadx", "numpy", "numba", "scipy", "scikit-image")}
