"""This module makes any scikit-learn classifier a model of the bootstrap."""

from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from sonocadx.engine.classifiers.model import Sample, Views
from sonocadx.engine.core.arrays import NOT_DRAWN, Counts, Flags, Floats, Keys
from sonocadx.engine.core.errors import InputError

FRAME_STEP = "sonocadx frame"


class Refits:
    """A fresh copy is fitted in each iteration, on each view as often as its case was drawn.

    The output is the probability of malignancy or, where the estimator gives none, its decision function.
    """

    def __init__(self, estimator: Any, table: Views) -> None:
        """`estimator` may also be a function that makes one."""
        self._estimator, self._sample = estimator, Sample(table.values, table.starts, table.malignant)

    def iterations_per_batch(self, n: int) -> int:
        return 10_000 // (n + 800)

    def outputs(self, counts: Counts, keys: Keys, masks: Flags | None = None) -> Floats:
        values, starts, malignant = self._sample
        views = np.diff(starts)
        case_of = np.repeat(np.arange(len(views)), views)
        outputs = np.full(counts.shape, np.nan)
        for row, (drawn, key) in enumerate(zip(counts, keys, strict=True)):
            chosen = values if masks is None else values[:, masks[row]]
            training = np.repeat(np.arange(len(values)), np.maximum(drawn, 0)[case_of])
            in_sample = drawn != NOT_DRAWN
            scored = in_sample[case_of]
            labels = malignant[case_of[training]].astype(np.int64)
            scores = _fit_and_score(self._seeded(int(key)), chosen[training], labels, chosen[scored])
            outputs[row, in_sample] = (np.bincount(case_of[scored], scores, len(views)) / views)[in_sample]
        return outputs

    def _seeded(self, key: int) -> Any:
        """Every `random_state` in it comes from the iteration's key, so its own chance is part of σ."""
        from sklearn.base import clone

        estimator = clone(self._estimator) if hasattr(self._estimator, "fit") else self._estimator()
        names = sorted(name for name in estimator.get_params() if name.split("__")[-1] == "random_state")
        return estimator.set_params(**{name: (key + place) % 2**32 for place, name in enumerate(names)})


def describe_estimator(estimator: Any) -> str:
    """Name an estimator's classes. Its parameters are left out, since one could be a path or data."""
    steps = getattr(estimator, "steps", None)
    if steps is None:
        return type(estimator).__name__
    # A data frame is restored by a first step of our own.
    return ", then ".join(describe_estimator(step) for name, step in steps if name != FRAME_STEP)


def _fit_and_score(estimator: Any, training: Floats, labels: Any, scored: Floats) -> Floats:
    # On one thread, sums are added in the same order on any machine and under any number of workers.
    with _libraries().limit(limits=1):
        try:
            estimator.fit(training, labels)
            if hasattr(estimator, "predict_proba"):
                scores = np.asarray(estimator.predict_proba(scored), np.float64)[:, 1]
            else:
                scores = np.asarray(estimator.decision_function(scored), np.float64).reshape(len(scored))
        except Exception as error:
            raise InputError(
                f"The estimator failed on a training set: {type(error).__name__}: {error}"
            ) from error
    if not np.isfinite(scores).all():
        raise InputError("The estimator gave an output that is not a finite number.")
    return scores


@cache
def _libraries() -> Any:
    return ThreadpoolController()
