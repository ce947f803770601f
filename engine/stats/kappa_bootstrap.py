"""The κ of many pairs of readings is resampled at once here, by products of matrices.

A resample is how often each lesion was drawn, so every count in it is a sum over the lesions.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sonocadx.engine.core.arrays import Floats, Indices
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import resampled_counts
from sonocadx.engine.stats.repeatability import ratio

Draws = NDArray[np.float32]
"""These are lesions × samples. Single precision is exact for counts, and twice as quick."""

_EXACT_IN_SINGLE = 2**24


class Disagreement(NamedTuple):
    """The shares are pairs × samples, and 0 where a pair has no answer in common."""

    observed: Floats
    expected: Floats

    @property
    def kappa(self) -> Floats:
        return 1 - ratio(self.observed, self.expected)


def draw_samples(lesions: int, patients: Indices | None, seed: int) -> Draws:
    """Draw patients. The first sample is the study itself."""
    samples = np.vstack([np.ones(lesions), resampled_counts(lesions, patients, seed)])
    return np.ascontiguousarray(samples.T, np.float32)


class ResampledQuestion:
    def __init__(self, codes: Indices, categories: int, draws: Draws) -> None:
        """`codes` are the answers, as readings × lesions."""
        self._codes, self._categories, self._draws = codes, categories, draws
        self._totals = np.stack(
            [(codes == answer).astype(np.float32) @ draws for answer in range(categories)], 1
        )

    def disagreements(
        self, first: Indices, second: Indices, scales: Sequence[Floats] = ()
    ) -> list[Disagreement]:
        """Compare each `first` reading with its `second`: plainly, and then with each scale's weights."""
        these, those = self._codes[first], self._codes[second]
        both = (these >= 0) & (those >= 0)
        of_first = self._totals[first] - self._unmatched(these, those)
        of_second = self._totals[second] - self._unmatched(those, these)
        n = of_first.sum(axis=1).astype(float).clip(1)
        found = []
        for weights in (np.eye(self._categories), *scales):
            # Scaling the penalties changes no κ, and whole ones keep every sum exact.
            penalties = np.rint((1 - weights) / (1 - weights[0, 1])).astype(np.float32)
            exact = np.float32 if penalties.max() * n.max() ** 2 < _EXACT_IN_SINGLE else np.float64
            observed = (penalties[these, those] * both) @ self._draws
            expected = np.einsum("pas,pas->ps", of_first, penalties @ of_second, dtype=exact)
            found.append(Disagreement(observed / n, expected / n**2))
        return found

    def _unmatched(self, these: Indices, those: Indices) -> Draws:
        """Count the answers that the other reading has none to match. They are few, so it is sparse."""
        pairs, lesions = np.nonzero((these >= 0) & (those < 0))
        places = pairs * self._categories + these[pairs, lesions], lesions
        shape = len(these) * self._categories, len(self._draws)
        counts: Draws = csr_array((np.ones(len(pairs), np.float32), places), shape) @ self._draws
        return counts.reshape(len(these), self._categories, -1)


def pooled_kappa(parts: Sequence[Disagreement]) -> Floats:
    """Compute (mean pₒ − mean pₑ) / (1 − mean pₑ) over descriptors, in each sample."""
    return 1 - ratio(sum(part.observed for part in parts), sum(part.expected for part in parts))


def row_percentiles(values: Floats, shares: Sequence[float]) -> Floats:
    """Give each row's percentiles as NumPy does, passing over NaN, in a small part of its time."""
    rising = np.sort(values, axis=1)
    last = (np.count_nonzero(~np.isnan(rising), axis=1) - 1).clip(0)[:, None]
    places = last * np.array(shares)
    below = places.astype(int)
    low, high = (np.take_along_axis(rising, side, 1) for side in (below, np.minimum(below + 1, last)))
    return np.asarray(low + (high - low) * (places - below))


def percentile_intervals(sampled: Floats) -> list[Measure]:
    """Turn each row, a statistic of the study and then of its resamples, into an estimate."""
    limits = row_percentiles(sampled[:, 1:], (0.025, 0.975))
    return [Measure(*estimate) for estimate in np.column_stack([sampled[:, 0], limits]).tolist()]
