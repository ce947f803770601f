"""Draws, fits and tests any stretch of a protocol's iterations, independently of every other."""

from collections.abc import Iterator

import numpy as np

from sonocadx.engine.arrays import NOT_DRAWN, Counts, Flags, Floats, Keys
from sonocadx.engine.classifiers.bnn import Bnn
from sonocadx.engine.classifiers.lda import Lda
from sonocadx.engine.stats import roc
from sonocadx.engine.stats.resampling import draw_stratum, iteration_keys
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.runs import Iterations, Protocol, Settings, Trials
from sonocadx.engine.workflows.planning import Units

Model = Lda | Bnn
MODELS: dict[str, type[Model]] = {"lda": Lda, "bnn": Bnn}

# A batch lasts some tens of milliseconds: short for Cancel, long beside Python's share of it.
_VIEWS_PER_BATCH = {"lda": 400_000, "bnn": 30_000}
_CELLS_PER_BATCH = 1_000_000


class Bootstrap:
    def __init__(self, table: FeatureTable, settings: Settings, resamples: Counts | None = None) -> None:
        self._table, self._settings, self._resamples = table, settings, resamples
        self._units = Units.of(table, settings.by_patient)
        self._models = {name: MODELS[name](table) for name in settings.classifiers}
        everyone, key = (
            np.ones((1, len(table.cases)), np.int32),
            iteration_keys(f"{settings.seed} apparent", 1),
        )
        self._full_apparent = {
            name: self._apparent(model, everyone, key)[0] for name, model in self._models.items()
        }
        self._keys = {
            (protocol, purpose): iteration_keys(
                f"{settings.seed} {protocol.n}:{protocol.iterations} {purpose}", protocol.iterations
            )
            for protocol in settings.protocols
            for purpose in ("malignant", "benign", "start", "apparent")
        }

    def batches(self, protocol: Protocol) -> Iterator[slice]:
        cases = len(self._table.cases)
        views = len(self._table.values) * protocol.n / cases
        if protocol.n < cases:
            views *= 2.5  # The subset is fitted whole as well.
        most = min(_VIEWS_PER_BATCH[name] for name in self._models) / (views + 200)
        size = max(1, int(min(most, _CELLS_PER_BATCH / cases)))
        for start in range(0, protocol.iterations, size):
            yield slice(start, min(start + size, protocol.iterations))

    def draw(self, protocol: Protocol, batch: slice) -> Counts:
        if self._resamples is not None:
            return self._resamples[batch]
        counts = np.empty((batch.stop - batch.start, len(self._units.malignant)), np.int32)
        strata = self._units.strata(protocol.n, self._settings.training_prevalence)
        for purpose, stratum in zip(("malignant", "benign"), strata, strict=True):
            draw_stratum(counts, self._keys[protocol, purpose][batch], *stratum)
        return counts.take(self._units.of_case, axis=1) if self._settings.by_patient else counts

    def run(self, protocol: Protocol, batch: slice) -> Iterations:
        counts = self.draw(protocol, batch)
        is_test = counts == 0
        tested = np.flatnonzero(is_test)
        trials = {}
        for name, model in self._models.items():
            outputs = model.outputs(counts, self._keys[protocol, "start"][batch])
            malignant, benign = self._by_class(outputs, is_test)
            if protocol.n == len(self._table.cases):
                apparent = np.full(len(counts), self._full_apparent[name])
            else:
                subset = np.where(counts == NOT_DRAWN, counts, 1)
                apparent = self._apparent(model, subset, self._keys[protocol, "apparent"][batch])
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
        return roc.auc(*self._by_class(model.outputs(counts, keys), counts > 0))

    def _by_class(self, outputs: Floats, chosen: Flags) -> tuple[roc.Sorted, roc.Sorted]:
        malignant = self._table.malignant
        return roc.sort_class(outputs, chosen, malignant), roc.sort_class(outputs, chosen, ~malignant)
