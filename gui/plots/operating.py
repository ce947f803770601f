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
        self.plotItem.setAspectLocked()
        self.limit([-0.03, 1.03], [-0.03, 1.03])
        for side in ("left", "bottom"):
            self.getAxis(side).setTicks([[(fifth / 5, f"{fifth / 5:g}") for fifth in range(6)]])
        self.add(pg.PlotCurveItem([0, 1, 1, 0, 0, 1], [0, 0, 1, 1, 0, 1], pen=theme.faded(theme.MUTED, 90)))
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
