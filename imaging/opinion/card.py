"""Reads the facts that ship with the ensemble. tools/write_card.py measures them."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from sonocadx.imaging.networks import SHIPPED


class Accuracy(NamedTuple):
    """This is the accuracy by lesion, from one click, at the model's own threshold."""

    data: str
    how: str
    lesions: int
    auc: float
    sensitivity: float
    specificity: float


@dataclass(frozen=True, kw_only=True)
class Card:
    digest: str
    """It identifies the weights."""
    members: int
    lesions: int
    malignant: int
    views: int
    slope: float
    intercept: float
    """The slope and the intercept turn a member's output into log odds at the training prevalence."""
    threshold: float
    """This probability reached `sensitivity` on patients whom the members had not seen."""
    sensitivity: float
    specificity_threshold: float
    """This one reached a specificity of 90 %."""
    accuracy: tuple[Accuracy, ...]
    kappas: Mapping[str, float]
    """Only the descriptors that agree with the radiologists better than chance are listed, and shown."""
    descriptor_slopes: Mapping[str, float]
    credits: tuple[str, ...]

    @property
    def prevalence(self) -> float:
        return self.malignant / self.lesions


@cache
def read_card() -> Card:
    facts = tomllib.loads((SHIPPED / "opinion-card.toml").read_text("utf-8"))
    facts["accuracy"] = tuple(Accuracy(**row) for row in facts["accuracy"])
    facts["credits"] = tuple(facts["credits"])
    return Card(**facts)
