"""These measure how far two readings agree. An answer is a category's number, or negative if there is none.

Tables of counts may be stacked along leading axes, so that many pairs of readings are measured at once.
"""

from math import isnan

import numpy as np

from sonocadx.engine.core.arrays import Floats, Indices
from sonocadx.engine.stats.measure import Z_95, Measure
from sonocadx.engine.stats.repeatability import ratio

DIGITS = 2
"""A κ is printed with this many decimals."""

NO_CASES = Measure(reason="no case has an answer in both readings")
NO_VARIETY = Measure(reason="both readings always gave the same one answer")
_BANDS = ((0, "poor"), (0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"))
_TABLE = (-2, -1)


def band(kappa: float) -> str:
    """Give Landis and Koch's word for a κ as it is printed, so that 0.604 is moderate like 0.60."""
    words = (word for limit, word in _BANDS if round(kappa, DIGITS) <= limit)
    return "" if isnan(kappa) else next(words, "almost perfect")


def confusion(first: Indices, second: Indices, categories: int) -> Indices:
    """Count the cases that both answered, in a row for each answer of the first. Cases are the last axis."""
    stack, size = first.shape[:-1], categories + 1
    tables = np.arange(np.prod(stack, dtype=int)).reshape(*stack, 1)
    cells = (tables * size + first + 1) * size + second + 1
    counts = np.bincount(cells.ravel(), minlength=tables.size * size**2)
    return counts.reshape(*stack, size, size)[..., 1:, 1:]


def scale_weights(steps: int, power: int) -> Floats:
    """Give credit for a near miss on an ordered scale: linear with power 1, quadratic with 2."""
    places = np.linspace(0, 1, steps)
    return 1 - abs(places[:, None] - places) ** power


def cohen_kappas(counts: Indices, weights: Floats | None = None) -> list[Measure]:
    """Measure a stack of tables, with the large-sample standard error of Fleiss, Cohen and Everitt (1969)."""
    weights = np.eye(counts.shape[-1]) if weights is None else weights
    n = counts.sum(axis=_TABLE)
    varied = counts.diagonal(axis1=1, axis2=2).max(axis=1) < n
    shares = ratio(counts, np.where(varied, n, 0)[:, None, None])
    rows, columns = shares.sum(axis=2), shares.sum(axis=1)
    chance = (rows @ weights * columns).sum(axis=1)
    kappa = (ratio((weights * counts).sum(axis=_TABLE), n) - chance) / (1 - chance)
    pulls = (columns @ weights)[:, :, None] + (rows @ weights)[:, None, :]
    influence = weights - pulls * (1 - kappa)[:, None, None]
    influence -= (shares * influence).sum(axis=_TABLE, keepdims=True)
    se = np.sqrt((shares * influence**2).sum(axis=_TABLE) / (n * (1 - chance) ** 2))
    estimates = np.column_stack([kappa, (kappa - Z_95 * se).clip(-1), (kappa + Z_95 * se).clip(max=1), se])
    return [
        Measure(*estimate) if defined else NO_VARIETY if cases else NO_CASES
        for estimate, defined, cases in zip(estimates.tolist(), varied, n, strict=True)
    ]


def observed_agreement(counts: Indices) -> Floats:
    return ratio(counts.trace(axis1=-2, axis2=-1), counts.sum(axis=_TABLE))


def pabak(counts: Indices, declared: int) -> Floats:
    """Give κ as it would be if all the declared categories were equally common."""
    return (declared * observed_agreement(counts) - 1) / (declared - 1)


def gwet_ac1(counts: Indices, declared: int) -> Floats:
    shares = ratio(counts.sum(axis=-2) + counts.sum(axis=-1), 2 * counts.sum(axis=_TABLE)[..., None])
    chance = (shares * (1 - shares)).sum(axis=-1) / (declared - 1)
    return np.asarray((observed_agreement(counts) - chance) / (1 - chance))
