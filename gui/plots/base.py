"""What the figures share: a quiet plot, a panel for each classifier, and clickable cases."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QWidget

from sonocadx.engine.arrays import Flags, Floats
from sonocadx.engine.reports.results import ClassifierResults, ProtocolResults, Results
from sonocadx.engine.study.runs import CLASSIFIERS
from sonocadx.engine.wording import SIMULATED
from sonocadx.gui import theme
from sonocadx.gui.widgets.parts import column, label, row

_REACH_PIXELS = 14


class Shown(NamedTuple):
    """The results, and the user's place in them."""

    results: Results
    one: ProtocolResults
    case: int


class Plot(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self, bottom: str, left: str) -> None:
        super().__init__(enableMenu=False)
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.hideButtons()
        self.plotItem.setContentsMargins(2, 2, 10, 2)
        self.setMinimumHeight(80)
        self.label_axis("bottom", bottom)
        self.label_axis("left", left)
        self.getAxis("left").setWidth(52)

    def sizeHint(self) -> QSize:
        """The least, so that a page fits the screen first and its plots then share what is left."""
        return QSize(200, self.minimumHeight())

    def label_axis(self, side: str, text: str) -> None:
        axis = self.getAxis(side)
        axis.enableAutoSIPrefix(False)
        axis.setStyle(tickLength=4, maxTickLevel=0, maxTextLevel=0)
        axis.setTickDensity(1.5)
        axis.setLabel(text)
        axis.show()

    def add(self, item: Any) -> Any:
        self.addItem(item, ignoreBounds=True)
        return item

    def scale_axis(self, side: str, classifier: ClassifierResults) -> None:
        """Make this axis read in units of r."""
        scale = float(classifier.in_range_units(1.0))
        self.getAxis(side).setStyle(showValues=scale > 0)
        self.getAxis(side).setScale(scale if scale > 0 else 1.0)

    def frame_roc_space(self, steps: int) -> None:
        """The unit square with its chance diagonal, and this many steps along each axis."""
        self.plotItem.setAspectLocked()
        self.limit([-0.03, 1.03], [-0.03, 1.03])
        for side in ("left", "bottom"):
            self.getAxis(side).setTicks([[(step / steps, f"{step / steps:g}") for step in range(steps + 1)]])
        self.add(pg.PlotCurveItem([0, 1, 1, 0, 0, 1], [0, 0, 1, 1, 0, 1], pen=theme.faded(theme.MUTED, 90)))

    def limit(self, x: Any, y: Any) -> None:
        """Show the span of these values, ignoring what is undefined."""
        for values, set_range in ((x, self.plotItem.vb.setXRange), (y, self.plotItem.vb.setYRange)):
            known = np.asarray(values, float)[np.isfinite(values)]
            if known.size:
                set_range(known.min(), known.max(), padding=0.03)

    def bars(self, colour: Any) -> Any:
        return self.add(pg.BarGraphItem(x0=[], x1=[], height=[], brush=colour, pen=pg.mkPen(theme.BASE)))


class PointPlot(Plot):
    """A click picks the nearest of its points."""

    point_clicked = Signal(int)

    def __init__(self, bottom: str, left: str, by_x_alone: bool = False) -> None:
        super().__init__(bottom, left)
        self._by_x_alone = by_x_alone
        self.x_values, self.y_values = np.empty(0), np.empty(0)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.scene().sigMouseClicked.connect(self._clicked)

    def _clicked(self, event: Any) -> None:
        box = self.plotItem.vb
        at, (width, height) = box.mapSceneToView(event.scenePos()), box.viewPixelSize()
        across, up = (self.x_values - at.x()) / width, (self.y_values - at.y()) / height
        distance = np.hypot(across, np.minimum(abs(up), _REACH_PIXELS / 2) if self._by_x_alone else up)
        if (distance <= _REACH_PIXELS).any():
            self.point_clicked.emit(int(np.nanargmin(distance)))


class CasePlot(PointPlot):
    """A plot with a dot for each case. A click opens the nearest."""

    case_clicked = Signal(int)

    def __init__(self, bottom: str, left: str, by_x_alone: bool = False) -> None:
        super().__init__(bottom, left, by_x_alone)
        self._dots = [
            self.add(pg.ScatterPlotItem(symbol=symbol, size=size, pen=None, brush=theme.faded(colour, 150)))
            for symbol, size, colour in (("o", 5, theme.BENIGN), ("t1", 7, theme.MALIGNANT))
        ]
        self._ring = self.add(pg.ScatterPlotItem(size=14, pen=pg.mkPen("white", width=2), brush=None))
        self._ring.setZValue(20)
        self.point_clicked.connect(self.case_clicked)

    def draw_cases(self, x: Floats, y: Floats, malignant: Flags, case: int) -> None:
        self.x_values, self.y_values = x, y
        known = ~np.isnan(x + y)
        for dots, chosen in zip(self._dots, (~malignant & known, malignant & known), strict=True):
            dots.setData(x[chosen], y[chosen])
        self._ring.setData(x[case : case + known[case]], y[case : case + known[case]])


Panel = TypeVar("Panel", bound=QWidget)


class Figure(QWidget, Generic[Panel]):
    """A title, a panel for each classifier of the run, and a caption."""

    case_clicked = Signal(int)

    def __init__(self, title: str, make: Callable[[], Panel], caption: str, stacked: bool = False) -> None:
        super().__init__()
        self._title, self._heading = title, label(title, "heading")
        self.panels = {name: make() for name in CLASSIFIERS}
        panels = (column if stacked else row)(*self.panels.values())
        for place in range(len(self.panels)):
            panels.setStretch(place, 1)
        self.setLayout(layout := column(self._heading, panels, label(caption, "muted"), grow=panels))
        layout.setSpacing(3)
        for plot in self.findChildren(CasePlot):
            plot.case_clicked.connect(self.case_clicked)

    def each(self, shown: Shown) -> Iterator[tuple[str, Panel, ClassifierResults]]:
        self._heading.setText(self._title + f" ({SIMULATED.lower()})" * shown.results.run.table.simulated)
        for name, panel in self.panels.items():
            panel.setVisible(name in shown.one.classifiers)
        for name, classifier in shown.one.classifiers.items():
            yield name, self.panels[name], classifier


def set_title(plot: Plot, name: str, detail: str = "") -> None:
    """Titles are HTML, so no user's text goes here."""
    plot.setTitle(f"<b>{CLASSIFIERS[name]}</b>&nbsp; {detail}", color=theme.TEXT, size="9pt")
