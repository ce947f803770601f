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


class Version(NamedTuple):
    design: Design
    stamp: Stamp
    reason: str = ""
    changes: tuple[str, ...] = ()


class ObserverProtocol(NamedTuple):
    id: str
    versions: tuple[Version, ...]
    """The design at the first answer, then each amendment."""

    @property
    def design(self) -> Design:
        return self.versions[-1].design
