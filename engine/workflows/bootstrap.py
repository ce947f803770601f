"""Draws, fits and tests any stretch of a protocol's iterations, independently of every other."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from sonocadx.engine.arrays import NOT_DRAWN, Counts, Flags, Floats, Keys
from sonocadx.engine.classifiers.bnn import Bnn
from sonocadx.engine.classifiers.lda import Lda
from sonocadx.engine.classifiers.model import Model
from sonocadx.engine.classifiers.selection import Selector
from sonocadx.engine.stats import roc
from sonocadx.engine.stats.resampling import draw_stratum, iteration_keys
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.runs import Iterations, Protocol, Settings, Trials
from sonocadx.engine.workflows.planning import Units, features_kept

MODELS: dict[str, type[Lda | Bnn]] = {"lda": Lda, "bnn": Bnn}
Estimators = Mapping[str, object]
"""scikit-learn estimators that the user brought, by the names that the settings call them."""

_CELLS_PER_BATCH = 1_000_000


def _model(name: str, table: FeatureTable, estimators: Estimators) -> Model:
    if name in MODELS and name not in estimators:
        return MODELS[name](table)
    # Imported here: scikit-learn takes longer to load than LDA takes to run.
    from sonocadx.engine.classifiers.refits import Refits
    from sonocadx.engine.classifiers.stock import stock_estimator

    return Refits(estimators[name] if name in estimators else stock_estimator(name), table)


def _nameless(table: FeatureTable) -> FeatureTable:
    blank = ("",) * len(table.cases)
    return replace(table, names=("",) * len(table.names), cases=blank, patients=blank, left_out={})


class Bootstrap:
    """It travels to other processes and machines, so it holds no name of a case, patient or feature."""

    def __init__(
        self,
        table: FeatureTable,
        settings: Settings,
        resamples: Counts | None = None,
        estimators: Estimators | None = None,
    ) -> None:
        self._units = Units.of(table, settings.by_patient)
        self._table = table = _nameless(table)
        self._settings, self._resamples = settings, resamples
        self._models = {name: _model(name, table, estimators or {}) for name in settings.classifiers}
        keep = features_kept(table, settings)
        self._selector = Selector(table, keep) if keep else None
        everyone, key = (
            np.ones((1, len(table.cases)), np.int32),
            iteration_keys(f"{settings.seed} apparent", 1),
        )
        self._full_apparent = {
            name: self._apparent(model, everyone, key)[0] for name, model in self._models.items()
        }

    def batches(self, protocol: Protocol) -> Iterator[slice]:
        cases = len(self._table.cases)
        fits = 1 if protocol.n == cases else 2  # A subset is fitted whole as well.
        most = min(model.iterations_per_batch(protocol.n) for model in self._models.values()) // fits
        size = max(1, min(most, _CELLS_PER_BATCH // cases))
        for start in range(0, protocol.iterations, size):
            yield slice(start, min(start + size, protocol.iterations))

    def keys(self, protocol: Protocol, purpose: str, batch: slice) -> Keys:
        name = f"{self._settings.seed} {protocol.n}:{protocol.iterations} {purpose}"
        return iteration_keys(name, batch.stop - batch.start, batch.start)

    def masks(self, counts: Counts) -> Flags | None:
        """The features that each training set chooses; None if all are used."""
        return self._selector.masks(counts) if self._selector else None

    def draw(self, protocol: Protocol, batch: slice) -> Counts:
        if self._resamples is not None:
            return self._resamples[batch]
        counts = np.empty((batch.stop - batch.start, len(self._units.malignant)), np.int32)
        strata = self._units.strata(protocol.n, self._settings.training_prevalence)
        for purpose, stratum in zip(("malignant", "benign"), strata, strict=True):
            draw_stratum(counts, self.keys(protocol, purpose, batch), *stratum)
        return counts.take(self._units.of_case, axis=1) if self._settings.by_patient else counts

    def run(self, protocol: Protocol, batch: slice) -> Iterations:
        counts = self.draw(protocol, batch)
        is_test = counts == 0
        tested = np.flatnonzero(is_test)
        trials = {}
        for name, model in self._models.items():
            outputs = model.outputs(counts, self.keys(protocol, "start", batch), self.masks(counts))
            malignant, benign = self._by_class(outputs, is_test)
            if protocol.n == len(self._table.cases):
                apparent = np.full(len(counts), self._full_apparent[name])
            else:
                subset = np.where(counts == NOT_DRAWN, counts, 1)
                apparent = self._apparent(model, subset, self.keys(protocol, "apparent", batch))
            trials[name] = Trials(
                apparent,
                roc.auc(malignant, benign),
                roc.sensitivity_threshold(malignant, self._settings.sensitivity),
                roc.specificity_threshold(benign, self._settings.specificity),
                outputs.take(tested),
            )
        return Iterations(
            np.count_nonzero(is_test, axis=1), (tested % counts.shape[1]).astype(np.int32), trials
        )

    def _apparent(self, model: Model, counts: Counts, keys: Keys) -> Floats:
        return roc.auc(*self._by_class(model.outputs(counts, keys, self.masks(counts)), counts > 0))

    def _by_class(self, outputs: Floats, chosen: Flags) -> tuple[roc.Sorted, roc.Sorted]:
        malignant = self._table.malignant
        return roc.sort_class(outputs, chosen, malignant), roc.sort_class(outputs, chosen, ~malignant)
