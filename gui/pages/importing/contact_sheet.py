"""On the contact sheet the user looks the stored images over for names, blanks them, and signs off."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QListView, QListWidget, QListWidgetItem, QWidget

from sonocadx.engine.core.wording import count_of
from sonocadx.engine.importing import burned_in_text as pixels
from sonocadx.engine.study.records import View
from sonocadx.gui.core.controls import button, column, label, row
from sonocadx.gui.core.session import Session
from sonocadx.gui.viewer.box_dialog import BoxDialog
from sonocadx.gui.viewer.view_strip import icon_of, pixmap_of
from sonocadx.imaging.geometry import Box
from sonocadx.imaging.scan import Pixels, Scan

_PER_PAGE = 40
_TILE = QSize(308, 231)
_FILTERS: dict[str, Callable[[View], bool]] = {
    "Not checked": lambda view: view.pixels_unchecked,
    "Not signed off": lambda view: not view.signed_off,
    "All images": lambda _: True,
}


class ContactSheet(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._page, self._missing = session, 0, 0
        self._views: list[View] = []
        self.which, self.tiles, self.title = QComboBox(), QListWidget(), label(role="heading", wrap=False)
        self.which.addItems(list(_FILTERS))
        self.which.setAccessibleName("Which images")
        self.tiles.setAccessibleName("Contact sheet")
        self.tiles.setViewMode(QListView.ViewMode.IconMode)
        self.tiles.setMovement(QListView.Movement.Static)
        self.tiles.setResizeMode(QListView.ResizeMode.Adjust)
        self.tiles.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.tiles.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.tiles.setIconSize(_TILE)
        self.tiles.setGridSize(_TILE + QSize(10, self.fontMetrics().height() + 14))
        self.previous, self.next = (
            button("Previous", partial(self._turn, -1)),
            button("Next", partial(self._turn, 1)),
        )
        self.blank, self.sign = (
            button("Enlarge and blank text…", self._ask_boxes),
            button("", self._sign, "primary"),
        )
        hint = "Look for names, numbers and dates in the pictures. A loop shows all its frames at once."
        self.setLayout(
            column(
                row(self.title, None, self.which, self.previous, self.next),
                label(hint, "muted"),
                self.tiles,
                row(None, self.blank, self.sign),
                margin=12,
            )
        )
        self.which.activated.connect(self._restart)
        self.tiles.currentRowChanged.connect(self._enable)
        self.tiles.doubleClicked.connect(self._ask_boxes)
        session.jobs.changed.connect(self._enable)

    def showEvent(self, event: QShowEvent) -> None:
        views = self._session.project.study.views
        self.which.setCurrentText(
            next((name for name, test in _FILTERS.items() if any(map(test, views))), "")
        )
        self._restart()

    def _restart(self) -> None:
        self._page = 0
        self._turn(0)

    def _turn(self, pages: int) -> None:
        project, test = self._session.project, _FILTERS[self.which.currentText()]
        views = [
            view for group in pixels.views_by_scanner(project.study).values() for view in group if test(view)
        ]
        last = max(len(views) - 1, 0) // _PER_PAGE
        self._page = min(self._page + pages, last)
        self._views = shown = views[self._page * _PER_PAGE :][:_PER_PAGE]
        self.title.setText(
            f"{count_of(len(views), 'image')}, page {self._page + 1} of {last + 1}"
            if views
            else "There are no such images."
        )
        self.previous.setEnabled(self._page > 0)
        self.next.setEnabled(self._page < last)
        self.sign.setText(f"Sign off {count_of(len(shown), 'image')}: no identifier shows")
        self.tiles.clear()
        self._missing = len(shown)
        for place, view in enumerate(shown):
            item = QListWidgetItem(f"Lesion {view.lesion} · {pixels.pixel_status(view)}", self.tiles)
            item.setSizeHint(self.tiles.gridSize() - QSize(4, 4))
            self._session.lane.call(
                partial(self._load, shown, view),
                partial(self._show, shown, place),
                self._session.fail,
                owner=self,
            )
        self._enable()

    def _load(self, page: list[View], view: View) -> Pixels | None:
        return pixels.tile(self._session.project, view) if page is self._views else None

    def _show(self, page: list[View], place: int, tile: Pixels | None) -> None:
        if page is self._views and tile is not None:
            pixmap = pixmap_of(tile).scaled(
                _TILE, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            )
            self.tiles.item(place).setIcon(icon_of(pixmap))
            self._missing -= 1
            self._enable()

    def _enable(self) -> None:
        free = not self._session.project.read_only and not self._session.jobs.busy
        self.blank.setEnabled(free and self.tiles.currentRow() >= 0)
        self.sign.setEnabled(free and bool(self._views) and not self._missing)

    def _sign(self) -> None:
        session = self._session
        self.sign.setEnabled(False)
        session.lane.call(
            partial(pixels.sign_off, session.project, self._views, session.annotator.author),
            self._changed,
            self._changed,
            owner=self,
        )

    def _ask_boxes(self) -> None:
        if self.blank.isEnabled():
            session, shown = self._session, self._views[self.tiles.currentRow()]
            # Calibrate may have set a scale since the page was filled.
            view = session.project.study.view_by_id.get(shown.id, shown)
            load = partial(pixels.all_frames_at_once, session.project, view)
            session.lane.call(load, partial(self._open_dialog, view.scanner), session.fail, owner=self)

    def _open_dialog(self, scanner: str, scan: Scan) -> None:
        dialog = BoxDialog(self, scanner, scan)
        dialog.boxes_chosen.connect(self._blank)
        dialog.open()

    def _blank(self, scanner: str, boxes: Sequence[Box]) -> None:
        self._views = []  # Tiles that are still to load would look for files that are about to go.
        job = pixels.blank_boxes(self._session.project, {scanner: boxes})
        self._session.jobs.start(job, self._changed, self._changed, owner=self)

    def _changed(self, outcome: object) -> None:
        if isinstance(outcome, Exception):
            self._session.fail(outcome)
        self._session.study_changed.emit()
        self._session.outline_all()
        self._turn(0)
