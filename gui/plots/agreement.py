"""The observer study's plots. No name of a reader or a descriptor goes into them: their text is HTML."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from sonocadx.engine.arrays import Flags
from sonocadx.engine.reports.agreement import Contrast, Pair
from sonocadx.engine.reports.agreement_bayes import Scored
from sonocadx.engine.stats.delong import roc_curve
from sonocadx.engine.stats.measure import Measure
from sonocadx.gui import theme
from sonocadx.gui.plots.base import CasePlot, PointPlot

READING_COLOURS = (theme.BLUE, theme.ORANGE, theme.GREEN, theme.PINK, theme.YELLOW, theme.TEXT)


class TimePlot(PointPlot):
    """κ against the time between readings: a point for each pair."""

    def __init__(self) -> None:
        super().__init__("Days between the readings", "κ, with its 95 % interval")
        self.setMinimumHeight(240)
        self.showGrid(y=True, alpha=0.15)
        self._bars = self.add(pg.ErrorBarItem(x=np.empty(0), y=np.empty(0), pen=pg.mkPen(theme.MUTED)))
        self._dots = [
            self.add(pg.ScatterPlotItem(symbol=symbol, size=11, pen=None, brush=colour))
            for symbol, colour in (("o", theme.GREEN), ("d", theme.PINK))
        ]

    def draw(self, pairs: Sequence[Pair], kappas: Sequence[Measure]) -> None:
        value, low, high = np.array([one[:3] for one in kappas]).reshape(-1, 3).T
        days = np.array([pair.kappa.days for pair in pairs])
        self.x_values, self.y_values = days, value
        known, same = ~np.isnan(days + value), np.array([pair.same_reader for pair in pairs], bool)
        self._bars.setData(
            x=days[known], y=value[known], top=(high - value)[known], bottom=(value - low)[known]
        )
        for dots, chosen in zip(self._dots, (known & same, known & ~same), strict=True):
            dots.setData(days[chosen], value[chosen])
        self.limit([0, 1, *days], [0, 1, *low[known]])


class RocPlot(PointPlot):
    """One kind of score: a curve for each reading."""

    def __init__(self, title: str) -> None:
        super().__init__("1 − specificity", "Sensitivity")
        self.setTitle(f"<b>{title}</b>", color=theme.TEXT, size="9pt")
        self.setMinimumSize(180, 330)
        self.frame_roc_space(4)
        self._curves = [self.add(pg.PlotCurveItem(pen=pg.mkPen(one, width=1.5))) for one in READING_COLOURS]
        self.points: list[tuple[int, Scored, float]] = []
        """For each corner of each curve: its reading, scores and threshold."""

    def draw(self, readings: Sequence[int], scores: dict[int, Scored], malignant: Flags) -> None:
        self.points, corners = [], [np.empty((2, 0))]
        for curve in self._curves:
            curve.clear()
        for curve, reading in zip(self._curves, readings, strict=False):
            if reading in scores:
                thresholds, x, y = roc_curve(scores[reading].values, malignant)
                curve.setData(x, y)
                corners.append(np.array([x[1:], y[1:]]))
                self.points += [(reading, scores[reading], threshold) for threshold in thresholds[1:]]
        self.x_values, self.y_values = np.hstack(corners)


class BlandAltmanPlot(CasePlot):
    def __init__(self, title: str) -> None:
        super().__init__("Mean of the two probabilities", "First minus second")
        self.setTitle(f"<b>{title}</b>", color=theme.TEXT, size="9pt")
        self.setMinimumHeight(260)
        self.limit([0, 1], [-1, 1])
        styles = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DashLine)
        self._lines = [
            self.add(pg.InfiniteLine(angle=0, pen=pg.mkPen(theme.MUTED, style=one))) for one in styles
        ]

    def draw(self, contrast: Contrast, malignant: Flags, case: int) -> None:
        self.draw_cases(contrast.means, contrast.differences, malignant, case)
        for line, level in zip(self._lines, contrast.limits, strict=True):
            line.setVisible(not np.isnan(level))
            line.setValue(np.nan_to_num(level))
