"""The mean AUC as iterations accumulate."""

import numpy as np
import pyqtgraph as pg

from sonocadx.gui import theme
from sonocadx.gui.plots.base import Figure, Plot, Shown, set_title

_SETTLING = 10


class _Panel(Plot):
    def __init__(self) -> None:
        super().__init__("Iteration", ".632+ AUC")
        self.setMinimumHeight(170)
        self.getAxis("left").setWidth(62)
        self.others = self.add(pg.PlotCurveItem(pen=pg.mkPen(theme.faded(theme.MUTED, 150))))
        self.trace = self.add(pg.PlotCurveItem(pen=pg.mkPen(theme.YELLOW)))


class Convergence(Figure[_Panel]):
    def __init__(self) -> None:
        caption = (
            "The running mean: yellow for the chosen protocol, grey for the others. A flat end has converged."
        )
        super().__init__("Convergence", _Panel, caption)

    def draw(self, shown: Shown) -> None:
        for name, plot, classifier in self.each(shown):
            set_title(plot, name)
            traces = [np.append(one.classifiers[name].running_auc, np.nan) for one in shown.results.protocols]
            iterations = np.concatenate([np.arange(len(trace)) + 1 for trace in traces])
            plot.others.setData(iterations, np.concatenate(traces), connect="finite")
            chosen = classifier.running_auc
            plot.trace.setData(np.arange(len(chosen)) + 1, chosen, connect="finite")
            # The first few means swing so far that they would flatten the rest.
            settled = np.concatenate([trace[min(_SETTLING, len(trace) // 3) :] for trace in traces])
            longest = max(one.protocol.iterations for one in shown.results.protocols)
            plot.limit([0, longest], np.r_[settled - 0.005, settled + 0.005])
