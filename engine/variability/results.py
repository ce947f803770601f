"""These records hold what the analysis of variability found."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.stats.components import Components
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.marks import Method
from sonocadx.engine.variability.clicks import Overlay
from sonocadx.engine.variability.settings import Settings
from sonocadx.imaging.geometry import Point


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
