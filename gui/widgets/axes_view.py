"""Plots and scans are drawn in a box with axes around it.

pyqtgraph's PlotWidget also builds a menu of 45 widgets that is never shown, which takes twice as long.
"""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtWidgets import QSizePolicy

_CELLS = {"top": (0, 1), "left": (1, 0), "right": (1, 2), "bottom": (2, 1)}


class AxesView(pg.GraphicsView):  # type: ignore[misc]
    def __init__(self, make_axis: Callable[[str], Any], background: str) -> None:
        super().__init__(background=background)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._make_axis = make_axis
        self.axes: dict[str, Any] = {}
        self.sheet, self.box = pg.GraphicsLayout(), pg.ViewBox(enableMenu=False)
        self.sheet.setSpacing(0)
        self.setCentralItem(self.sheet)
        self.sheet.addItem(self.box, 1, 1)

    def axis(self, side: str) -> Any:
        """Give the axis on this side, which is made when first wanted."""
        if side not in self.axes:
            self.axes[side] = axis = self._make_axis(side)
            axis.setZValue(0.5)  # It is drawn over a picture.
            self.sheet.addItem(axis, *_CELLS[side])
            axis.linkToView(self.box)
            axis.linkedViewChanged(self.box)
        return self.axes[side]
