"""This module splits the variance of one lesion's output into training set, start, click and view.

Starts are nested in training sets, clicks are nested in views, and every model scores every click. By the
law of total variance, the output of one model on one click varies with the model for a given click, and the
models' mean output varies with the click. So whatever a model and a click do only together counts with the
model, and the split means the same however many views a lesion has.
"""

from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Floats, Indices
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.repeatability import mean_and_sd, ratio

RESAMPLES = 2000


class Components(NamedTuple):
    """The components are unbiased, and so at times negative. One is NaN where the design does not show it."""

    training_set: float
    random_start: float
    click: float
    view: float


def split_variance(outputs: Floats, views: Indices) -> Components:
    """Split training sets × starts × clicks, given each click's view. Views may differ in their clicks.

    It takes two training sets. One start means that the classifier has no random start.
    """
    sets, starts, _ = outputs.shape
    start = float(outputs.var(axis=1, ddof=1).mean()) if starts > 1 else 0.0
    of_set = outputs.mean(axis=1)
    training = float(of_set.var(axis=0, ddof=1).mean()) - start / starts
    first, second = np.triu_indices(len(views), 1)
    differences = of_set[:, first] - of_set[:, second]
    # Half the squared difference of two clicks' means, less what a finite number of models adds to it.
    apart = (differences.mean(axis=0) ** 2 - differences.var(axis=0, ddof=1) / sets) / 2
    same = views[first] == views[second]
    click = mean_and_sd(apart[same])[0]
    return Components(training, start, click, mean_and_sd(apart[~same])[0] - click)


class Pooled(NamedTuple):
    variance: Measure
    share: Measure
    """This is its share of the sum of the components that are defined."""
    lesions: int


def pool(components: Floats, seed: int = 0, patients: Indices | None = None) -> list[Pooled]:
    """Average each of lesions × components, with percentile intervals from resampling patients.

    Negative estimates stay in the means, which raising them to 0 would bias. A negative mean counts as 0.
    """
    known = ~np.isnan(components)
    # The legacy generator, whose stream NumPy keeps the same in every version.
    random = np.random.RandomState([seed % 2**32, seed >> 32])
    patient_of = np.arange(len(components)) if patients is None else patients
    size = int(patient_of.max()) + 1
    draws = np.vstack([np.ones(size), random.multinomial(size, np.full(size, 1 / size), RESAMPLES)])
    weights = draws[:, patient_of]
    means = np.maximum(ratio(weights @ np.nan_to_num(components), weights @ known), 0)
    shares = ratio(means, np.nansum(means, axis=1, keepdims=True))
    return [
        Pooled(_percentiles(means[:, place]), _percentiles(shares[:, place]), int(count))
        for place, count in enumerate(known.sum(axis=0))
    ]


def _percentiles(values: Floats) -> Measure:
    """The sample's own value comes first, then the resamples'."""
    if np.isnan(values[0]):
        return Measure()
    return Measure(float(values[0]), *np.nanpercentile(values[1:], [2.5, 97.5]).tolist())
