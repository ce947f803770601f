"""Patient → lesion → views, and what is known to be true of a lesion."""

import getpass
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from sonocadx.imaging.geometry import Point, Spacing


class Stamp(NamedTuple):
    """Who did something, and when (ISO 8601, UTC)."""

    author: str
    time: str

    @classmethod
    def now(cls, author: str = "") -> "Stamp":
        return cls(author or getpass.getuser(), datetime.now(UTC).isoformat(timespec="seconds"))

    def __str__(self) -> str:
        return f"{self.author}, {datetime.fromisoformat(self.time).astimezone():%Y-%m-%d %H:%M}"


class Pathology(StrEnum):
    BENIGN = "benign"
    MALIGNANT = "malignant"
    UNKNOWN = "unknown"
    NORMAL = "normal"


class Truth(NamedTuple):
    pathology: Pathology = Pathology.UNKNOWN
    age: float | None = None
    histology: str = ""
    verification: str = ""

    def _known(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}

    def updated(self, newer: "Truth") -> "Truth":
        """What the newer record leaves open stays as it was."""
        return self._replace(**newer._known())

    def conflicts(self, other: "Truth") -> list[str]:
        mine = self._known()
        return [name for name, value in other._known().items() if mine.get(name, value) != value]


class Lesion(NamedTuple):
    name: str
    patient: str
    """A study code, or empty if the patient is not known."""
    listed: bool
    """Whether a table has named it. If not, a later table may regroup its views."""


class View(NamedTuple):
    id: int
    """Never reused."""
    lesion: str
    image: str
    """The name of its file in `images/`."""
    reference: str
    """Likewise for its imported mask, or empty."""
    centre: Point | None
    """As imported. A mark takes precedence."""
    spacing: Spacing | None
    """From a table, for an image that has no scale of its own."""
    simulated: bool
    imported: Stamp


@dataclass(frozen=True)
class Study:
    lesions: Mapping[str, Lesion] = field(default_factory=dict)
    views: tuple[View, ...] = ()
    next_view_id: int = 0
    credits: tuple[str, ...] = ()
    """Of the public data in the study."""

    @cached_property
    def views_of(self) -> Mapping[str, list[View]]:
        views: dict[str, list[View]] = {name: [] for name in self.lesions}
        for view in self.views:
            views[view.lesion].append(view)
        return views

    @cached_property
    def simulated(self) -> bool:
        return any(view.simulated for view in self.views)
