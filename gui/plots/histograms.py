"""Figures 1 and 2: the outputs of one case, and the σ of all."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from sonocadx.engine.reports.figures import Histogram, output_histogram, sigma_histogram
from sonocadx.engine.reports.text import number
from sonocadx.gui import theme
from sonocadx.gui.plots.base import CasePlot, Figure, Plot, Shown, set_title

_GOLDEN = 0.618034


def _draw_bars(bars: pg.BarGraphItem, histogram: Histogram) -> int:
    """Returns the height to allow for."""
    bars.setOpts(x0=histogram.edges[:-1], x1=histogram.edges[1:], height=histogram.counts)
    return max(int(histogram.counts.max()), 1)


class _OutputPanel(Plot):
    def __init__(self) -> None:
        super().__init__("", "Tests")
        self.setMinimumHeight(105)
        self.histogram = self.bars(theme.MUTED)
        self.threshold = self.add(pg.InfiniteLine(pen=pg.mkPen(theme.TEXT, style=Qt.PenStyle.DashLine)))


class OutputFigure(Figure[_OutputPanel]):
    def __init__(self) -> None:
        super().__init__(
            "Figure 1. Test outputs", _OutputPanel, "Dashed: the decision threshold.", stacked=True
        )

    def draw(self, shown: Shown) -> None:
        colour = theme.MALIGNANT if shown.results.run.table.malignant[shown.case] else theme.BENIGN
        for name, plot, classifier in self.each(shown):
            mean, sigma = classifier.mean[shown.case], classifier.sigma[shown.case]
            in_range = number(float(classifier.in_range_units(sigma)))
            detail = f"mean {number(mean, 2)}, σ {number(sigma)} = {in_range} r"
            set_title(plot, name, "tested fewer than twice" if np.isnan(sigma) else detail)
            histogram = output_histogram(shown.one, name, shown.case)
            plot.histogram.setOpts(brush=colour)
            plot.limit(histogram.edges, [0, _draw_bars(plot.histogram, histogram)])
            plot.threshold.setVisible(not np.isnan(classifier.decision_threshold))
            plot.threshold.setValue(np.nan_to_num(classifier.decision_threshold))


class _SigmaPanel(CasePlot):
    def __init__(self) -> None:
        super().__init__("σ / r", "Cases", by_x_alone=True)
        self.setMinimumHeight(230)
        self.label_axis("top", "σ")
        self.histogram = self.bars(theme.MUTED)


class SigmaFigure(Figure[_SigmaPanel]):
    def __init__(self) -> None:
        caption = (
            "Under the bars is a mark for each case: blue dots benign, orange triangles malignant. Click one."
        )
        super().__init__("Figure 2. The σ of all cases", _SigmaPanel, caption)

    def draw(self, shown: Shown) -> None:
        malignant = shown.results.run.table.malignant
        spread = np.arange(len(malignant)) * _GOLDEN % 1
        for name, plot, classifier in self.each(shown):
            set_title(
                plot, name, f"mean σ = {number(float(classifier.in_range_units(classifier.mean_sigma)))} r"
            )
            histogram = sigma_histogram(shown.one, name)
            top = _draw_bars(plot.histogram, histogram)
            plot.draw_cases(classifier.sigma, -top * (0.05 + 0.2 * spread), malignant, shown.case)
            plot.scale_axis("bottom", classifier)
            plot.limit(histogram.edges, [-0.27 * top, top])
            ticks = plot.getAxis("left").tickSpacing(0, top, 120)[0][0]
            plot.getAxis("left").setTicks(
                [[(tick, str(tick)) for tick in range(0, top + 1, max(1, int(ticks)))]]
            )
