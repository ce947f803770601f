"""A sweep says how many lesions its target takes, or which training prevalence does best."""

import math
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.sample_size.settings import Sweep
from sonocadx.engine.stats.repeatability import mean_and_sd
from sonocadx.engine.stats.size_law import SizeLaw, fit_size_law

FURTHEST = 20
"""A law is extrapolated to at most this many times the cases at hand."""


class Need(NamedTuple):
    law: SizeLaw | None
    lesions: int | None = None
    low: int | None = None
    high: int | None = None
    """It is None where the interval runs past what may be extrapolated."""
    extrapolated: bool = False
    reason: str = ""
    """This says why there is no figure, or no interval."""


class Choice(NamedTuple):
    best: float | None
    meeting: list[float]
    """These prevalences meet the target."""


def means(sweep: Sweep, classifier: str, key: str) -> Floats:
    """Average a measure over the studies of each step."""
    return np.array([mean_and_sd(step.values(classifier, key))[0] for step in sweep.steps])


def lesions_needed(sweep: Sweep, classifier: str) -> Need:
    key, target, cases = sweep.settings.aim.key, sweep.settings.limit, len(sweep.table.cases)
    values = [step.values(classifier, key) for step in sweep.steps]
    sizes = np.repeat([step.at for step in sweep.steps], [len(studied) for studied in values])
    law, least, most = fit_size_law(sizes, np.concatenate(values)), int(sizes[0]), FURTHEST * cases
    measured, falling = means(sweep, classifier, key), law if law and law.falls else None
    if (measured <= target).all() or (falling and falling.size_for(target).value < least):
        return Need(falling, least, reason="that is the least size studied, so fewer may do")
    if law is None:
        return Need(None, reason="a curve takes three sizes with a value above zero")
    if not law.falls:
        reason = "it does not clearly fall over these sizes"
        if target < measured[-1] < target * math.sqrt(FURTHEST):
            guess = float(f"{cases * (measured[-1] / target) ** 2:.2g}")
            reason += (
                f" (if it fell as 1 / √n from here on, it would extrapolate to about {guess:,.0f} lesions)"
            )
        return Need(None, reason=reason)
    needed, low, high = map(math.ceil, law.size_for(target))
    if needed > most:
        return Need(law, reason=f"it would take over {most:,} lesions, too far to extrapolate from {cases:,}")
    return Need(law, needed, max(low, 1), high if high <= most else None, needed > cases)


def best_prevalence(sweep: Sweep, classifier: str) -> Choice:
    values = means(sweep, classifier, sweep.settings.aim.key)
    meeting = [
        step.at for step, value in zip(sweep.steps, values, strict=True) if value <= sweep.settings.limit
    ]
    return Choice(None if np.isnan(values).all() else sweep.steps[int(np.nanargmin(values))].at, meeting)
