"""Two modalities over random readers and cases: Obuchowski–Rockette, with Hillis' degrees of freedom."""

from math import inf, nan, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.stats.delong import placements
from sonocadx.engine.stats.measure import Measure

_NO_VARIANCE = 1e-24


class Mrmc(NamedTuple):
    aucs: Floats
    """Modalities × readers."""
    modalities: tuple[Measure, ...]
    """The readers' mean AUC in each."""
    difference: Measure
    """The first modality minus the second."""
    f: float = nan
    df: float = nan
    """Of the denominator. The numerator has 1."""
    p: float = nan
    reason: str = ""
    """Why there is no p."""


def compare_modalities(scores: Floats, malignant: Flags) -> Mrmc:
    """From scores as 2 modalities × readers × cases. Both classes must be present."""
    _, readers, cases = scores.shape
    placed = [[placements(one, malignant) for one in modality] for modality in scores]
    of_cancers, of_benign = (np.array([[one[side] for one in row] for row in placed]) for side in (0, 1))
    aucs = of_cancers.mean(axis=2)
    if readers < 2 or min(of_cancers.shape[2], of_benign.shape[2]) < 2:
        means = aucs.mean(axis=1).tolist()
        reason = "it takes two readers" if readers < 2 else "it takes two cases of each class"
        return Mrmc(aucs, tuple(map(Measure, means)), Measure(means[0] - means[1]), reason=reason)
    # Leaving a case out moves an AUC by this much, so the jackknife recomputes nothing.
    moves = np.concatenate(
        [(aucs[..., None] - part) / (part.shape[2] - 1) for part in (of_cancers, of_benign)], axis=2
    ) * sqrt((cases - 1) / cases)
    modalities = tuple(_over_readers(*one, least=0)[0] for one in zip(aucs, moves, strict=True))
    # With two modalities, the F test is the same t test on each reader's difference.
    difference, df = _over_readers(aucs[0] - aucs[1], moves[0] - moves[1], least=-1)
    if not difference.se:
        return Mrmc(aucs, modalities, difference, reason="the difference has no variance")
    t = difference.value / difference.se
    return Mrmc(aucs, modalities, difference, t * t, df, float(2 * stdtr(df, -abs(t))))


def _over_readers(values: Floats, moves: Floats, least: float) -> tuple[Measure, float]:
    """The mean of the readers' values, and its degrees of freedom."""
    readers, mean = len(values), float(values.mean())
    between = float(values.var(ddof=1))
    # The mean covariance of two different readers, which Hillis does not let fall below 0.
    shared = max(float((moves.sum(axis=0) ** 2).sum() - (moves**2).sum()) / (readers * (readers - 1)), 0)
    total = between + readers * shared
    if total < _NO_VARIANCE:
        return Measure(mean, mean, mean, 0.0), nan
    df = (readers - 1) * (total / between) ** 2 if between > _NO_VARIANCE else inf
    se = sqrt(total / readers)
    reach = float(stdtrit(df, 0.975)) * se
    return Measure(mean, max(mean - reach, least), min(mean + reach, 1), se), df
