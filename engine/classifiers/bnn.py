"""A Bayesian neural network: 5 tanh units, a logistic output, and a prior set by the evidence (MacKay 1992).

Weights are one vector: for each hidden unit its bias and input weights, then the output's bias and weights.
Passes over the views run in float32, on blocks that fit the L1 cache; the optimiser works in float64.
"""

import math

import numpy as np
from numpy.typing import NDArray

from sonocadx.engine.arrays import NOT_DRAWN, Counts, Flags, Floats, Indices, Keys
from sonocadx.engine.classifiers.model import Sample, Views, WeightedModel
from sonocadx.engine.compiled import kernel
from sonocadx.engine.stats.resampling import uniforms

Singles = NDArray[np.float32]
f32 = np.float32

HIDDEN = 5
START_RANGE = math.sqrt(3)
"""Initial weights are uniform within this, which gives them the variance of the first prior."""
MAX_UPDATES = 10
# With no signal the weights go to 0 and α to infinity; with separable classes, the other way.
MIN_PRECISION, MAX_PRECISION = 1e-4, 1e6
_BLOCK = 128
_MAX_STEPS = 2000
_CONVERGED_NATS = 1e-5


class Bnn(WeightedModel):
    """The output is the probability of malignancy at the training prevalence."""

    def __init__(self, table: Views) -> None:
        self._sample = Sample(np.ascontiguousarray(table.values), table.starts, table.malignant)

    def iterations_per_batch(self, n: int) -> int:
        return 15_000 // (n + 100)

    def initial_weights(self, keys: Keys) -> Floats:
        size = HIDDEN * (self._sample.values.shape[1] + 2) + 1
        return START_RANGE * (2 * uniforms(keys, size) - 1)

    def fit(self, counts: Counts, keys: Keys, masks: Flags | None = None) -> Floats:
        """Rows of each feature's mean, each one's 1 / SD, and the network. A key gives the start."""
        values, starts, malignant = self._sample
        rows = []
        for row, weights in enumerate(self.initial_weights(keys)):
            mean, scale = _scaling(values, starts, counts[row])
            if masks is not None:
                scale *= masks[row]
            _train(_training_blocks(values, starts, malignant, counts[row], mean, scale), weights)
            rows.append(np.r_[mean, scale, weights])
        return np.array(rows)

    def score(self, weights: Floats, counts: Counts) -> Floats:
        outputs = np.empty(counts.shape)
        for row in range(len(counts)):
            _score(self._sample.values, self._sample.starts, counts[row], weights[row], outputs[row])
        return outputs


def score_views(weights: Floats, values: Floats) -> Floats:
    """Fits × views, from the rows that `Bnn.fit` gave and any views × features."""
    views = Sample(values, np.arange(len(values) + 1), np.zeros(len(values), bool))
    return Bnn(views).score(np.ascontiguousarray(weights), np.zeros((len(weights), len(values)), np.int32))


@kernel
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, 11 terms: within 1e-6, and unlike the library's it vectorises."""
    x = min(max(x, f32(-7.6)), f32(7.6))
    s = x * x
    top = ((((s + f32(2145)) * s + f32(675675)) * s + f32(64324260)) * s + f32(1964187225)) * s
    bottom = (
        (((f32(66) * s + f32(45045)) * s + f32(7567560)) * s + f32(413513100)) * s + f32(6547290750)
    ) * s
    return x * (top + f32(13749310575)) / (bottom + f32(13749310575))


@kernel
def _minus_log(q: np.float32) -> np.float32:
    """−ln q for q in [½, 1], by the series of 2 artanh."""
    z = (f32(1) - q) / (f32(1) + q)
    s = z * z
    tail = (((s * f32(1 / 13) + f32(1 / 11)) * s + f32(1 / 9)) * s + f32(1 / 7)) * s + f32(1 / 5)
    return f32(2) * z * ((tail * s + f32(1 / 3)) * s + f32(1))


@kernel
def _scaling(values: Floats, starts: Indices, counts: Counts) -> tuple[Floats, Floats]:
    """The mean of each feature in the training set, and 1 / SD (0 for a feature that does not vary)."""
    mean, scale = np.zeros(values.shape[1]), np.zeros(values.shape[1])
    for feature in range(len(mean)):
        total = shifted = squares = origin = 0.0
        for case in range(len(counts)):
            if counts[case] > 0:
                if total == 0:
                    origin = values[starts[case], feature]
                for view in range(starts[case], starts[case + 1]):
                    total += counts[case]
                    shifted += counts[case] * (values[view, feature] - origin)
                    squares += counts[case] * (values[view, feature] - origin) ** 2
        variance = squares / total - (shifted / total) ** 2
        mean[feature] = origin + shifted / total
        scale[feature] = 1 / math.sqrt(variance) if variance > 0 else 0.0
    return mean, scale


@kernel
def _training_blocks(
    values: Floats, starts: Indices, malignant: Flags, counts: Counts, mean: Floats, scale: Floats
) -> Singles:
    """Blocks × (multiplicity, label, standardised features) × views, padded with multiplicity 0."""
    views = 0
    for case in range(len(counts)):
        views += (starts[case + 1] - starts[case]) * (counts[case] > 0)
    data = np.zeros(((views + _BLOCK - 1) // _BLOCK, len(mean) + 2, _BLOCK), f32)
    filled = 0
    for case in range(len(counts)):
        if counts[case] > 0:
            for view in range(starts[case], starts[case + 1]):
                block, place = filled // _BLOCK, filled % _BLOCK
                data[block, 0, place] = counts[case]
                data[block, 1, place] = malignant[case]
                for feature in range(len(mean)):
                    data[block, feature + 2, place] = (values[view, feature] - mean[feature]) * scale[feature]
                filled += 1
    return data


@kernel
def _forward(block: Singles, weights: Floats, hidden: Singles, logit: Singles) -> None:
    width = len(block) - 1
    bias = f32(weights[HIDDEN * width])
    for i in range(_BLOCK):
        logit[i] = bias
    for unit in range(HIDDEN):
        bias = f32(weights[unit * width])
        for i in range(_BLOCK):
            hidden[unit, i] = bias
        for feature in range(1, width):
            weight = f32(weights[unit * width + feature])
            for i in range(_BLOCK):
                hidden[unit, i] += weight * block[feature + 1, i]
        weight = f32(weights[HIDDEN * width + 1 + unit])
        for i in range(_BLOCK):
            hidden[unit, i] = _tanh(hidden[unit, i])
            logit[i] += weight * hidden[unit, i]


@kernel
def _objective(data: Singles, weights: Floats, precision: float, gradient: Floats) -> float:
    """Cross-entropy plus α‖w‖² / 2. Fills in its gradient."""
    width = data.shape[1] - 1
    hidden, error, delta = np.empty((HIDDEN, _BLOCK), f32), np.empty(_BLOCK, f32), np.empty(_BLOCK, f32)
    cost = 0.0
    for k in range(len(weights)):
        cost += precision * weights[k] ** 2 / 2
        gradient[k] = precision * weights[k]
    for index in range(len(data)):
        block = data[index]
        _forward(block, weights, hidden, error)
        entropy = total = f32(0)
        for i in range(_BLOCK):
            logit = error[i]
            half = f32(0.5) * _tanh(f32(0.5) * logit)
            entropy += block[0, i] * (
                max(logit, f32(0)) - block[1, i] * logit + _minus_log(f32(0.5) + abs(half))
            )
            error[i] = block[0, i] * (f32(0.5) + half - block[1, i])
            total += error[i]
        cost += float(entropy)
        gradient[HIDDEN * width] += total
        for unit in range(HIDDEN):
            outgoing = HIDDEN * width + 1 + unit
            weight = f32(weights[outgoing])
            total = for_bias = f32(0)
            for i in range(_BLOCK):
                total += error[i] * hidden[unit, i]
                delta[i] = error[i] * weight * (f32(1) - hidden[unit, i] * hidden[unit, i])
                for_bias += delta[i]
            gradient[outgoing] += total
            gradient[unit * width] += for_bias
            for feature in range(1, width):
                total = f32(0)
                for i in range(_BLOCK):
                    total += delta[i] * block[feature + 1, i]
                gradient[unit * width + feature] += total
    return cost


@kernel
def _posterior_covariance(data: Singles, weights: Floats, precision: float) -> Floats:
    """The inverse of the Gauss–Newton Hessian plus α."""
    width, size = data.shape[1] - 1, len(weights)
    hidden, logit = np.empty((HIDDEN, _BLOCK), f32), np.empty(_BLOCK, f32)
    # Float64: rounding in a large study's Hessian would swamp a small α.
    slopes = np.empty((size, _BLOCK))
    hessian = np.zeros((size, size))
    for index in range(len(data)):
        block = data[index]
        _forward(block, weights, hidden, logit)
        for i in range(_BLOCK):
            squashed = _tanh(f32(0.5) * logit[i])
            slopes[HIDDEN * width, i] = math.sqrt(block[0, i] * max(1.0 - squashed * squashed, 0.0)) / 2
        for unit in range(HIDDEN):
            outgoing = HIDDEN * width + 1 + unit
            for i in range(_BLOCK):
                root = slopes[HIDDEN * width, i]
                slopes[outgoing, i] = root * hidden[unit, i]
                slopes[unit * width, i] = root * weights[outgoing] * (1 - hidden[unit, i] * hidden[unit, i])
            for feature in range(1, width):
                for i in range(_BLOCK):
                    slopes[unit * width + feature, i] = slopes[unit * width, i] * block[feature + 1, i]
        for j in range(size):
            for k in range(j + 1):
                total = 0.0
                for i in range(_BLOCK):
                    total += slopes[j, i] * slopes[k, i]
                hessian[j, k] += total
                hessian[k, j] = hessian[j, k]
    for j in range(size):
        hessian[j, j] += precision
    _invert(hessian)
    return hessian


@kernel
def _invert(matrix: Floats) -> None:
    """Gauss–Jordan in place, for a positive definite matrix. LAPACK's threads would fight the workers."""
    line = np.empty(len(matrix))
    for pivot in range(len(matrix)):
        scale = 1 / matrix[pivot, pivot]
        matrix[pivot, pivot] = 1
        for k in range(len(matrix)):
            line[k] = matrix[pivot, k] * scale
        for j in range(len(matrix)):
            factor = matrix[j, pivot]
            matrix[j, pivot] = 0
            for k in range(len(matrix)):
                matrix[j, k] -= factor * line[k]
        for k in range(len(matrix)):
            matrix[pivot, k] = line[k]


@kernel
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for k in range(len(first)):
        total += first[k] * second[k]
    return total


@kernel
def _minimise(data: Singles, weights: Floats, precision: float, inverse: Floats) -> None:
    """BFGS with backtracking. Updates the weights and its estimate of the inverse Hessian in place."""
    size = len(weights)
    gradient, trial, trial_gradient = np.empty(size), np.empty(size), np.empty(size)
    direction, change, turned = np.empty(size), np.empty(size), np.empty(size)
    cost = _objective(data, weights, precision, gradient)
    for _ in range(_MAX_STEPS):
        for j in range(size):
            direction[j] = -_dot(inverse[j], gradient)
        slope = _dot(direction, gradient)
        if not -slope > _CONVERGED_NATS:
            return
        # Long steps would saturate the units before the curvature is known.
        length = min(1.0, 1 / math.sqrt(_dot(direction, direction)))
        while True:
            for k in range(size):
                trial[k] = weights[k] + length * direction[k]
            trial_cost = _objective(data, trial, precision, trial_gradient)
            if trial_cost <= cost + 1e-4 * length * slope:
                break
            length *= max(0.1, min(0.5, -slope * length / (2 * (trial_cost - cost - slope * length))))
            if not -slope * length > _CONVERGED_NATS / 10:
                return
        cost = trial_cost
        for k in range(size):
            direction[k] *= length
            change[k] = trial_gradient[k] - gradient[k]
            weights[k], gradient[k] = trial[k], trial_gradient[k]
        curvature = _dot(direction, change)
        if curvature > 0:
            for j in range(size):
                turned[j] = _dot(inverse[j], change) / curvature
            stretch = (1 + _dot(change, turned)) / curvature
            for j in range(size):
                along, across = stretch * direction[j] - turned[j], direction[j]
                for k in range(size):
                    inverse[j, k] += along * direction[k] - across * turned[k]


@kernel
def _train(data: Singles, weights: Floats) -> None:
    """Find the most probable weights, set α = γ / ‖w‖², and repeat until α changes by under 5 %."""
    precision = 1.0
    inverse = _posterior_covariance(data, weights, precision)
    _minimise(data, weights, precision, inverse)
    for _ in range(MAX_UPDATES):
        covariance = _posterior_covariance(data, weights, precision)
        determined = 0.0
        for k in range(len(weights)):
            determined += 1 - precision * covariance[k, k]
        updated = min(max(determined / max(_dot(weights, weights), 1e-30), MIN_PRECISION), MAX_PRECISION)
        if abs(updated - precision) < 0.05 * precision:
            return
        precision = updated
        _minimise(data, weights, precision, inverse)


@kernel
def _score(values: Floats, starts: Indices, counts: Counts, fitted: Floats, outputs: Floats) -> None:
    features = values.shape[1]
    mean, scale, weights = fitted[:features], fitted[features : 2 * features], fitted[2 * features :]
    width = len(mean) + 1
    for case in range(len(counts)):
        outputs[case] = np.nan
        if counts[case] != NOT_DRAWN:
            total = 0.0
            for view in range(starts[case], starts[case + 1]):
                logit = weights[HIDDEN * width]
                for unit in range(HIDDEN):
                    sum_in = weights[unit * width]
                    for feature in range(len(mean)):
                        standard = (values[view, feature] - mean[feature]) * scale[feature]
                        sum_in += weights[unit * width + 1 + feature] * standard
                    logit += weights[HIDDEN * width + 1 + unit] * _tanh(f32(sum_in))
                total += 1 / (1 + math.exp(-logit))
            outputs[case] = total / (starts[case + 1] - starts[case])
