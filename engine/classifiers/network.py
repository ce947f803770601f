"""These are the network's kernels. Passes over the views are in float32; the optimiser is in float64.

Weights are one vector: for each hidden unit its bias and input weights, then the output's bias and weights.
Views come in groups of 64, as rows of multiplicity, label, then each standardised feature.
"""

import gc
import math

import numpy as np
from numpy.typing import NDArray

from sonocadx.engine.core.arrays import Floats, Indices
from sonocadx.engine.core.compiled import inner, kernel
from sonocadx.engine.core.simd import (
    DOUBLES,
    FOLDED,
    SINGLES,
    Lanes,
    accumulate,
    larger,
    load,
    smaller,
    spread,
    store,
    total,
    zeros,
)

Singles = NDArray[np.float32]
Work = tuple[Singles, Singles, Singles]
"""Room for the weights in float32, a group's hidden units, and the sums of the gradient."""
f32, f64 = np.float32, np.float64

HIDDEN = 5
MAX_UPDATES = 10
# With no signal the weights go to 0 and α to infinity; with separable classes, the other way.
MIN_PRECISION, MAX_PRECISION = 1e-4, 1e6
_MAX_STEPS = 2000
_CONVERGED_NATS = 1e-5
_GROUPS_IN_CACHE = 4


def weight_count(features: int) -> int:
    return HIDDEN * (features + 2) + 1


@inner
def _tanh(x: Lanes) -> Lanes:
    """Take 11 terms of Lambert's continued fraction, which is within 1e-6."""
    x = smaller(larger(x, -7.6), 7.6)
    s = x * x
    top = ((((s + 2145.0) * s + 675675.0) * s + 64324260.0) * s + 1964187225.0) * s
    bottom = ((((66.0 * s + 45045.0) * s + 7567560.0) * s + 413513100.0) * s + 6547290750.0) * s
    return x * (top + 13749310575.0) / (bottom + 13749310575.0)


@inner
def _minus_log(q: Lanes) -> Lanes:
    """Give −ln q for q in [½, 1], by the series of 2 artanh."""
    z = (1.0 - q) / (1.0 + q)
    s = z * z
    return z * ((((((s * (2 / 13) + 2 / 11) * s + 2 / 9) * s + 2 / 7) * s + 2 / 5) * s + 2 / 3) * s + 2.0)


@inner
def _forward(data: Singles, top: int, width: int, weights: Singles, hidden: Singles) -> Lanes:
    """Give the logits of the group whose first row is `top`. `width` counts a unit's weights."""
    logit = spread(weights[HIDDEN * width])
    for unit in range(HIDDEN):
        summed = spread(weights[unit * width])
        for feature in range(1, width):
            summed += weights[unit * width + feature] * load(data, (top + 1 + feature, 0))
        squashed = _tanh(summed)
        store(hidden, (unit, 0), squashed)
        logit += weights[HIDDEN * width + 1 + unit] * squashed
    return logit


@inner
def _objective(
    data: Singles, width: int, weights: Floats, precision: float, gradient: Floats, work: Work
) -> float:
    """Give the cross-entropy plus α‖w‖² / 2, and fill in its gradient."""
    singles, hidden, sums = work
    cost = 0.0
    for k in range(len(singles)):
        singles[k] = weights[k]
        cost += precision * weights[k] ** 2 / 2
        for lane in range(FOLDED):
            sums[k, lane] = 0
    for top in range(0, len(data), width + 1):
        logit = _forward(data, top, width, singles, hidden)
        count, label = load(data, (top, 0)), load(data, (top + 1, 0))
        half = 0.5 * _tanh(0.5 * logit)
        likelier = 0.5 + larger(half, 0.0 - half)
        cost += total(count * (larger(logit, 0.0) - label * logit + _minus_log(likelier)))
        error = count * (0.5 + half - label)
        accumulate(sums, (HIDDEN * width, 0), error)
        for unit in range(HIDDEN):
            squashed = load(hidden, (unit, 0))
            weighted = error * squashed
            accumulate(sums, (HIDDEN * width + 1 + unit, 0), weighted)
            delta = error - weighted * squashed
            accumulate(sums, (unit * width, 0), delta)
            for feature in range(1, width):
                accumulate(sums, (unit * width + feature, 0), delta * load(data, (top + 1 + feature, 0)))
    for k in range(len(singles)):
        summed = f32(0)
        for lane in range(FOLDED):
            summed += sums[k, lane]
        gradient[k] = summed
    for unit in range(HIDDEN):
        for k in range(unit * width, (unit + 1) * width):
            gradient[k] *= weights[HIDDEN * width + 1 + unit]
    for k in range(len(singles)):
        gradient[k] += precision * weights[k]
    return cost


@inner
def _hessian(
    data: Singles, width: int, weights: Floats, precision: float, hessian: Floats, slopes: Singles, work: Work
) -> None:
    """Fill in the Gauss–Newton Hessian plus α."""
    singles, hidden, _ = work
    size = len(singles)
    for j in range(size):
        singles[j] = weights[j]
        for at in range(0, len(weights), DOUBLES):
            store(hessian, (j, at), spread(0.0))
    filled = 0
    for top in range(0, len(data), width + 1):
        squashed = _tanh(0.5 * _forward(data, top, width, singles, hidden))
        store(hidden, (HIDDEN, 0), load(data, (top, 0)) * larger(1.0 - squashed * squashed, 0.0))
        for lane in range(SINGLES):
            slopes[HIDDEN * width, filled + lane] = np.sqrt(hidden[HIDDEN, lane]) / f32(2)
        root = load(slopes, (HIDDEN * width, filled))
        for unit in range(HIDDEN):
            outgoing, squashed = HIDDEN * width + 1 + unit, load(hidden, (unit, 0))
            store(slopes, (outgoing, filled), root * squashed)
            delta = root * singles[outgoing] * (1.0 - squashed * squashed)
            store(slopes, (unit * width, filled), delta)
            for feature in range(1, width):
                store(slopes, (unit * width + feature, filled), delta * load(data, (top + 1 + feature, 0)))
        filled += SINGLES
        if filled == slopes.shape[1] or top + width + 1 == len(data):
            for j in range(size):
                for k in range(j + 1):
                    products = spread(f32(0))
                    for at in range(0, filled, SINGLES):
                        products += load(slopes, (j, at)) * load(slopes, (k, at))
                    hessian[j, k] += total(products)
            filled = 0
    for j in range(size):
        # A little more than float32's rounding keeps it positive definite under the least α.
        hessian[j, j] = hessian[j, j] * (1 + 2e-7) + precision
        for k in range(j):
            hessian[k, j] = hessian[j, k]


@inner
def _invert(matrix: Floats, column: Floats) -> None:
    """Invert a positive definite matrix in place. LAPACK's threads would fight the workers."""
    for pivot in range(len(matrix)):
        scale = 1 / matrix[pivot, pivot]
        for j in range(len(matrix)):
            column[j], matrix[j, pivot] = matrix[j, pivot], j == pivot
        for at in range(0, matrix.shape[1], DOUBLES):
            line = load(matrix, (pivot, at)) * scale
            for j in range(len(matrix)):
                store(matrix, (j, at), load(matrix, (j, at)) - column[j] * line)
            store(matrix, (pivot, at), line)


@inner
def _dot(first: Floats, second: Floats) -> float:
    products = spread(0.0)
    for at in range(0, len(first), DOUBLES):
        products += load(first, (at,)) * load(second, (at,))
    return float(total(products))


@inner
def _combine(result: Floats, a: float, first: Floats, b: float, second: Floats) -> None:
    for at in range(0, len(result), DOUBLES):
        store(result, (at,), a * load(first, (at,)) + b * load(second, (at,)))


@inner
def _multiply(result: Floats, symmetric: Floats, vector: Floats, scale: float) -> None:
    for at in range(0, len(result), DOUBLES):
        summed = spread(0.0)
        for j in range(len(symmetric)):
            summed += vector[j] * load(symmetric, (j, at))
        store(result, (at,), scale * summed)


@inner
def _minimise(
    data: Singles, width: int, weights: Floats, precision: float, inverse: Floats, vectors: Floats, work: Work
) -> None:
    """Run BFGS with backtracking, on the weights and its estimate of the inverse Hessian in place."""
    gradient, trial_gradient, direction = vectors[0], vectors[1], vectors[2]
    change, turned = vectors[3], vectors[4]
    cost = _objective(data, width, weights, precision, gradient, work)
    for _ in range(_MAX_STEPS):
        _multiply(direction, inverse, gradient, -1.0)
        slope = _dot(direction, gradient)
        if not -slope > _CONVERGED_NATS:
            return
        # Long steps would saturate the units before the curvature is known.
        length = min(1.0, 1 / math.sqrt(_dot(direction, direction)))
        while True:
            _combine(turned, 1.0, weights, length, direction)
            trial_cost = _objective(data, width, turned, precision, trial_gradient, work)
            if trial_cost <= cost + 1e-4 * length * slope:
                break
            length *= max(0.1, min(0.5, -slope * length / (2 * (trial_cost - cost - slope * length))))
            if not -slope * length > _CONVERGED_NATS / 10:
                return
        cost = trial_cost
        _combine(weights, 1.0, weights, length, direction)
        _combine(change, 1.0, trial_gradient, -1.0, gradient)
        _combine(gradient, 1.0, trial_gradient, 0.0, gradient)
        curvature = length * _dot(direction, change)
        if curvature > 0:
            _multiply(turned, inverse, change, length / curvature)
            stretch = length * (length + _dot(change, turned)) / curvature
            for at in range(0, len(weights), DOUBLES):
                along, across = load(direction, (at,)), load(turned, (at,))
                for j in range(len(inverse)):
                    step = (stretch * direction[j] - turned[j]) * along - direction[j] * across
                    store(inverse, (j, at), load(inverse, (j, at)) + step)


def train(data: Singles, bounds: Indices, networks: Floats) -> None:
    """Train each network in place, on its rows of the data.

    It finds the most probable weights, sets α = γ / ‖w‖², and repeats until α changes by under 5 %.
    """
    size = networks.shape[1]
    work = np.empty(size, f32), zeros(HIDDEN + 1, SINGLES, f32), zeros(size, FOLDED, f32)
    padded, slopes = -(-size // DOUBLES) * DOUBLES, zeros(size, _GROUPS_IN_CACHE * SINGLES, f32)
    matrices = zeros(size, padded, f64), zeros(size, padded, f64)
    weights, vectors = zeros(1, padded, f64)[0], zeros(5, padded, f64)
    _train(data, bounds, networks, work, slopes, matrices, weights, vectors, np.empty(size))


def compile_training() -> None:
    """Put the training kernel in the cache, in a process that does nothing else."""
    gc.disable()
    train(zeros(0, SINGLES, f32), np.zeros(1, np.int64), np.empty((0, weight_count(1))))


@kernel
def _train(
    data: Singles,
    bounds: Indices,
    networks: Floats,
    work: Work,
    slopes: Singles,
    matrices: tuple[Floats, Floats],
    weights: Floats,
    vectors: Floats,
    column: Floats,
) -> None:
    size, padded = networks.shape[1], len(weights)
    width = (size - 1) // HIDDEN - 1
    inverse, covariance = matrices
    for row in range(len(networks)):
        own, precision = data[bounds[row] : bounds[row + 1]], 1.0
        for k in range(padded):
            weights[k] = networks[row, k] if k < size else 0.0
            for vector in range(len(vectors)):  # Not even a NaN may pass from one fit to the next.
                vectors[vector, k] = 0.0
        for update in range(MAX_UPDATES + 1):
            # The first gives BFGS its start. From then on BFGS keeps its own estimate.
            matrix = covariance if update else inverse
            _hessian(own, width, weights, precision, matrix, slopes, work)
            _invert(matrix, column)
            if update:
                determined = 0.0
                for k in range(size):
                    determined += 1 - precision * covariance[k, k]
                updated = determined / max(_dot(weights, weights), 1e-30)
                updated = min(max(updated, MIN_PRECISION), MAX_PRECISION)
                if abs(updated - precision) < 0.05 * precision:
                    break
                precision = updated
            _minimise(own, width, weights, precision, inverse, vectors, work)
        for k in range(size):
            networks[row, k] = weights[k]


def logits(columns: Floats, fits: Floats) -> Singles:
    """Give fits × views, from features × views in whole groups. A fit is as `Bnn.fit` gives it."""
    group, hidden = zeros(len(columns) + 2, SINGLES, f32), zeros(HIDDEN, SINGLES, f32)
    found = np.empty((len(fits), columns.shape[1]), f32)
    _logits(columns, fits, fits[:, 2 * len(columns) :].astype(f32, order="C"), group, hidden, found)
    return found


@kernel
def _logits(
    columns: Floats, fits: Floats, networks: Singles, group: Singles, hidden: Singles, found: Singles
) -> None:
    features = len(columns)
    for row in range(len(fits)):
        for at in range(0, columns.shape[1], SINGLES):
            for feature in range(features):
                mean, scale = fits[row, feature], fits[row, features + feature]
                for lane in range(SINGLES):
                    standard = (columns[feature, np.uintp(at + lane)] - mean) * scale
                    group[feature + 2, lane] = min(max(standard, -1e15), 1e15)
            store(found, (row, at), _forward(group, 0, features + 1, networks[row], hidden))
