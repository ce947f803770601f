"""The editor shows one view of the lesion at a time, with the tools that outline it."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QTabBar, QToolBar, QWidget

from sonocadx.engine.frozen_model.open_lesion import OpenLesion, Snapshot
from sonocadx.engine.frozen_model.opinion_words import EVIDENCE_MEANING
from sonocadx.engine.frozen_model.views import OpenView
from sonocadx.engine.outlining.editor import Stroke
from sonocadx.engine.tables.clicks import MAX_SPACING_MM, MIN_SPACING_MM
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import action, column, label, row
from sonocadx.gui.pages.second_opinion.lesion_viewer import LesionViewer
from sonocadx.imaging.geometry import Point, Spacing
from sonocadx.imaging.outlines import Curve

_TOOLS = {
    None: ("Click", "C", "Click the lesion's centre to outline it"),
    Stroke.REPLACE: ("Trace", "T", "Draw the whole outline by hand"),
    Stroke.ADD: ("Add", "A", "Draw a loop around what the outline missed"),
    Stroke.ERASE: ("Erase", "E", "Draw a loop around what is not lesion"),
}


class ViewEditor(QWidget):
    edited = Signal(object)
    """It carries a function that changes the `OpenLesion`."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: Snapshot | None = None
        self.viewer, self.tabs = LesionViewer(), QTabBar(expanding=False, drawBase=False)
        self.tabs.setAccessibleName("Views of the lesion")
        bar, group = QToolBar(), QActionGroup(self)
        self.tools = {}
        for stroke, (title, key, tip) in _TOOLS.items():
            self.tools[stroke] = tool = action(self, title, key, partial(self._take_tool, stroke), tip)
            tool.setCheckable(True)
            bar.addAction(group.addAction(tool))
        self.tools[None].setChecked(True)
        self.undo = action(self, "Undo", "Ctrl+Z", partial(self.edited.emit, OpenLesion.undo))
        self.clear = action(self, "Clear", "Del", self._leave_out, "Leave this view out of the opinion")
        bar.addSeparator()
        bar.addActions([self.undo, self.clear])
        self.evidence = QCheckBox("What moved the score")
        self.hint = label(role="muted")
        self.pixel = QDoubleSpinBox(decimals=3, maximum=MAX_SPACING_MM, singleStep=0.02, suffix=" mm")
        self.pixel.setKeyboardTracking(False)
        self.pixel.setPrefix("Pixel size: ")
        self.pixel.setSpecialValueText("Pixel size: not known")
        self.pixel.setAccessibleName("Pixel size")
        self.pixel.setToolTip("This picture has no scale of its own. The lesion's size needs one.")
        top = row(bar, None, self.pixel, self.evidence)
        self.setLayout(column(top, self.viewer, row(self.tabs, self.hint, grow=self.hint), grow=self.viewer))
        self.tabs.currentChanged.connect(self._draw)
        self.evidence.toggled.connect(self._draw)
        self.pixel.valueChanged.connect(self._rescale)
        self.viewer.clicked.connect(self._click)
        self.viewer.loop_drawn.connect(self._draw_loop)

    def show_snapshot(self, shown: Snapshot, place: int | None = None) -> None:
        """Stay on the same view, unless `place` names another."""
        self._shown = shown
        place = self.tabs.currentIndex() if place is None else place
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for number, view in enumerate(shown.views, 1):
                self.tabs.addTab(f"View {number}{_state(view)}")
            self.tabs.setCurrentIndex(max(0, min(place, len(shown.views) - 1)))
        self.tabs.setVisible(len(shown.views) > 1)
        self.undo.setEnabled(shown.can_undo)
        self._draw()

    def reset_tool(self) -> None:
        self.tools[None].trigger()

    def _draw(self) -> None:
        if not (self._shown and self._shown.views):
            self.viewer.blank()
            return
        place = self.tabs.currentIndex()
        view, tint = self._shown.views[place], self._shown.tints[place]
        tinted = self.evidence.isChecked() and tint is not None
        self.viewer.show_view(view, tint if tinted else None)
        self.evidence.setEnabled(tint is not None)
        self.clear.setEnabled(bool(view.outlined))
        self.hint.setText(EVIDENCE_MEANING if tinted else f"{_TOOLS[self.viewer.stroke][2]}.")
        scan = view.picture.scan
        self.pixel.setVisible(view.picture.scalable)
        with QSignalBlocker(self.pixel):
            self.pixel.setValue(scan.panes[0].spacing.depth_mm if scan.calibrated else 0)

    def _take_tool(self, stroke: Stroke | None) -> None:
        self.viewer.stroke = stroke
        self._draw()

    def _click(self, centre: Point) -> None:
        self.viewer.show_outlines([(centre, [], theme.OUTLINE)])
        self.edited.emit(partial(OpenLesion.click, place=self.tabs.currentIndex(), centre=centre))

    def _draw_loop(self, loop: Curve, stroke: Stroke) -> None:
        self.edited.emit(partial(OpenLesion.draw, place=self.tabs.currentIndex(), loop=loop, stroke=stroke))

    def _leave_out(self) -> None:
        self.edited.emit(partial(OpenLesion.leave_out, place=self.tabs.currentIndex()))

    def _rescale(self, size_mm: float) -> None:
        size_mm = max(size_mm, MIN_SPACING_MM) if size_mm else 0
        spacing = Spacing(size_mm, size_mm) if size_mm else None
        self.edited.emit(partial(OpenLesion.set_spacing, place=self.tabs.currentIndex(), spacing=spacing))


def _state(view: OpenView) -> str:
    if view.outlined is None:
        return ": not outlined"
    return ": left out" if view.outlined.examination.refusal else ""
