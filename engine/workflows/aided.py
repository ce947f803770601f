"""Aided against unaided reading in a project, or any two modalities in a table."""

import math
from dataclasses import dataclass
from pathlib import Path

from sonocadx.engine.errors import InputError
from sonocadx.engine.jobs import Job, Progress
from sonocadx.engine.reports.mrmc import Decisions, mrmc_outcome
from sonocadx.engine.reports.outcome import Input, Outcome
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.crossed import cross
from sonocadx.engine.tables.features import SIMULATED_PREFIX
from sonocadx.engine.tables.mrmc import read_mrmc
from sonocadx.engine.wording import some


@dataclass(frozen=True)
class Settings:
    modalities: tuple[str, ...] = ()
    """Of a table. Empty means its two, in the order in which they first appear."""
    threshold: float | None = None
    """The least score that counts as a positive decision."""
    session: str = ""
    """Of a project. Empty means the first aided one."""


def inputs(settings: Settings) -> tuple[Input, ...]:
    return Input.READINGS, Input.PATHOLOGY


def analyse(source: Project | Path, settings: Settings, n_jobs: int | None = None) -> Job[Outcome]:
    if settings.threshold is not None and not math.isfinite(settings.threshold):
        raise InputError("The threshold must be a number.")
    yield Progress("Comparing the readings", 0, 0)
    return _of_table(source, settings)


def _of_table(path: Path, settings: Settings) -> Outcome:
    table = read_mrmc(path)
    present = list(dict.fromkeys(modality for modality, _, _ in table.scores))
    chosen = settings.modalities or present
    try:
        if settings.session:
            raise InputError("a table has no sessions. Leave out --session.")
        if len(set(chosen)) != 2 or not set(chosen) <= set(present):
            advice = "Choose two of them with --modalities." if len(present) > 1 else "It takes two."
            raise InputError(f"the modalities with scores are: {some(present) or 'none'}. {advice}")
        crossed = cross(table.scores, chosen, table.pathology)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    scores, least = crossed.grid(table.scores), settings.threshold
    decisions = None if least is None else Decisions(scores >= least, f"a score of {least:g} or more", chosen)
    simulated = any(case.startswith(SIMULATED_PREFIX) for case in crossed.cases)
    crossed = crossed._replace(notes=[*crossed.notes, *table.notes])
    return mrmc_outcome("Two modalities over readers and cases", crossed, scores, decisions, simulated)
