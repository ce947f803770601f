"""Figure 4: where a constant threshold operates, on ROC axes."""

import pyqtgraph as pg

from sonocadx.engine.reports.figures import operating_points
from sonocadx.gui import theme
from sonocadx.gui.plots.base import Figure, Plot, Shown, set_title

_CAPTION = (
    "A dot for each iteration, at the threshold for the target sensitivity (green) and specificity (pink). "
    "The envelope holds the 95 % nearest the target."
)


class _Panel(Plot):
    def __init__(self) -> None:
        super().__init__("1 − specificity", "Sensitivity")
        self.setMinimumHeight(250)
        self.frame_roc_space(5)
        self.layers = [
            (
                self.add(pg.ScatterPlotItem(size=3, pen=None, brush=theme.faded(colour, 120))),
                self.add(pg.PlotCurveItem(pen=pg.mkPen(colour, width=1.5))),
            )
            for colour in (theme.SENSITIVITY, theme.SPECIFICITY)
        ]


class OperatingFigure(Figure[_Panel]):
    def __init__(self) -> None:
        super().__init__("Figure 4. Operating points at a constant threshold", _Panel, _CAPTION)

    def draw(self, shown: Shown) -> None:
        for name, plot, classifier in self.each(shown):
            set_title(plot, name)
            for items, target in zip(
                plot.layers, (classifier.at_sensitivity, classifier.at_specificity), strict=True
            ):
                for item, points in zip(items, operating_points(target), strict=True):
                    item.setData(*points.T)
