"""This shows one view of a lesion with its outlines."""

import pyqtgraph as pg
from PySide6.QtCore import Qt

from sonocadx.engine.outlining.display import Display
from sonocadx.gui.core import theme
from sonocadx.gui.viewer.scan_viewer import ScanViewer


class Viewer(ScanViewer):
    def __init__(self) -> None:
        super().__init__()
        self.display: Display | None = None
        self.reference = pg.PlotCurveItem(pen=self.pen(theme.REFERENCE, Qt.PenStyle.DashLine))
        self.outline = pg.PlotCurveItem(pen=self.pen(theme.OUTLINE))
        for item in (self.reference, self.outline):
            self.box.addItem(item)
        self.reference.hide()

    def show_view(self, display: Display | None) -> None:
        """Zoom and window stay as they are if only the marks or the frame changed."""
        before, self.display = self.display, display
        if display is None:
            self.blank()
            for item in (self.reference, self.outline, self.marker):
                item.clear()
            return
        self.show_scan(display.scan, display.spacing)
        self.draw_curves(self.outline, display.outline)
        self.draw_curves(self.reference, display.reference)
        self.place_marker(display.centre)
        if not before or (before.view.id, before.spacing) != (display.view.id, display.spacing):
            self.reset()
