"""This shows all the views of a case at once, or one of them enlarged."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy, QWidget

from sonocadx.engine.study.blind import BlindView
from sonocadx.engine.study.form import Caliper, Response
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import column, set_style
from sonocadx.gui.core.turns import Steps
from sonocadx.gui.core.workers import Lane
from sonocadx.gui.viewer.cine_bar import CineBar
from sonocadx.gui.viewer.scan_viewer import ScanViewer
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.outlines import Curve
from sonocadx.imaging.scan import Scan

_AT_ONCE = 6
_NUDGE_MM = 0.5

LoadFrame = Callable[[int, int], Scan]
"""From the place of the view and the index of the frame."""


class _Cell(QFrame):
    frame_shown = Signal()
    failed = Signal(object)

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self._lane = lane
        self.frame = 0
        """The one on screen."""
        self.view: BlindView | None = None
        self._load: Callable[[int], Scan] | None = None
        self._wanted, self._loading = 0, False
        self.viewer, self.cine = ScanViewer(), CineBar()
        self.viewer.marker.setSize(13)
        self.outline = pg.PlotCurveItem(pen=self.viewer.pen(theme.OUTLINE))
        self.viewer.box.addItem(self.outline)
        self.setProperty("role", "view")
        self.setLayout(column(self.viewer, self.cine, grow=self.viewer))
        for part in self.findChildren(QWidget):  # The page takes every key itself.
            part.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.cine.frame_wanted.connect(self._fetch)

    def show_view(self, view: BlindView | None, load: Callable[[int], Scan] | None) -> None:
        self.setVisible(view is not None)
        if view is not self.view:
            self.view, self._load = view, load
            self.cine.stop()
            if view:
                self.frame = view.frame
                self.viewer.show_scan(view.scan, view.spacing)
                self.viewer.reset()
                self.cine.set_loop(view.frames, view.frame_ms, view.frame)

    def _fetch(self, frame: int) -> None:
        """Fetch one at a time, so that a slow disk drops frames and never holds up an answer."""
        self._wanted = frame
        if self._load and not self._loading:
            self._loading = True
            self._lane.call(
                partial(self._load, frame), partial(self._arrived, self.view, frame), self._fail, owner=self
            )

    def _arrived(self, view: BlindView | None, frame: int, scan: Scan) -> None:
        self._loading = False
        if view and view is self.view:
            self.frame = frame
            self.viewer.show_scan(scan, view.spacing)
            self.frame_shown.emit()
            if frame != self._wanted:
                self._fetch(self._wanted)

    def _fail(self, error: Exception) -> None:
        self._loading = False
        self.cine.stop()
        self.failed.emit(error)


class ViewGrid(QWidget):
    point_chosen = Signal(int, object)
    point_taken_back = Signal()
    measured = Signal(object)
    """All the case's calipers, after a change."""
    changed = Signal()
    failed = Signal(object)

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self._views: Sequence[BlindView] = ()
        self._load: LoadFrame | None = None
        self._clicks: Mapping[int, Point] = {}
        self._calipers: Sequence[Caliper] = ()
        self._outlines: Mapping[int, list[Curve]] = {}
        self._just_marked = False
        self._seen: set[int] = set()
        self.markers_hidden = False
        self.current, self.enlarged = 0, False
        self._lane, self._measuring = lane, False
        self.cells: list[_Cell] = []
        """Each is made when first needed, since a viewer takes long to build."""
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def prepare(self) -> Steps:
        """Make all the cells beforehand, one to a turn."""
        while len(self.cells) < _AT_ONCE:
            self._add_cell()
            yield

    def _add_cell(self) -> None:
        cell = _Cell(self._lane)
        cell.viewer.scene().sigMouseClicked.connect(partial(self._clicked, len(self.cells)))
        cell.viewer.calipers.changed.connect(self.measured)
        cell.frame_shown.connect(self._draw_overlays)
        cell.failed.connect(self.failed)
        cell.hide()
        self._grid.addWidget(cell, 0, 0)
        self.cells.append(cell)
        self.use_calipers(self._measuring)

    @property
    def on_screen(self) -> range:
        at_once = 1 if self.enlarged else _AT_ONCE
        first = self.current // at_once * at_once
        return range(first, min(first + at_once, len(self._views)))

    @property
    def count(self) -> int:
        return len(self._views)

    @property
    def has_markers(self) -> bool:
        return bool(self._outlines) or any(view.marker for view in self._views)

    @property
    def all_seen(self) -> bool:
        return len(self._seen) == self.count

    def show_views(self, views: Sequence[BlindView], load: LoadFrame) -> None:
        self._views, self._load, self.current, self.enlarged = views, load, 0, False
        self._clicks, self._calipers, self._outlines = {}, (), {}
        self._seen.clear()
        self._arrange()

    def show_response(self, response: Response) -> None:
        """The reader's own clicks and calipers always show."""
        self._clicks, self._calipers, self._just_marked = response.clicks, response.calipers, False
        self._draw_overlays()

    def show_outlines(self, outlines: Mapping[int, list[Curve]]) -> None:
        """They are by the place of the view, and hide with the markers."""
        self._outlines = outlines
        self._draw_overlays()
        self.changed.emit()

    def hide_markers(self, hidden: bool) -> None:
        self.markers_hidden = hidden
        self._draw_overlays()

    def use_calipers(self, in_use: bool) -> None:
        self._measuring = in_use
        for cell in self.cells:
            cell.viewer.calipers.use(in_use)
            cell.viewer.viewport().setCursor(
                Qt.CursorShape.CrossCursor if in_use else Qt.CursorShape.ArrowCursor
            )

    def _draw_overlays(self) -> None:
        for cell, place in zip(self.cells, self.on_screen, strict=False):
            view = self._views[place]
            cell.viewer.place_marker(self._clicks.get(place, None if self.markers_hidden else view.marker))
            cell.viewer.calipers.show(self._calipers, place, cell.frame)
            outlined = not self.markers_hidden and cell.frame == view.frame
            cell.viewer.draw_curves(cell.outline, self._outlines.get(place, []) if outlined else [])

    def next_page(self) -> None:
        self.step(self.on_screen.stop - self.current)

    def step(self, views: int) -> None:
        self.current = (self.current + views) % max(len(self._views), 1)
        self._arrange()

    def toggle_enlarged(self) -> None:
        self.enlarged = not self.enlarged
        self._arrange()

    def for_each(self, act: Callable[[_Cell], object]) -> None:
        for cell in self.cells[: len(self.on_screen)]:
            act(cell)

    def nudge(self, down: int, across: int) -> None:
        """Move the current view's cross, which starts in the middle of the image."""
        if self._views:
            view = self._views[self.current]
            row, column_ = self._clicks.get(self.current) or (view.scan.shape[0] / 2, view.scan.shape[1] / 2)
            depth_mm, width_mm = view.spacing
            self._choose(Point(row + down * _NUDGE_MM / depth_mm, column_ + across * _NUDGE_MM / width_mm))

    def _choose(self, point: Point) -> None:
        if any(pane.box.holds(point) for pane in self._views[self.current].scan.panes):
            self.point_chosen.emit(self.current, point)

    def _clicked(self, slot: int, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and slot < len(self.on_screen):
            self.current, viewer = self.on_screen[slot], self.cells[slot].viewer
            before = self._clicks
            if not event.double():
                self._choose(viewer.point_at(viewer.mapFromScene(event.scenePos()).toPointF()))
            elif self._just_marked:  # The first half of a double click was not meant as the centre.
                self.point_taken_back.emit()
            self.enlarged ^= event.double()
            self._arrange()
            self._just_marked = not event.double() and self._clicks != before

    def _arrange(self) -> None:
        shown = self.on_screen
        while len(self.cells) < len(shown):
            self._add_cell()
        columns = len(shown) if len(shown) < 3 else -(-len(shown) // 2)
        for slot, cell in enumerate(self.cells):
            place = shown[slot] if slot < len(shown) else None
            self._grid.addWidget(cell, *divmod(slot, columns) if place is not None else (0, 0))
            view = None if place is None else self._views[place]
            cell.show_view(view, partial(self._load, place) if self._load and place is not None else None)
            set_style(cell, "active", place == self.current and len(shown) > 1)
        for line in range(3):
            self._grid.setColumnStretch(line, line < columns)
            self._grid.setRowStretch(line, line * columns < len(shown))
        self._seen.update(shown)
        self._just_marked = False
        self._draw_overlays()
        self.changed.emit()
