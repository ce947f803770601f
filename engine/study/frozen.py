"""A saved model is a trained bootstrap ensemble, kept to score lesions that it has never seen."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.study.features import SET_NAMES, FeatureTable
from sonocadx.engine.study.records import Stamp
from sonocadx.engine.study.runs import MAX_SEED
from sonocadx.imaging.scan import Pixels

BUILTIN = "builtin"
"""This word names the model that comes with the program, wherever a model's file is taken."""
FREEZABLE = {"bnn": "Bayesian neural network", "lda": "linear discriminant"}
# With fewer, too few members leave a lesion out to give it an interval.
MIN_MEMBERS, MAX_MEMBERS = 50, 5000
MAX_CELLS = 50_000_000
"""This limits members × views."""


@dataclass(frozen=True)
class Recipe:
    classifier: str = "bnn"
    members: int = 500
    """Each member has a bootstrap training set of its own."""
    seed: int = 0
    feature_set: str = "classic"
    select: int | None = None
    """Each training set chooses this many features for itself. None keeps them all."""
    by_patient: bool = False
    keep_flagged: bool = False
    sensitivity: float = 0.9
    specificity: float = 0.9

    def __post_init__(self) -> None:
        rules = {
            f"The classifier must be {' or '.join(FREEZABLE)}": self.classifier in FREEZABLE,
            f"The feature set must be {' or '.join(SET_NAMES)}": self.feature_set in SET_NAMES,
            f"It takes from {MIN_MEMBERS} to {MAX_MEMBERS:,} training sets": (
                MIN_MEMBERS <= self.members <= MAX_MEMBERS
            ),
            f"The seed must be a whole number from 0 to {MAX_SEED}": 0 <= self.seed <= MAX_SEED,
            "The target sensitivity and specificity must be fractions from 0.01 to 1": (
                0.01 <= self.sensitivity <= 1 and 0.01 <= self.specificity <= 1
            ),
        }
        for rule, kept in rules.items():
            if not kept:
                raise InputError(f"{rule}.")


class Provenance(NamedTuple):
    stamp: Stamp
    versions: Mapping[str, str]
    inputs_hash: str
    method: str
    """This method outlines a new image."""
    outlines: Mapping[str, int]
    """This counts the training views that each method outlined. It is empty for a features table."""
    feature_version: int
    credits: Sequence[str]
    in_sample: bool = False
    """This is set if the networks that give its deep features were trained on some of its lesions."""


class Thresholds(NamedTuple):
    """These are log-likelihood ratios, which hold at any prevalence. A score at or above one is positive."""

    at_sensitivity: float
    at_specificity: float


@dataclass(frozen=True, eq=False)
class FrozenModel:
    recipe: Recipe
    provenance: Provenance
    table: FeatureTable
    """These are the training lesions, without their patients."""
    pixels: Mapping[str, int]
    """This maps the fingerprint of each training image to its lesion's place in the table."""
    weights: Floats
    """Each member has a row."""
    drawn: Flags
    """This says, for members × lesions, whether the member was trained on the lesion."""
    usage: Floats
    """This gives, for each feature, the share of the members that chose it."""
    thresholds: Thresholds
    signatures: Mapping[str, Pixels]
    """This maps a training image's fingerprint to a tiny copy of it, by which near-copies are found."""
    notes: Sequence[str] = ()
    """These are for whoever ran the training, and are not stored."""

    @property
    def simulated(self) -> bool:
        return self.table.simulated

    @property
    def prevalence(self) -> float:
        """This is the malignant share of the training lesions."""
        return float(self.table.malignant.mean())

    @cached_property
    def digest(self) -> str:
        """This is the same for two files that would say the same of every lesion."""
        digest = hashlib.sha256(f"{self.table.digest()} {self.provenance.method}".encode())
        for array in (self.weights, self.drawn, np.array(self.thresholds)):
            digest.update(array.tobytes())
        return digest.hexdigest()[:12]

    def __str__(self) -> str:
        lesions = count_of(len(self.table.cases), "simulated lesion" if self.simulated else "lesion")
        return (
            f"Model {self.digest}: {len(self.weights):,} {FREEZABLE[self.recipe.classifier]}s, "
            f"trained on {lesions} ({self.table.malignant.sum():,} malignant)"
        )


@dataclass(frozen=True, kw_only=True)
class Recalibration:
    """A site's correction turns a model's log-likelihood ratio s into intercept + slope × s."""

    base: str
    """This is the digest of the model that it corrects."""
    intercept: float
    slope: float
    thresholds: Thresholds
    target_sensitivity: float
    target_specificity: float
    lesions: int
    malignant: int
    auc: float
    sensitivity: float
    specificity: float
    """These three were measured on the site's lesions, the last two at the threshold for sensitivity."""
    simulated: bool
    stamp: Stamp
    fingerprints: Sequence[str]
    """The site's lesions are recognised by these."""

    @property
    def digest(self) -> str:
        numbers = np.array([self.intercept, self.slope, *self.thresholds, self.malignant / self.lesions])
        return hashlib.sha256(self.base.encode() + numbers.tobytes()).hexdigest()[:12]


def is_builtin(name: str) -> bool:
    return name.casefold() in (BUILTIN, "built-in")


def check_prevalence(prevalence: float | None) -> None:
    if prevalence is not None and not 0.001 <= prevalence <= 0.999:
        raise InputError(f"The prevalence must be a fraction from 0.001 to 0.999, not {prevalence:g}.")
