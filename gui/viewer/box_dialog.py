"""In this dialog the user draws boxes over burned-in text."""

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QDialog, QWidget

from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import button, column, label, row
from sonocadx.gui.viewer.scan_viewer import ScanViewer
from sonocadx.imaging.geometry import Box, Point, box_between
from sonocadx.imaging.scan import Scan


class BoxViewer(ScanViewer):
    changed = Signal()

    def __init__(self, scan: Scan) -> None:
        super().__init__()
        self.boxes: list[Box] = []
        self._shape = scan.shape
        self._corner: Point | None = None
        self._drawn = pg.BarGraphItem(
            x0=[], x1=[], y0=[], y1=[], pen=pg.mkPen(theme.BOX, width=2), brush=theme.faded("black", 170)
        )
        self.box.addItem(self._drawn)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.show_scan(scan, scan.panes[0].spacing)
        self.reset()

    def clear_boxes(self) -> None:
        self.boxes = []
        self._draw(self.boxes)

    def _draw(self, boxes: list[Box]) -> None:
        depth_mm, width_mm = self._spacing
        self._drawn.setOpts(
            x0=[box.left * width_mm for box in boxes],
            x1=[box.right * width_mm for box in boxes],
            y0=[box.top * depth_mm for box in boxes],
            y1=[box.bottom * depth_mm for box in boxes],
        )
        self.changed.emit()

    def _with_dragged(self, corner: Point, event: QMouseEvent) -> list[Box]:
        box = box_between(corner, self.point_at(event.position()), self._shape)
        return [*self.boxes, box] if box else self.boxes

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._corner = self.point_at(event.position())
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._corner:
            self._draw(self._with_dragged(self._corner, event))
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._corner:
            self.boxes, self._corner = self._with_dragged(self._corner, event), None
            self._draw(self.boxes)
        else:
            super().mouseReleaseEvent(event)


class BoxDialog(QDialog):
    boxes_chosen = Signal(str, object)
    """The scanner and its boxes."""

    def __init__(self, parent: QWidget, scanner: str, scan: Scan) -> None:
        super().__init__(parent)
        self._scanner, self.viewer = scanner, BoxViewer(scan)
        self.setWindowTitle("Blank burned-in text")
        self.blank, cancel = button("Blank for good", self._choose, "primary"), button("Cancel", self.reject)
        clear = button("Clear the boxes", self.viewer.clear_boxes)
        for control in (self.blank, cancel, clear):
            control.setAutoDefault(False)
        told = label(
            "Drag a box over each name, number or date. The boxes are blacked out in every frame of every "
            "image of this scanner and size, now and in later imports. This cannot be undone."
        )
        buttons = row(clear, None, cancel, self.blank)
        self.setLayout(
            column(label(scanner, "heading"), told, self.viewer, buttons, grow=self.viewer, margin=12)
        )
        self.resize(parent.window().size() * 0.9)
        self.viewer.changed.connect(self._enable)
        self.finished.connect(self.deleteLater)
        self._enable()

    def _enable(self) -> None:
        self.blank.setEnabled(bool(self.viewer.boxes))

    def _choose(self) -> None:
        self.boxes_chosen.emit(self._scanner, self.viewer.boxes)
        self.accept()
