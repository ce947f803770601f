"""A mark is a lesion's centre in one view, with the outline and measurements that follow from it."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from sonocadx.engine.study.records import Stamp, View
from sonocadx.imaging.features.size import Size
from sonocadx.imaging.geometry import Point, Spacing


class Method(StrEnum):
    HORSCH = "horsch"
    LEARNED = "learned"
    HAND = "hand"
    REFERENCE = "reference"


AUTOMATIC = (Method.HORSCH, Method.LEARNED)
"""These methods outline a lesion from one click."""


class Status(StrEnum):
    """The statuses are in order of how much attention a view needs."""

    UNMARKED = "Unmarked"
    PENDING = "To outline"
    REVIEW = "To review"
    OUTLINED = "Outlined"
    CHECKED = "Checked"


@dataclass(frozen=True, eq=False)
class Mark:
    centre: Point
    runs: NDArray[np.int32]
    """This is the outline, run-length encoded."""
    method: Method
    features: tuple[float, ...]
    size: Size
    doubts: tuple[str, ...]
    """These say why the outline may be wrong."""
    flags: tuple[str, ...]
    """These say what limits the features."""
    checked: bool
    """This says whether a person drew or accepted the outline."""
    spacing: Spacing | None
    """This was the view's `spacing` when it was measured."""
    stamp: Stamp
    image: str = ""
    """This was the view's `image` when it was measured."""

    def same_outline(self, other: "Mark | None") -> bool:
        return other is not None and self.method is other.method and np.array_equal(self.runs, other.runs)


def view_status(view: View, mark: Mark | None) -> Status:
    if mark is None:
        return Status.PENDING if view.centre else Status.UNMARKED
    if (mark.spacing, mark.image) != (view.spacing, view.image):
        return Status.PENDING
    if mark.checked:
        return Status.CHECKED
    return Status.REVIEW if mark.doubts else Status.OUTLINED
