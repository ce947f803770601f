"""This is the first screen."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from sonocadx.gui.core import preferences, theme
from sonocadx.gui.core.controls import button, column, label, panel, row
from sonocadx.gui.widgets.file_choice import dropped_paths


class WelcomePage(QWidget):
    recent_chosen = Signal(object)
    dropped = Signal(list)
    """The paths of the files that were dropped on it."""

    def __init__(
        self,
        score: Callable[[], object],
        new: Callable[[], None],
        open_: Callable[[], None],
        read: Callable[[], None],
        demo: Callable[[], None],
    ) -> None:
        super().__init__()
        self.score, self.demo = (
            button("Score a lesion", score, "primary"),
            button("Open the demo study", demo),
        )
        self.new, self.open = button("New project…", new), button("Open project…", open_)
        self.package = button("Open a reader's package…", read)
        self.setAcceptDrops(True)
        self.recent, self._recent_title = QListWidget(), label("Recent projects", "heading")
        self.recent.setAccessibleName("Recent projects")
        self.recent.setSpacing(3)
        self.recent.setFixedHeight(160)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(self._choose)
        (logo := label()).setPixmap(theme.application_icon().pixmap(56))
        content = column(
            row(logo, label("sonocadx", "title", wrap=False), None),
            label("A second opinion on breast ultrasound, and studies of readers and computers."),
            self.score,
            label("Open or drop a scan, and click the lesion. This needs no project.", "muted"),
            row(self.new, self.open, self.package),
            self.demo,
            label("The demo is a whole study of 120 simulated lesions, with its results.", "muted"),
            self._recent_title,
            self.recent,
        )
        content.setSpacing(14)
        self.setLayout(column(None, row(None, panel(content, 540), None), None))
        self.refresh()

    def refresh(self) -> None:
        self.recent.clear()
        for path in preferences.recent_projects():
            item = QListWidgetItem(f"{path.stem}   —   {path.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
        for widget in (self._recent_title, self.recent):
            widget.setVisible(self.recent.count() > 0)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.dropped.emit(dropped_paths(event))

    def _choose(self, item: QListWidgetItem) -> None:
        self.recent_chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole)))
