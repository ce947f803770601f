"""This network has 5 tanh units, a logistic output, and a prior set by the evidence (MacKay 1992)."""

import math

import numpy as np
from numpy.typing import NDArray

from sonocadx.engine.classifiers import network
from sonocadx.engine.classifiers.model import Sample, Views, WeightedModel
from sonocadx.engine.classifiers.network import HIDDEN as HIDDEN
from sonocadx.engine.classifiers.network import Singles
from sonocadx.engine.core.arrays import Cases, Counts, Flags, Floats, Indices, Keys
from sonocadx.engine.core.compiled import kernel
from sonocadx.engine.core.simd import SINGLES, whole_lanes, zeros
from sonocadx.engine.stats.resampling import uniforms
from sonocadx.engine.stats.sets import Sets

START_RANGE = math.sqrt(3)
"""Initial weights are uniform within this, which gives them the variance of the first prior."""


class Bnn(WeightedModel):
    """The output is the probability of malignancy at the training prevalence."""

    def __init__(self, table: Views) -> None:
        self._columns = whole_lanes(table.values.T, SINGLES)
        self._starts, self._malignant = table.starts, table.malignant
        self._views = np.diff(table.starts)
        self._case_of = np.repeat(np.arange(len(self._views), dtype=np.uint32), self._views)

    def iterations_per_batch(self, n: int) -> int:
        return 200_000 // (len(self._columns) * (n + 100))

    def initial_weights(self, keys: Keys) -> Floats:
        return START_RANGE * (2 * uniforms(keys, network.weight_count(len(self._columns))) - 1)

    def fit(self, counts: Counts, keys: Keys, masks: Flags | None = None) -> Floats:
        """Give rows of each feature's mean, each one's 1 / SD, and the network. A key gives the start."""
        starts = self.initial_weights(keys)
        if masks is None:
            return self._fit(self._columns, counts, starts)
        fits = np.zeros((len(counts), 2 * masks.shape[1] + starts.shape[1]))
        for row, mask in enumerate(masks):
            used = np.r_[np.tile(np.r_[True, mask], HIDDEN), np.ones(HIDDEN + 1, bool)]
            fit = self._fit(self._columns[mask], counts[row : row + 1], starts[row, used][None])
            fits[row, np.r_[mask, mask, used]] = fit[0]
        return fits

    def _fit(self, columns: Floats, counts: Counts, networks: Floats) -> Floats:
        views = np.asarray((counts > 0) @ self._views, np.int64)
        groups = (views + SINGLES - 1) // SINGLES
        bounds = np.r_[0, np.cumsum(groups * (len(columns) + 2))]
        data, scaling = zeros(bounds[-1], SINGLES, np.float32), np.empty((len(counts), 2 * len(columns)))
        room = np.empty(len(self._case_of) + 1, np.uint32)
        _training_groups(columns, self._case_of, self._malignant, counts, bounds, room, scaling, data)
        network.train(data, bounds, networks)
        return np.hstack([scaling, networks])

    def score(self, weights: Floats, counts: Counts) -> Floats:
        everyone = Sets.everyone(*counts.shape)
        return self.score_sets(weights, counts, everyone).reshape(counts.shape)

    def score_sets(self, weights: Floats, counts: Counts, sets: Sets) -> Floats:
        outputs = np.empty(len(sets.cases))
        _case_outputs(network.logits(self._columns, weights), self._starts, sets.cases, sets.sizes, outputs)
        return outputs


def score_views(weights: Floats, values: Floats) -> Floats:
    """Give fits × views, from the rows that `Bnn.fit` gave and any views × features."""
    views = Sample(values, np.arange(len(values) + 1), np.zeros(len(values), bool))
    return Bnn(views).score(np.array(weights, order="C"), np.zeros((len(weights), len(values)), np.int32))


@kernel
def _training_groups(
    columns: Floats,
    case_of: NDArray[np.uint32],
    malignant: Flags,
    counts: Counts,
    bounds: Indices,
    views: NDArray[np.uint32],
    scaling: Floats,
    data: Singles,
) -> None:
    """Fill in the training sets as the network reads them, each from its row in `bounds` on.

    `scaling` gets each feature's mean in each set, and its 1 / SD (0 if it does not vary).
    """
    features = len(columns)
    for row in range(len(counts)):
        size = 0
        for view in range(len(case_of)):  # No branch here: it would often be mispredicted.
            views[size] = view
            size += counts[row, case_of[view]] > 0
        for feature in range(features):
            origin = columns[feature, views[0]]
            total = shifted = squares = 0.0
            for place in range(size):
                count, value = counts[row, case_of[views[place]]], columns[feature, views[place]] - origin
                total += count
                shifted += count * value
                squares += count * value**2
            variance = squares / total - (shifted / total) ** 2
            scaling[row, feature] = origin + shifted / total
            scaling[row, features + feature] = 1 / math.sqrt(variance) if variance > 0 else 0.0
        for place in range(size):
            view, top, lane = views[place], bounds[row] + place // SINGLES * (features + 2), place % SINGLES
            data[top, lane], data[top + 1, lane] = counts[row, case_of[view]], malignant[case_of[view]]
            for feature in range(features):
                centred = columns[feature, view] - scaling[row, feature]
                data[top + 2 + feature, lane] = centred * scaling[row, features + feature]


@kernel
def _case_outputs(logits: Singles, starts: Indices, cases: Cases, sizes: Indices, outputs: Floats) -> None:
    place = 0
    for row in range(len(sizes)):
        for _ in range(sizes[row]):
            case, total = cases[place], 0.0
            for view in range(starts[case], starts[case + 1]):
                # In float64, which keeps apart the outputs of views that are all but certain.
                total += 1 / (1 + math.exp(-np.float64(logits[row, view])))
            outputs[place] = total / (starts[case + 1] - starts[case])
            place += 1
