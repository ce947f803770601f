"""These are the reader's buttons and keys for looking at the images."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QToolButton, QWidget

from sonocadx.gui.core.controls import label, row
from sonocadx.gui.viewer import calipers
from sonocadx.gui.viewer.view_grid import ViewGrid


class ViewControls(QWidget):
    calipers_wanted = Signal()
    calipers_cleared = Signal()

    def __init__(self, views: ViewGrid, definitions: Callable[[], None], help_: Callable[[], None]) -> None:
        super().__init__()
        self._views, each = views, views.for_each
        self.marker = _flat("Hide marker (H)", self._toggle_marker)
        self.calipers = _flat(f"Calipers ({calipers.KEY})", self.calipers_wanted.emit)
        self.calipers.setCheckable(True)
        self.calipers.setToolTip(calipers.HINT)
        self.clear = _flat("Clear", self.calipers_cleared.emit)
        self.clear.setToolTip("Remove this case's calipers. Ctrl+Z takes back only the last.")
        self._enlarge = _flat("", views.toggle_enlarged)
        self.others, self._caption = _flat("Other views (→)", views.next_page), label(role="key", wrap=False)
        reset = _flat("Reset (F)", partial(each, lambda cell: cell.viewer.reset()))
        self._keys: dict[int | str, Callable[[], object]] = {
            Qt.Key.Key_Left: partial(views.step, -1),
            Qt.Key.Key_Right: partial(views.step, 1),
            calipers.KEY: self.calipers.click,
            "H": self._toggle_marker,
            "Z": views.toggle_enlarged,
            "F": reset.click,
            "?": definitions,
            **dict.fromkeys("+=", partial(each, lambda cell: cell.viewer.zoom(1.25))),
            "-": partial(each, lambda cell: cell.viewer.zoom(0.8)),
            " ": partial(each, lambda cell: cell.cine.toggle_play()),
            ",": partial(each, lambda cell: cell.cine.step(-1)),
            ".": partial(each, lambda cell: cell.cine.step(1)),
        }
        left = self.calipers, self.clear, self.marker, self._enlarge, reset, self._caption, self.others
        self.setLayout(row(*left, None, _flat("Definitions (?)", definitions), _flat("All keys (F1)", help_)))
        views.changed.connect(self._refresh)

    def take(self, event: QKeyEvent) -> None:
        if act := self._keys.get(event.key()) or self._keys.get(event.text().upper()):
            act()

    def show_calipers(self, editable: bool, in_use: bool, placed: bool) -> None:
        self.calipers.setEnabled(editable)
        self.calipers.setChecked(in_use)
        self.clear.setVisible(editable and placed)

    def _toggle_marker(self) -> None:
        self._views.hide_markers(not self._views.markers_hidden)
        self.marker.setText(f"{'Show' if self._views.markers_hidden else 'Hide'} marker (H)")

    def _refresh(self) -> None:
        views = self._views
        shown = views.on_screen
        span = f"View {shown.stop}" if len(shown) == 1 else f"Views {shown.start + 1}–{shown.stop}"
        self._caption.setText(f"{span} of {views.count}" if len(shown) < views.count else "")
        self.others.setVisible(len(shown) < views.count)
        self._enlarge.setText("Show all (Z)" if views.enlarged else "Enlarge (Z)")
        self.marker.setVisible(views.has_markers)
        self._enlarge.setEnabled(views.count > 1)


def _flat(text: str, pressed: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    widget.setText(text)
    widget.setProperty("role", "term")
    widget.clicked.connect(lambda: pressed())
    return widget
