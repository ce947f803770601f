"""The numbers behind the figures, so that whatever draws them has nothing to work out."""

from typing import NamedTuple

import numpy as np

from sonocadx.engine.arrays import Floats, Indices
from sonocadx.engine.reports.results import ProtocolResults, Target
from sonocadx.engine.stats.repeatability import defined

_BINS = 36


class Histogram(NamedTuple):
    edges: Floats
    counts: Indices


def _histogram(values: Floats, include: Floats) -> Histogram:
    span = defined(np.concatenate([values, include]))
    low, high = (span.min(), span.max()) if span.size else (0.0, 1.0)
    counts, edges = np.histogram(defined(values), _BINS, (low, max(high, low + 1e-6 * (1 + abs(low)))))
    return Histogram(edges, counts)


def output_histogram(one: ProtocolResults, name: str, case: int) -> Histogram:
    """Figure 1: a case's test outputs, across at least the output range and the decision threshold."""
    classifier = one.classifiers[name]
    return _histogram(
        one.outputs_of(name, case), np.array([*classifier.output_limits, classifier.decision_threshold])
    )


def sigma_histogram(one: ProtocolResults, name: str) -> Histogram:
    """Figure 2, in raw units."""
    return _histogram(one.classifiers[name].sigma, np.zeros(1))


def operating_points(target: Target) -> tuple[Floats, Floats]:
    """Figure 4: the distinct points, and their closed envelope, as rows of (1 − specificity, sensitivity)."""
    points = np.column_stack([1 - target.held.specificities, target.held.sensitivities])
    distinct = np.unique(points[~np.isnan(points).any(axis=1)] @ np.array([1, 1j]))
    return np.column_stack([distinct.real, distinct.imag]), points[
        np.r_[target.envelope, target.envelope[:1]]
    ]
