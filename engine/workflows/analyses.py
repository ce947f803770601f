"""The further analyses: running, storing and repeating any of them.

Each is a module here with a frozen dataclass `Settings`, `inputs(settings)` and `analyse`.
"""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import Any

from sonocadx.engine.jobs import Job
from sonocadx.engine.reports.outcome import Input, Outcome
from sonocadx.engine.storage.analysis_file import (
    Analysis,
    analysis_ids,
    kind_of,
    read_analysis,
    write_analysis,
)
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Stamp
from sonocadx.engine.workflows.staleness import changes_since, snapshot, stale_sentence

KINDS = {"plan": "planner", "variability": "variability", "validation": "validation", "aided": "aided"}


def run_analysis(
    kind: str, source: Project | Path, settings: Any, n_jobs: int | None = None, author: str = "", **how: Any
) -> Job[Outcome]:
    """The outcome for a project is stored in it. `how` goes to `analyse`, and changes no number."""
    module = _module(kind)
    outcome: Outcome
    if isinstance(source, Path):
        outcome = yield from module.analyse(source, settings, n_jobs, **how)
        return outcome
    reads = module.inputs(settings)
    if Input.OUTLINES in reads and not source.read_only:
        from sonocadx.engine.workflows.outline import outline_pending

        yield from outline_pending(source, n_jobs)  # Or the analysis would make itself stale.
    inputs = snapshot(source, reads)
    outcome = yield from module.analyse(source, settings, n_jobs, **how)
    if source.read_only:
        return outcome._replace(notes=[*outcome.notes, f"This was not stored, because {source.read_only}."])
    id_ = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{kind}"
    versions = {name: version(name) for name in ("sonocadx", "numpy", "scipy")}
    write_analysis(source, Analysis(id_, Stamp.now(author), asdict(settings), versions, inputs, outcome))
    return outcome


def latest_analysis(project: Project, kind: str) -> Analysis | None:
    id_ = next((one for one in analysis_ids(project) if kind_of(one) == kind), None)
    return read_analysis(project, id_) if id_ else None


def why_stale(project: Project, analysis: Analysis) -> str:
    """Empty if its inputs are as they were."""
    return stale_sentence(changes_since(analysis.inputs, project))


def repeat_analysis(project: Project, analysis: Analysis, n_jobs: int | None = None) -> Job[bool]:
    """Whether its recorded settings give the same numbers from the project as it now is."""
    module = _module(analysis.kind)
    settings = module.Settings(**{name: _frozen(value) for name, value in analysis.settings.items()})
    again: Outcome = yield from module.analyse(project, settings, n_jobs)
    return bool(json.loads(json.dumps(again.document)) == analysis.outcome.document)


def _module(kind: str) -> ModuleType:
    return import_module(f"{__package__}.{KINDS[kind]}")


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
