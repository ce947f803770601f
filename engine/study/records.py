"""A study holds patients, their lesions and the views of each, with what is known to be true of them."""

import getpass
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from sonocadx.engine.core.wording import local
from sonocadx.imaging.geometry import Box, Point, Spacing


class Stamp(NamedTuple):
    """A stamp says who did something, and when (ISO 8601, UTC)."""

    author: str
    time: str

    @classmethod
    def now(cls, author: str = "") -> "Stamp":
        return cls(author or getpass.getuser(), datetime.now(UTC).isoformat(timespec="seconds"))

    def __str__(self) -> str:
        return f"{self.author}, {local(datetime.fromisoformat(self.time))}"


def result_id(ending: str) -> str:
    """Runs and other stored analyses share this form, so that together they sort by time."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{ending}"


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


def exclusion(reason: str) -> str:
    """Word a lesion's exclusion as one of the reasons for which an analysis leaves lesions out."""
    return f"excluded ({reason})"


class Lesion(NamedTuple):
    name: str
    patient: str
    """This is a study code, or empty if the patient is not known."""
    listed: bool
    """This says whether a table has named it. If not, a later table may regroup its views."""
    variables: Mapping[str, str] = {}
    """These, such as `site` or `birads`, are text and never empty. No reader is shown them."""
    excluded: str = ""
    """This says why it enters no analysis or export. It is empty if it does."""
    credit: str = ""
    """This credits the public data set that it came from."""
    corrected: frozenset[str] = frozenset()
    """The fields and variables that a person set in the case table. An import leaves those alone."""


class View(NamedTuple):
    id: int
    """It is never reused."""
    lesion: str
    image: str
    """This is the name of its file in `images/`."""
    reference: str
    """This likewise names its imported mask, or is empty."""
    centre: Point | None
    """This is the imported centre. A mark takes precedence."""
    spacing: Spacing | None
    """It comes from Calibrate, or from a table for an image that has no scale of its own."""
    simulated: bool
    imported: Stamp
    frames: int = 1
    frame_ms: float = 0.0
    frame: int = 0
    """This frame is measured."""
    fingerprint: str = ""
    """This hashes the pixels as they came, so that they are recognised after a box is blanked."""
    scanner: str = ""
    """Make, model and image size together fix where text is burned in."""
    side: str = ""
    calibrated: bool = False
    """This says whether the file had a scale of its own."""
    doppler: bool = False
    calipers: bool = False
    blanked: bool = False
    """This says whether the file's regions let its banners be blanked."""
    signed_off: Stamp | None = None
    """This says who looked at the pixels and saw no identifier."""
    lossy: bool = False
    """This says whether the pixels had been through lossy compression."""
    reference_frame: int = 0
    """Its imported mask outlines this frame."""

    @property
    def has_scale(self) -> bool:
        """This says whether its file, a table or Calibrate gave it one."""
        return bool(self.calibrated or self.spacing)

    @property
    def flagged(self) -> bool:
        """Say whether the view has colour flow or calipers, which spoil the features."""
        return self.doppler or self.calipers

    @property
    def pixels_unchecked(self) -> bool:
        """Say whether the pixels may still show a name, and so may enter no package or export."""
        return not (self.blanked or self.simulated or self.signed_off)


@dataclass(frozen=True)
class Study:
    lesions: Mapping[str, Lesion] = field(default_factory=dict)
    views: tuple[View, ...] = ()
    next_view_id: int = 0
    credits: tuple[str, ...] = ()
    """These credit the public data in the study."""
    boxes: Mapping[str, tuple[Box, ...]] = field(default_factory=dict)
    """These are blanked in every image of a scanner."""
    mappings: Mapping[str, str] = field(default_factory=dict)
    """This says how tables were read, by a hash of their header."""
    removed: tuple[str, ...] = ()
    """These are the fingerprints of the images that a person removed. An import does not bring them back."""
    read_under: Mapping[int, str] = field(default_factory=dict)
    """Answers belong to the lesion of their case's first view. If that view has left, this says which."""
    undo: tuple[str, ...] = ()
    """These edits of the case table can be undone, the latest last."""
    redo: tuple[str, ...] = ()

    @cached_property
    def view_by_id(self) -> Mapping[int, View]:
        return {view.id: view for view in self.views}

    @cached_property
    def views_of(self) -> Mapping[str, list[View]]:
        views: dict[str, list[View]] = {name: [] for name in self.lesions}
        for view in self.views:
            views[view.lesion].append(view)
        return views

    @cached_property
    def lesion_of_case(self) -> Mapping[int, str]:
        """Map the first view of a case that readers saw to the lesion that has their answers."""
        names = {view.id: view.lesion for view in self.views}
        return names | {view: name for view, name in self.read_under.items() if name in self.lesions}

    @cached_property
    def excluded(self) -> Mapping[str, str]:
        """Map each lesion that is excluded to the reason."""
        return {name: lesion.excluded for name, lesion in self.lesions.items() if lesion.excluded}

    @cached_property
    def included_views(self) -> tuple[View, ...]:
        """List the views of the lesions that are not excluded."""
        return tuple(view for view in self.views if view.lesion not in self.excluded)

    def credits_of(self, lesions: Iterable[str]) -> tuple[str, ...]:
        """Return the credits that are due for these lesions.

        A credit that no lesion carries is from a project of format 2, and may be due for any that has none.
        """
        carried = {lesion.credit for lesion in self.lesions.values()}
        due = {self.lesions[name].credit for name in lesions}
        return tuple(
            credit for credit in self.credits if credit in due or ("" in due and credit not in carried)
        )

    @cached_property
    def simulated(self) -> bool:
        return any(view.simulated for view in self.views)
