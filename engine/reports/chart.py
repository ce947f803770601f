"""A figure as plain numbers and words. The window and the report each draw it, so they cannot differ."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from sonocadx.engine.arrays import Floats

Numbers = Sequence[float] | Floats
"""NaN is a gap."""


class Kind(StrEnum):
    LINE = "line"
    DASHED = "dashed"
    POINTS = "points"
    """With error bars, if the series has `low` and `high`."""
    BARS = "bars"
    """Centred on x, `width` wide, from `low` (or 0) up to y."""
    BAND = "band"
    """The area between `low` and `high`."""
    UPRIGHT = "upright"
    """A dashed line across the panel at each x."""
    LEVEL = "level"
    """Likewise at each y."""
    SPAN = "span"
    """The panel's whole height, shaded from the first x to the second."""


class Tone(StrEnum):
    """Whatever draws a chart gives each tone a colour and a symbol."""

    FIRST = "first"
    SECOND = "second"
    THIRD = "third"
    FOURTH = "fourth"
    FIFTH = "fifth"
    BENIGN = "benign"
    MALIGNANT = "malignant"
    MUTED = "muted"


def tone(place: int) -> Tone:
    """For the series at this place, counted from 0."""
    return list(Tone)[place % 5]


class Series(NamedTuple):
    kind: Kind
    x: Numbers = ()
    y: Numbers = ()
    label: str = ""
    """In the legend, unless empty."""
    tone: Tone = Tone.FIRST
    low: Numbers = ()
    high: Numbers = ()
    width: float = 0.8


class Panel(NamedTuple):
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    x_range: Sequence[float] = ()
    """Least and greatest. Empty fits the data."""
    y_range: Sequence[float] = ()
    x_names: Sequence[str] = ()
    """Of the places 0, 1, 2 and so on, shown in place of numbers."""
    square: bool = False


class Chart(NamedTuple):
    title: str
    caption: str
    panels: Sequence[Panel]
