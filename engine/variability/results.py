"""These records hold what the analysis of variability found."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.results.subgroups import Breakdown
from sonocadx.engine.stats.components import Components, Pooled
from sonocadx.engine.stats.rank_correlation import Correlation
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.marks import Method
from sonocadx.engine.variability.clicks import Overlay
from sonocadx.engine.variability.settings import Settings
from sonocadx.imaging.geometry import Point

SOURCES = ("Training set", "Random start", "Click", "View")


class ScoredClick(NamedTuple):
    view: int
    """Its id."""
    by: str
    point: Point
    output: float
    """The mean over the models that left the lesion out."""


class LesionVariance(NamedTuple):
    name: str
    label: str
    training_sets: int
    """That left it out."""
    mean: float
    sigma: float
    """As in the repeatability study: at the marked centres, and of the mean over its views."""
    components: Components
    dice: float
    """The mean over pairs of outlines in one view."""
    clicks: Sequence[ScoredClick]


class Sources(NamedTuple):
    """Each lesion's variance has been split by its source."""

    settings: Settings
    method: Method
    table: FeatureTable
    lesions: Sequence[LesionVariance]
    troubles: Mapping[str, Floats]
    """How hard the readers found each lesion, by several measures."""
    overlays: Mapping[str, Overlay]
    """The outlines of the lesions that the click moves most."""
    notes: Sequence[str]
    pooled: Sequence[Pooled]
    """There is one for each of `SOURCES`."""
    correlations: Mapping[str, Correlation]
    """These are of σ with each of `troubles`."""
    breakdown: Breakdown | None

    @property
    def dice(self) -> float:
        return float(np.mean([lesion.dice for lesion in self.lesions]))

    @property
    def has_readers(self) -> bool:
        return any(correlation.n for correlation in self.correlations.values())
