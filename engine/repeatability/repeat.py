"""This module makes a stored run again, from its recorded settings and inputs, and compares the two."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.core.wording import repeat_verdict
from sonocadx.engine.repeatability.batches import Passes
from sonocadx.engine.repeatability.results import Results, summarise
from sonocadx.engine.repeatability.run import library_versions
from sonocadx.engine.results.filed import ROUNDING
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.runs import PREDICTIONS


class Repeated(NamedTuple):
    same: bool
    difference: float
    """The greatest, in any iteration's AUC, any threshold, or any case's mean or σ."""
    sentence: str


def repeat_run(
    project: Project, id_: str, n_jobs: int | None = None, scheduler: str | None = None
) -> Job[Repeated]:
    """Repeat a run. Nothing is stored."""
    stored = project.load_run(id_)
    if stored.info.source == PREDICTIONS:
        raise InputError("This model was retrained elsewhere, so it cannot be repeated here.")
    if stored.info.estimators:
        raise InputError("This run's classifier came from Python, and is not stored. Run that script again.")
    passes = Passes(replace(stored, iterations=(), tallies=()), n_jobs, scheduler)
    yield from passes.advance()
    pairs = zip(_numbers(summarise(stored)), _numbers(summarise(passes.so_far())), strict=True)
    difference, same = 0.0, True
    for before, after in pairs:
        difference = max(difference, float(np.nan_to_num(np.abs(after - before)).max()))
        same &= np.allclose(after, before, ROUNDING, ROUNDING, equal_nan=True)
    parts = [repeat_verdict(same)]
    if difference:
        parts.append(f"The greatest difference in an AUC, threshold, mean or σ is {difference:.2g}.")
    if not same:
        then, now = stored.info.versions, library_versions()
        changed = [f"{name} {old} → {now[name]}" for name, old in then.items() if now.get(name, old) != old]
        parts.append(
            "Rounding differs between processors and versions, and can lead a fit to another optimum."
        )
        if changed:
            parts.append(f"Changed since: {', '.join(changed)}.")
    return Repeated(same, difference, " ".join(parts))


def _numbers(results: Results) -> Iterator[Floats]:
    for protocol in results.protocols:
        for c in protocol.classifiers.values():
            yield from (c.aucs, c.thresholds, c.mean, c.sigma)
