"""Figure 3: σ against the mean output, and what each block is made of."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from sonocadx.gui import theme
from sonocadx.gui.plots.base import CasePlot, Figure, Plot, Shown, set_title
from sonocadx.gui.widgets.parts import column

_CAPTION = (
    "White: mean σ ± 1 SD of each block of cases. Shaded: the 95 % interval of the threshold for the target "
    "sensitivity (green) and specificity (pink). Blue is benign, orange malignant. Click a case."
)


class _Panel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.top, self.bottom = CasePlot("", "σ / r"), Plot("Mean output", "Malignant")
        self.top.label_axis("right", "σ")
        self.bottom.label_axis("right", "")
        self.bottom.getAxis("right").setStyle(showValues=False, tickLength=0)
        for plot in (self.top, self.bottom):
            plot.getAxis("right").setWidth(46)
        self.bottom.getAxis("left").setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        self.bands, self.medians = [], []
        for colour in (theme.SENSITIVITY, theme.SPECIFICITY):
            band = pg.LinearRegionItem(movable=False, brush=theme.faded(colour, 45), pen=pg.mkPen(None))
            band.setZValue(-10)
            self.bands.append(self.top.add(band))
            self.medians.append(self.top.add(pg.InfiniteLine(pen=colour)))
        self.steps = self.top.add(pg.PlotCurveItem(pen=pg.mkPen("white", width=2)))
        self.errors = self.top.add(pg.PlotCurveItem(pen=pg.mkPen(theme.faded("white", 170))))
        self.benign, self.malignant = self.bottom.bars(theme.BENIGN), self.bottom.bars(theme.MALIGNANT)
        self.top.setMinimumHeight(190)
        self.setLayout(layout := column(self.top, self.bottom))
        layout.setSpacing(0)
        layout.setStretch(0, 3)
        layout.setStretch(1, 1)


class ProfileFigure(Figure[_Panel]):
    def __init__(self) -> None:
        super().__init__("Figure 3. Repeatability profile", _Panel, _CAPTION)

    def draw(self, shown: Shown) -> None:
        for name, panel, classifier in self.each(shown):
            set_title(panel.top, name)
            low, high, sigma, sd, share = (
                np.array([block[1:] for block in classifier.profile]).reshape(-1, 5).T
            )
            sd, middle = np.nan_to_num(sd), (low + high) / 2
            panel.steps.setData(np.c_[low, high].ravel(), sigma.repeat(2), connect="pairs")
            panel.errors.setData(middle.repeat(2), np.c_[sigma - sd, sigma + sd].ravel(), connect="pairs")
            panel.benign.setOpts(x0=low, x1=high, height=np.ones_like(share))
            panel.malignant.setOpts(x0=low, x1=high, height=share)
            thresholds = classifier.at_sensitivity.threshold, classifier.at_specificity.threshold
            for band, median, threshold in zip(panel.bands, panel.medians, thresholds, strict=True):
                band.setRegion(np.nan_to_num(threshold[1:]))
                median.setVisible(not np.isnan(threshold.value))
                median.setValue(np.nan_to_num(threshold.value))
            panel.top.draw_cases(
                classifier.mean, classifier.sigma, shown.results.run.table.malignant, shown.case
            )
            panel.top.scale_axis("left", classifier)
            panel.top.limit(classifier.mean, np.r_[0, classifier.sigma, sigma + sd])
            panel.bottom.limit(classifier.mean, [0, 1])
