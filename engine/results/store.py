"""The further analyses: running, storing and repeating any of them.

Each is a module here with a frozen dataclass `Settings`, `inputs(settings)` and `analyse`.
"""

import json
from collections.abc import Callable
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from sonocadx.engine.core.jobs import Job, Result
from sonocadx.engine.core.versions import versions_of
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.results.file import (
    Analysis,
    analysis_ids,
    kind_of,
    read_analysis,
    write_analysis,
)
from sonocadx.engine.results.staleness import changes_since, snapshot, stale_sentence
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Stamp, result_id

KINDS = {
    "plan": "sample_size.run",
    "variability": "variability.run",
    "validation": "frozen_model.validate",
    "aided": "mrmc.run",
}
_MODULES = KINDS | {"agreement": "agreement.analysis"}


def run_analysis(
    kind: str, source: Project | Path, settings: Any, n_jobs: int | None = None, author: str = "", **how: Any
) -> Job[Outcome]:
    """The outcome for a project is stored in it. `how` goes to `analyse`, and changes no number."""
    job: Job[Outcome] = _module(kind).analyse(source, settings, n_jobs, **how)
    outcome = yield from stored(kind, source, settings, job, lambda found: found, author, n_jobs)
    if isinstance(source, Project) and source.read_only:
        return outcome._replace(notes=[*outcome.notes, f"This was not stored, because {source.read_only}."])
    return outcome


def stored(
    kind: str,
    source: Project | Path,
    settings: Any,
    job: Job[Result],
    outcome_of: Callable[[Result], Outcome],
    author: str,
    n_jobs: int | None = None,
) -> Job[Result]:
    """Run the job and, if its source is a project that can be written, store its outcome there."""
    if isinstance(source, Path) or source.read_only:
        return (yield from job)
    reads = _module(kind).inputs(settings)
    if Input.OUTLINES in reads:
        from sonocadx.engine.outlining.outline import outline_pending

        yield from outline_pending(source, n_jobs)  # Or the analysis would make itself stale.
    inputs = snapshot(source, reads)
    result = yield from job
    id_, stamp = result_id(kind), Stamp.now(author or source.author)
    versions = versions_of("numpy", "scipy")
    write_analysis(source, Analysis(id_, stamp, asdict(settings), versions, inputs, outcome_of(result)))
    return result


def latest_analysis(project: Project, kind: str) -> Analysis | None:
    id_ = next((one for one in analysis_ids(project) if kind_of(one) == kind), None)
    return read_analysis(project, id_) if id_ else None


def why_stale(project: Project, analysis: Analysis) -> str:
    """Empty if its inputs are as they were."""
    return stale_sentence(changes_since(analysis.inputs, project))


def latest_staleness(project: Project, kind: str) -> str:
    latest = latest_analysis(project, kind)
    return why_stale(project, latest) if latest else ""


def repeat_analysis(project: Project, analysis: Analysis, n_jobs: int | None = None, **how: Any) -> Job[bool]:
    """Whether its recorded settings give the same numbers from the project as it now is."""
    module = _module(analysis.kind)
    settings = module.Settings(**{name: _frozen(value) for name, value in analysis.settings.items()})
    again: Outcome = yield from module.analyse(project, settings, n_jobs, **how)
    return bool(json.loads(json.dumps(again.document)) == analysis.outcome.document)


def _module(kind: str) -> ModuleType:
    return import_module(f"sonocadx.engine.{_MODULES[kind]}")


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
