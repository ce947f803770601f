"""These records hold what the planner was asked, and what each study of its sweep gave."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.runs import DEFAULT_CLASSIFIERS

SWEEPS = ("n", "prevalence")
MAX_STEPS, MAX_SUBSETS = 32, 100
LEAST_ITERATIONS = 40
"""With fewer, a 95 % interval would have no iteration outside it."""


class Aim(NamedTuple):
    """An aim is a measure of scatter that a target can be set for."""

    key: str
    """This is the attribute of `Scatter`, and the key in JSON."""
    words: str
    usual_target: float


AIMS = {
    "sigma": Aim("sigma", "spread on retraining", 0.05),
    "auc": Aim("auc_width", "width of the AUC's interval", 0.1),
    "sensitivity": Aim("sensitivity_width", "width of the sensitivity interval", 0.2),
}


@dataclass(frozen=True)
class Settings:
    sweep: str = "n"
    sizes: tuple[int, ...] = ()
    """Empty means a ladder down from all the cases."""
    prevalences: tuple[float, ...] = ()
    measure: str = "sigma"
    target: float | None = None
    """None means the measure's usual one."""
    classifiers: tuple[str, ...] = DEFAULT_CLASSIFIERS
    iterations: int = 300
    subsets: int = 6
    seed: int = 0
    sensitivity: float = 0.9
    by_patient: bool = False
    keep_flagged: bool = False
    feature_set: str = "classic"
    inputs: tuple[str, ...] = ("image",)
    select: int | None = None
    where: str = ""
    validation_width: float = 0.1
    """The 95 % intervals of the AUC and the sensitivity may be this wide in an outside validation."""
    validation_prevalence: float | None = None
    """This is the share of cancers there. None means the share here."""

    @property
    def aim(self) -> Aim:
        return AIMS[self.measure]

    @property
    def limit(self) -> float:
        return self.aim.usual_target if self.target is None else self.target


def parse_sizes(text: str) -> tuple[int, ...]:
    parts = re.findall(r"[^\s,;]+", text)
    # A part that begins with 0 is the tail of a number such as 1,000.
    if not all(re.fullmatch("[1-9][0-9]{0,8}", part) for part in parts):
        raise InputError(f"The sizes '{text}' are not whole numbers, such as 100, 300, 1000.")
    return tuple(map(int, parts))


def parse_prevalences(text: str) -> tuple[float, ...]:
    """Read fractions, or percentages with their sign."""
    parts = re.findall(r"[^\s,;]+", re.sub(r"\s+%", "%", text))
    try:
        return tuple(float(part.removesuffix("%")) / (100 if "%" in part else 1) for part in parts)
    except ValueError:
        raise InputError(f"The prevalences '{text}' are not fractions, such as 0.2, 0.5.") from None


class Scatter(NamedTuple):
    """These are one classifier's results in one bootstrap study. NaN means undefined."""

    sigma: float
    """This is the mean σ, in units of r."""
    mean_sigma: float
    auc: float
    auc_low: float
    auc_high: float
    sensitivity_width: float

    @property
    def auc_width(self) -> float:
        return self.auc_high - self.auc_low


class Step(NamedTuple):
    """A step holds the studies at one size, or at one training prevalence."""

    at: float
    studies: Mapping[str, Sequence[Scatter]]
    """They go by classifier."""

    def values(self, classifier: str, key: str) -> Floats:
        return np.array([getattr(study, key) for study in self.studies[classifier]])


class Sweep(NamedTuple):
    settings: Settings
    table: FeatureTable
    steps: Sequence[Step]
    """They are in rising order."""
    notes: Sequence[str]
