"""These records hold what a model finds in a view, and what it then says of the lesion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from sonocadx.engine.core.arrays import Floats, Indices
from sonocadx.engine.frozen_model.category import Category, category_of
from sonocadx.imaging.features.size import Size
from sonocadx.imaging.opinion.view import ViewOpinion


class Examination(NamedTuple):
    """This is what a model took from one outlined view."""

    features: Sequence[float] = ()
    """A saved model measures these."""
    networks: ViewOpinion | None = None
    """The built-in networks say this. They also describe the lesion for a saved model."""
    flags: Sequence[str] = ()
    """These limit the features."""

    @property
    def refusal(self) -> str:
        return self.networks.refusal if self.networks else ""


class Neighbour(NamedTuple):
    place: int
    """This is its place among the training lesions."""
    name: str
    label: str
    distance: float
    """This is a root mean square, in standard deviations of the features."""


class Outside(NamedTuple):
    """This is a feature whose value lies beyond the range of the training views."""

    feature: str
    value: float
    low: float
    high: float


class LogRatios(NamedTuple):
    """These are a lesion's log-likelihood ratios, which hold at any prevalence."""

    value: float
    low: float
    high: float
    """Retraining would give a score between `low` and `high` 95 times in 100."""
    members: Floats
    """Each member that was not trained on the lesion gives one."""
    unseen: Indices
    """These are the numbers of those members."""
    seen: Sequence[str] = ()
    """The lesion was recognised as these training lesions, or in these training sets."""
    neighbours: Sequence[Neighbour] = ()
    outside: Sequence[Outside] = ()
    recalibrated_on: bool = False
    """This is set if the model was recalibrated on this very lesion."""


def at_prevalence(log_ratio: float, prevalence: float) -> float:
    return float(expit(log_ratio + logit(prevalence)))


@dataclass(frozen=True, eq=False)
class Opinion:
    """This states a lesion's scores as probabilities of malignancy at one prevalence."""

    scores: LogRatios
    prevalence: float
    threshold_score: float
    """A score at or above this one is positive. It was set for the model's target sensitivity."""

    @property
    def probability(self) -> float:
        return at_prevalence(self.scores.value, self.prevalence)

    @property
    def low(self) -> float:
        return at_prevalence(self.scores.low, self.prevalence)

    @property
    def high(self) -> float:
        return at_prevalence(self.scores.high, self.prevalence)

    @property
    def threshold(self) -> float:
        return at_prevalence(self.threshold_score, self.prevalence)

    @property
    def members(self) -> Floats:
        return np.asarray(expit(self.scores.members + logit(self.prevalence)))

    @property
    def positive(self) -> bool:
        return self.scores.value >= self.threshold_score

    @property
    def above(self) -> float:
        """This is the share of the members at or above the threshold."""
        return float(np.mean(self.scores.members >= self.threshold_score))

    @property
    def category(self) -> Category:
        return Category(category_of(self.probability), category_of(self.low), category_of(self.high))


class Description(NamedTuple):
    """This is the computer's choice for one BI-RADS descriptor."""

    terms: Sequence[str]
    """The likeliest comes first. Only a margin that is not circumscribed has several."""
    probability: float
    """For such a margin, this is the probability that it is not circumscribed."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoredLesion:
    """This is a model's opinion of a lesion, or its reason for giving none."""

    name: str
    views: int
    """This many views were scored or, with a refusal, examined."""
    simulated: bool
    opinion: Opinion | None
    refusal: str = ""
    descriptors: Mapping[str, Description]
    size: Size | None = None
    """This is the size in the view where the lesion is longest. Without a scale there is none."""
    cautions: Sequence[str] = ()
