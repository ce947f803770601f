"""This is what the bootstrap asks of a classifier."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Protocol

from sonocadx.engine.classifiers.width import Views as Views
from sonocadx.engine.core.arrays import Counts, Flags, Floats, Indices, Keys
from sonocadx.engine.stats.sets import Sets


class Sample(NamedTuple):
    """A sample is a `FeatureTable` without its names."""

    values: Floats
    starts: Indices
    malignant: Flags


class Model(Protocol):
    """A model is a classifier bound to one table. A fit depends on its counts, key and mask alone."""

    def iterations_per_batch(self, n: int) -> int:
        """Say how many fits on n cases make one task: short for Cancel, long beside the cost of a task."""

    def outputs(self, counts: Counts, keys: Keys, masks: Flags | None = None) -> Floats:
        """Fit on each row of counts, with the features of that row of masks. Iterations × cases.

        A case's output is the mean of its views'. That of a case which is NOT_DRAWN is never read.
        """


class WeightedModel(ABC):
    """This model's fit is a row of plain numbers, scaling included, so that it can be stored."""

    uses_blas = False
    """If it does, the bootstrap holds BLAS to one thread, so that the number of cores changes no bit."""

    @abstractmethod
    def iterations_per_batch(self, n: int) -> int: ...

    @abstractmethod
    def fit(self, counts: Counts, keys: Keys, masks: Flags | None = None) -> Floats:
        """Give a row of weights for each row of counts. The module's `score_views` applies them to views."""

    @abstractmethod
    def score(self, weights: Floats, counts: Counts) -> Floats:
        """Give the outputs of this table's cases. Those of cases NOT_DRAWN mean nothing."""

    def score_sets(self, weights: Floats, counts: Counts, sets: Sets) -> Floats:
        """Only the outputs of the cases in each fit's set."""
        return sets.pick(self.score(weights, counts))

    def outputs(self, counts: Counts, keys: Keys, masks: Flags | None = None) -> Floats:
        return self.score(self.fit(counts, keys, masks), counts)
