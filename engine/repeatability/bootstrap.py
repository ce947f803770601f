"""This module draws, fits and tests any stretch of a protocol's iterations, apart from every other."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sonocadx.engine.classifiers import bnn, linear, ridge
from sonocadx.engine.classifiers.bnn import Bnn
from sonocadx.engine.classifiers.lda import lda_for
from sonocadx.engine.classifiers.model import Model, Views, WeightedModel
from sonocadx.engine.classifiers.refits import Refits
from sonocadx.engine.classifiers.ridge import Ridge
from sonocadx.engine.classifiers.selection import Selector
from sonocadx.engine.classifiers.stock import stock_estimator
from sonocadx.engine.core.arrays import NOT_DRAWN, Cases, Counts, Flags, Floats, Indices, Keys
from sonocadx.engine.repeatability.checks import Units, features_kept
from sonocadx.engine.stats import roc
from sonocadx.engine.stats.resampling import draw_stratum, iteration_keys
from sonocadx.engine.stats.sets import Sets
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.runs import Iterations, Protocol, Settings, Trials

MODELS: dict[str, Callable[[Views], WeightedModel]] = {"lda": lda_for, "bnn": Bnn, "ridge": Ridge}
SCORE_VIEWS = {"lda": linear.score_views, "bnn": bnn.score_views, "ridge": ridge.score_views}
"""These apply each model's weights to any views."""
Estimators = Mapping[str, object]
"""scikit-learn estimators that the user brought, by the names that the settings call them."""

_CELLS_PER_BATCH = 4_000_000


class Task(NamedTuple):
    protocol: Protocol
    batch: slice
    counts: Counts | None = None
    """Its training sets, if the user supplied them."""


class Tested(NamedTuple):
    """This holds the test sets of a task end to end, and each classifier's outputs for them."""

    sizes: Indices
    cases: Cases
    outputs: Mapping[str, Floats]


def _model(name: str, table: FeatureTable, estimators: Estimators, selects: bool) -> Model:
    if name in estimators:
        return Refits(estimators[name], table)
    if name == "lda":
        return lda_for(table, selects)
    return MODELS[name](table) if name in MODELS else Refits(stock_estimator(name), table)


def _nameless(table: FeatureTable) -> FeatureTable:
    blank = ("",) * len(table.cases)
    return replace(table, names=("",) * len(table.names), cases=blank, patients=blank, left_out={})


class Draws:
    """These are the seeded training sets of a table's protocols."""

    def __init__(self, table: FeatureTable, settings: Settings) -> None:
        self._units, self._seed = Units.of(table, settings.by_patient), settings.seed
        self._strata = {n: self._units.strata(n, settings.training_prevalence) for n, _ in settings.protocols}

    def keys(self, protocol: Protocol, purpose: str, batch: slice) -> Keys:
        name = f"{self._seed} {protocol.n}:{protocol.iterations} {purpose}"
        return iteration_keys(name, batch.stop - batch.start, batch.start)

    def draw(self, protocol: Protocol, batch: slice) -> Counts:
        units = self._units
        counts = np.full((batch.stop - batch.start, len(units.malignant)), NOT_DRAWN, np.int32)
        for purpose, stratum in zip(("malignant", "benign"), self._strata[protocol.n], strict=True):
            draw_stratum(counts, self.keys(protocol, purpose, batch), *stratum)
        return counts.take(units.of_case, axis=1) if len(units.of_case) > len(units.malignant) else counts


class Bootstrap(Draws):
    """It travels to other processes and machines, so it holds no name of a case, patient or feature."""

    def __init__(self, table: FeatureTable, settings: Settings, estimators: Estimators | None = None) -> None:
        super().__init__(table, settings)
        table = _nameless(table)
        self._settings = replace(settings, features="", where="", by="")
        self._malignant = table.malignant
        keep = features_kept(table, settings)
        self._selector = Selector(table, keep) if keep else None
        self._models = {
            name: _model(name, table, estimators or {}, bool(keep)) for name in settings.classifiers
        }

    @property
    def has_weights(self) -> bool:
        """Say whether every model has, so that none needs scikit-learn, nor a refit to be replayed."""
        return all(isinstance(model, WeightedModel) for model in self._models.values())

    @property
    def uses_blas(self) -> bool:
        return any(isinstance(model, WeightedModel) and model.uses_blas for model in self._models.values())

    def batches(self, protocol: Protocol, done: int = 0) -> Iterator[slice]:
        """Cut the iterations after those done into batches."""
        cases = len(self._malignant)
        fits = 1 if protocol.n == cases else 2  # A subset is fitted whole as well.
        most = min(model.iterations_per_batch(protocol.n) for model in self._models.values()) // fits
        size = max(1, min(most, _CELLS_PER_BATCH // cases))
        for start in range(done, protocol.iterations, size):
            yield slice(start, min(start + size, protocol.iterations))

    def masks(self, counts: Counts) -> Flags | None:
        """Give the features that each training set chooses, or None if all are used."""
        return self._selector.masks(counts) if self._selector else None

    def weights(self, classifier: str, counts: Counts, keys: Keys) -> Floats:
        """Fit one of `MODELS` on each row of counts."""
        model = self._models[classifier]
        assert isinstance(model, WeightedModel)
        return model.fit(counts, keys, self.masks(counts))

    def run(self, task: Task) -> Iterations:
        """The apparent AUC of the full sample is the same throughout, and only the first batch gives it."""
        protocol, batch, _ = task
        counts, keys = self._draws(task)
        masks, sets = self.masks(counts), Sets.of(counts == 0, self._malignant)
        apparent, trials = self._apparent(protocol, batch, counts), {}
        for name, model in self._models.items():
            weights, outputs = _fit_and_test(model, counts, keys, masks, sets)
            trials[name] = trials_of(outputs, sets, self._settings, apparent[name], weights)
        part = Iterations(sets.sizes, sets.cases, trials)
        return part if masks is None else replace(part, chosen=masks.sum(axis=0))

    def replay(self, task: Task, weights: Mapping[str, Floats]) -> Tested:
        """Give these classifiers' outputs once more. One without weights is refitted from its seeds."""
        counts, keys = self._draws(task)
        sets, outputs = Sets.of(counts == 0, self._malignant), {}
        for name, rows in weights.items():
            if isinstance(model := self._models[name], WeightedModel):
                outputs[name] = model.score_sets(rows, counts, sets)
            else:
                outputs[name] = sets.pick(model.outputs(counts, keys, self.masks(counts)))
        return Tested(sets.sizes, sets.cases, outputs)

    def _draws(self, task: Task) -> tuple[Counts, Keys]:
        protocol, batch, counts = task
        return self.draw(protocol, batch) if counts is None else counts, self.keys(protocol, "start", batch)

    def _apparent(self, protocol: Protocol, batch: slice, counts: Counts) -> dict[str, Floats]:
        if protocol.n < len(self._malignant):
            sample, keys = counts != NOT_DRAWN, self.keys(protocol, "apparent", batch)
        elif batch.start == 0:
            sample, keys = (
                np.ones((1, protocol.n), bool),
                iteration_keys(f"{self._settings.seed} apparent", 1),
            )
        else:
            return {name: np.full(len(counts), np.nan) for name in self._models}
        once = (2 * sample.view(np.int8) + NOT_DRAWN).astype(np.int32)
        masks, sets, aucs = self.masks(once), Sets.of(sample, self._malignant), {}
        for name, model in self._models.items():
            _, outputs = _fit_and_test(model, once, keys, masks, sets)
            aucs[name] = np.full(len(counts), roc.auc(*roc.sort_sets(outputs, sets)))
        return aucs


def trials_of(outputs: Floats, sets: Sets, settings: Settings, apparent: Floats, weights: Floats) -> Trials:
    """Measure each test set, from the outputs of its cases."""
    malignant, benign = roc.sort_sets(outputs, sets)
    return Trials(
        apparent_auc=apparent,
        test_auc=roc.auc(malignant, benign),
        sensitivity_threshold=roc.sensitivity_threshold(malignant, settings.sensitivity),
        specificity_threshold=roc.specificity_threshold(benign, settings.specificity),
        outputs=outputs,
        weights=weights,
    )


def _fit_and_test(
    model: Model, counts: Counts, keys: Keys, masks: Flags | None, sets: Sets
) -> tuple[Floats, Floats]:
    """Give the weights, if the model has any, and the outputs of the sets' cases."""
    if isinstance(model, WeightedModel):
        weights = model.fit(counts, keys, masks)
        return weights, model.score_sets(weights, counts, sets)
    return np.empty((len(counts), 0)), sets.pick(model.outputs(counts, keys, masks))
