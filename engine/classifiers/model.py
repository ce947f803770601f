"""What the bootstrap asks of a classifier."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Protocol

from sonocadx.engine.classifiers.width import Views as Views
from sonocadx.engine.core.arrays import Counts, Flags, Floats, Indices, Keys
from sonocadx.engine.stats.sets import Sets


class Sample(NamedTuple):
    """A `FeatureTable` without its names."""

    values: Floats
    starts: Indices
    malignant: Flags


class Model(Protocol):
    """A classifier bound to one table. A row's result depends on that row's counts, key and mask alone."""

    def iterations_per_batch(self, n: int) -> int:
        """How many fits on n cases make one task: short for Cancel, long beside the cost of a task."""

    def outputs(self, counts: Counts, keys: Keys, masks: Flags | None = None) -> Floats:
        """Fit on each row of counts, with the features of that row of masks. Iterations × cases.

        A case's output is the mean of its views'. That of a case which is NOT_DRAWN is never read.
        """


class WeightedModel(ABC):
    """A model whose fit is a row of plain numbers, scaling included, so that it can be stored."""

    uses_blas = False
    """If it does, the bootstrap holds BLAS to one thread, so that the number of cores changes no bit."""

    @abstractmethod
    def iterations_per_batch(self, n: int) -> int: ...

    @abstractmethod
    def fit(self, counts: Counts, keys: Keys, masks: Flags | None = None) -> Floats:
        """A row of weights for each row of counts. The module's `score_views` applies them to any views."""

    @abstractmethod
    def score(self, weights: Floats, counts: Counts) -> Floats:
        """The outputs of this table's cases, but for those NOT_DRAWN."""

    def score_sets(self, weights: Floats, counts: Counts, sets: Sets) -> Floats:
        """Only the outputs of the cases in each fit's set."""
        return sets.pick(self.score(weights, counts))

    def outputs(self, counts: Counts, keys: Keys, masks: Flags | None = None) -> Floats:
        return self.score(self.fit(counts, keys, masks), counts)
