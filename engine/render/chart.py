"""A chart is a figure as plain numbers and words. The window and the report draw the same one."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from sonocadx.engine.core.arrays import Floats, Indices

Numbers = Sequence[float] | Floats
"""NaN is a gap."""


class Kind(StrEnum):
    LINE = "line"
    DASHED = "dashed"
    POINTS = "points"
    """With error bars, if the series has `low` and `high`."""
    DOTS = "dots"
    """A cloud of small points."""
    RING = "ring"
    """Around each point, to pick it out."""
    STEPS = "steps"
    """A level stroke at each point, `width` wide, with an error bar from `low` to `high`."""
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
    """Give the tone of the series at this place, counted from 0."""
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
    width: float | Numbers = 0.8
    keys: Sequence[int] | Indices = ()
    """What each point stands for, such as a case. In the window, a point with a key can be clicked."""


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
    top_axis: tuple[str, float] | None = None
    """The x axis again in other units: their title, and how many of them make one."""
    right_axis: tuple[str, float] | None = None
    strip: bool = False
    """If so, it is low, and lies under the panel before it, whose x range it must share."""
    y_names: Sequence[str] = ()
    """Of the rows 0, −1, −2 and so on, as in a forest plot. The error bars of points then lie along x."""

    @property
    def has_bars(self) -> bool:
        return any(series.kind == Kind.BARS for series in self.series)

    @property
    def counts(self) -> bool:
        """This says whether it shows whole numbers, so that its y axis should too."""
        heights = (series.y for series in self.series if series.kind == Kind.BARS)
        return self.has_bars and not self.y_range and all(y % 1 == 0 for bars in heights for y in bars)


class Chart(NamedTuple):
    title: str
    caption: str
    panels: Sequence[Panel]

    @property
    def stacks(self) -> list[list[Panel]]:
        """This groups each panel with its strips."""
        found: list[list[Panel]] = []
        for panel in self.panels:
            if not (panel.strip and found):
                found.append([])
            found[-1].append(panel)
        return found

    @property
    def columns(self) -> int:
        count = len(self.stacks)
        return 2 if count == 4 else max(1, min(count, 3))

    @property
    def legend(self) -> dict[str, Series]:
        return {series.label: series for panel in self.panels for series in panel.series if series.label}

    @property
    def shares_legend(self) -> bool:
        """One legend serves all the panels, unless they give a look two meanings."""
        return len({(series.kind, series.tone) for series in self.legend.values()}) == len(self.legend)
