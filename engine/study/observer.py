"""The protocol of an observer study."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from sonocadx.engine.study.lexicon import Lexicon
from sonocadx.engine.study.ratings import Terms
from sonocadx.engine.study.records import Stamp
from sonocadx.imaging.geometry import Point


class Extra(StrEnum):
    """The optional questions."""

    CATEGORY = "category"
    LIKELIHOOD = "likelihood"
    DIFFICULTY = "difficulty"
    CLICK = "click"


Case = tuple[int, ...]
"""A lesion, as the ids of the views that readers see. A later table may rename a lesion, but not a view."""


class ComputerOutput(NamedTuple):
    """A probability of malignancy, from 0 to 1, with its repeatability interval if it has one."""

    probability: float
    low: float | None = None
    high: float | None = None


class Aid(NamedTuple):
    """What a frozen model said of each case. Kept in the protocol, so that every reader sees the same."""

    model: str
    """Its digest and what it was trained on, in words."""
    prevalence: float
    """At which the probabilities hold."""
    outputs: Mapping[Case, ComputerOutput]


@dataclass(frozen=True)
class Design:
    lexicon: Lexicon
    readers: tuple[str, ...] = ()
    cases: tuple[Case, ...] = ()
    teaching: Mapping[Case, Terms] = field(default_factory=dict)
    """With their known descriptors."""
    sessions: int = 3
    gap_days: int = 28
    extras: tuple[Extra, ...] = ()
    seed: int = 0
    markers: Mapping[int, Point] = field(default_factory=dict)
    """By view. Kept here, so that a later mark cannot change which lesion a case is about."""
    aided_sessions: int = 0
    """They follow the others, whose readers must not have seen the computer's outputs."""
    show_interval: bool = True
    aid: Aid | None = None
    aided_only: tuple[str, ...] = ()
    """The readers who go from the teaching cases straight to the aided sessions."""

    @property
    def shown_outputs(self) -> Mapping[Case, ComputerOutput]:
        """With no interval in them, unless readers are to see it."""
        outputs = self.aid.outputs if self.aid else {}
        if self.show_interval:
            return outputs
        return {case: ComputerOutput(output.probability) for case, output in outputs.items()}


class Version(NamedTuple):
    design: Design
    stamp: Stamp
    reason: str = ""
    changes: tuple[str, ...] = ()


class Dispatch(NamedTuple):
    """A package that was written for a reader elsewhere."""

    reader: str
    stamp: Stamp
    version: int
    with_outputs: bool


class ObserverProtocol(NamedTuple):
    id: str
    versions: tuple[Version, ...]
    """The design at the first answer or package, then each amendment."""
    packages: tuple[Dispatch, ...] = ()

    @property
    def design(self) -> Design:
        return self.versions[-1].design
