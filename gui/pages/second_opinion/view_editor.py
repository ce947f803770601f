"""The editor shows one view of the lesion at a time, with the tools that outline it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QTabBar, QToolBar, QWidget

from sonocadx.engine.frozen_model.open_lesion import OpenLesion, Snapshot
from sonocadx.engine.frozen_model.opinion_words import EVIDENCE_MEANING
from sonocadx.engine.frozen_model.views import OpenView
from sonocadx.engine.outlining.editor import Stroke
from sonocadx.engine.study.form import Caliper
from sonocadx.engine.tables.clicks import MAX_SPACING_MM, MIN_SPACING_MM
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import action, column, label, row
from sonocadx.gui.pages.second_opinion.lesion_viewer import LesionViewer
from sonocadx.gui.viewer import calibration, calipers
from sonocadx.imaging.geometry import Point, Spacing
from sonocadx.imaging.outlines import Curve

CALIPERS, CALIBRATE = "Calipers", "Calibrate"
Tool = Stroke | str | None
_TOOLS: dict[Tool, tuple[str, str, str]] = {
    None: ("Click", "C", "Click the lesion's centre to outline it."),
    Stroke.REPLACE: ("Trace", "T", "Draw the whole outline by hand."),
    Stroke.ADD: ("Add", "A", "Draw a loop around what the outline missed."),
    Stroke.ERASE: ("Erase", "E", "Draw a loop around what is not lesion."),
    CALIPERS: (CALIPERS, calipers.KEY, calipers.HINT),
    CALIBRATE: (CALIBRATE, calibration.KEY, calibration.HINT),
}


class ViewEditor(QWidget):
    edited = Signal(object)
    """It carries a function that changes the `OpenLesion`."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: Snapshot | None = None
        self._tool: Tool = None
        self.viewer, self.tabs = LesionViewer(), QTabBar(expanding=False, drawBase=False)
        self.tabs.setAccessibleName("Views of the lesion")
        bar, group = QToolBar(), QActionGroup(self)
        self.tools = {}
        for tool, (title, key, tip) in _TOOLS.items():
            self.tools[tool] = choice = action(self, title, key, partial(self._take_tool, tool), tip)
            choice.setCheckable(True)
            bar.addAction(group.addAction(choice))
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
        top = row(bar, self.evidence, grow=bar)
        bottom = row(self.tabs, self.hint, self.pixel, grow=self.hint)
        self.setLayout(column(top, self.viewer, bottom, grow=self.viewer))
        self.tabs.currentChanged.connect(self._draw)
        self.evidence.toggled.connect(self._draw)
        self.pixel.valueChanged.connect(self._rescale)
        self.viewer.clicked.connect(self._click)
        self.viewer.loop_drawn.connect(self._draw_loop)
        self.viewer.calipers.changed.connect(self._measured)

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
        if self.viewer.scan is not view.picture.scan:  # Calipers hold for one picture at one scale.
            self.viewer.calipers.show((), 0, 0)
        self.tools[CALIBRATE].setVisible(view.picture.scalable)
        if self._tool == CALIBRATE and not view.picture.scalable:
            self.reset_tool()
        self.viewer.show_view(view, tint if tinted else None)
        self.evidence.setEnabled(tint is not None)
        self.clear.setEnabled(bool(view.outlined))
        self.hint.setText(EVIDENCE_MEANING if tinted else _TOOLS[self._tool][2])
        scan = view.picture.scan
        self.pixel.setVisible(view.picture.scalable)
        with QSignalBlocker(self.pixel):
            self.pixel.setValue(scan.panes[0].spacing.depth_mm if scan.calibrated else 0)

    def _take_tool(self, tool: Tool) -> None:
        self._tool, self.viewer.stroke = tool, tool if isinstance(tool, Stroke) else None
        self.viewer.calipers.use(tool in (CALIPERS, CALIBRATE))
        self._draw()

    def _measured(self, placed: Sequence[Caliper]) -> None:
        if self._tool == CALIBRATE:
            calibration.ask_length(self, partial(self._calibrate, placed[-1]))
        else:
            self.viewer.calipers.show(placed, 0, 0)

    def _calibrate(self, line: Caliper, length_mm: float) -> None:
        place = self.tabs.currentIndex()
        self.reset_tool()
        self.edited.emit(lambda lesion: lesion.calibrate(place, line.start, line.end, length_mm))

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
