"""These records make up the protocol of an observer study."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from types import MappingProxyType
from typing import Any, NamedTuple

from sonocadx.engine.study.lexicon import Lexicon
from sonocadx.engine.study.ratings import Terms
from sonocadx.engine.study.records import Stamp
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.io.identity import OLDEST_KEPT

NOTHING: Mapping[Any, Any] = MappingProxyType({})
"""This is the default of a record's mapping, which must not be mutable."""


class Extra(StrEnum):
    """These questions may be asked beside the descriptors."""

    CATEGORY = "category"
    LIKELIHOOD = "likelihood"
    DIFFICULTY = "difficulty"
    CLICK = "click"
    SIZE = "size"


class Shown(StrEnum):
    """The protocol may let readers see these. The last three are the computer's, in aided sessions."""

    AGE = "age"
    INDICATION = "indication"
    OUTLINE = "outline"
    CATEGORY = "category"
    DESCRIPTORS = "descriptors"

    @property
    def wording(self) -> str:
        return f"the computer's {self}" if self in OF_THE_COMPUTER else f"the {self}"


OF_THE_COMPUTER = (Shown.OUTLINE, Shown.CATEGORY, Shown.DESCRIPTORS)


Case = tuple[int, ...]
"""A case is a lesion, as the ids of the views that readers see. A table may rename a lesion, but no view."""


class ComputerOutput(NamedTuple):
    """This is a probability of malignancy, from 0 to 1, with its repeatability interval if it has one."""

    probability: float
    low: float | None = None
    high: float | None = None


Runs = tuple[tuple[int, ...], ...]
"""Runs are an outline, run-length encoded as a mark's is."""


class Findings(NamedTuple):
    """This is what the computer says of a case beside its probability."""

    category: str = ""
    terms: Terms = NOTHING
    """They are in the 5th edition's words. There are none if the model describes nothing."""
    outlines: Mapping[int, Runs] = NOTHING
    """These are the outlines that it judged, by view."""


class Clinical(NamedTuple):
    """This is all that a reader can be told of a patient. No other variable has a field to travel in."""

    age: int | None = None
    """It is in whole years, up to `OLDEST_KEPT`."""
    indication: str = ""

    def __str__(self) -> str:
        parts = []
        if self.age is not None:
            parts.append(f"Age {OLDEST_KEPT} or over" if self.age >= OLDEST_KEPT else f"Age {self.age}")
        if self.indication:
            parts.append(f"Indication: {self.indication}")
        return " · ".join(parts)


class Aid(NamedTuple):
    """This is what a model said of each case. The protocol keeps it, so that every reader sees the same."""

    model: str
    """This gives its digest and what it was trained on, in words."""
    prevalence: float
    """The probabilities hold at this share of cancers."""
    outputs: Mapping[Case, ComputerOutput]
    findings: Mapping[Case, Findings] = NOTHING


@dataclass(frozen=True)
class Design:
    lexicon: Lexicon
    readers: tuple[str, ...] = ()
    cases: tuple[Case, ...] = ()
    teaching: Mapping[Case, Terms] = field(default_factory=dict)
    """Each teaching case has its known descriptors."""
    sessions: int = 3
    gap_days: int = 28
    extras: tuple[Extra, ...] = ()
    seed: int = 0
    markers: Mapping[int, Point] = field(default_factory=dict)
    """Each view's marker is kept here, so that a later mark cannot change which lesion a case is about."""
    aided_sessions: int = 0
    """They follow the others, whose readers must not have seen the computer's outputs."""
    show_interval: bool = True
    aid: Aid | None = None
    aided_only: tuple[str, ...] = ()
    """These readers go from the teaching cases straight to the aided sessions."""
    added_questions: tuple[str, ...] = ()
    """These are the names of the descriptors that the study added to its lexicon."""
    briefing: str = ""
    shows: tuple[Shown, ...] = ()
    clinical: Mapping[Case, Clinical] = field(default_factory=dict)
    """It holds only what `shows` names."""

    @property
    def shown_outputs(self) -> Mapping[Case, ComputerOutput]:
        """These have no interval in them, unless readers are to see it."""
        outputs = self.aid.outputs if self.aid else {}
        if self.show_interval:
            return outputs
        return {case: ComputerOutput(output.probability) for case, output in outputs.items()}

    @property
    def shown_findings(self) -> Mapping[Case, Findings]:
        """These hold only what readers are to see."""
        if self.aid is None or set(self.shows).isdisjoint(OF_THE_COMPUTER):
            return {}
        return {
            case: Findings(
                findings.category if Shown.CATEGORY in self.shows else "",
                findings.terms if Shown.DESCRIPTORS in self.shows else {},
                findings.outlines if Shown.OUTLINE in self.shows else {},
            )
            for case, findings in self.aid.findings.items()
        }


class Version(NamedTuple):
    design: Design
    stamp: Stamp
    reason: str = ""
    changes: tuple[str, ...] = ()


class Dispatch(NamedTuple):
    """A dispatch records that a package was written for a reader elsewhere."""

    reader: str
    stamp: Stamp
    version: int
    with_outputs: bool


class ObserverProtocol(NamedTuple):
    id: str
    versions: tuple[Version, ...]
    """The design at the first answer or package comes first, then each amendment."""
    packages: tuple[Dispatch, ...] = ()
    password: str = ""
    """This is the salted hash of the password for leaving reader mode, if there is one."""

    @property
    def design(self) -> Design:
        return self.versions[-1].design
