"""This is the first screen."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from sonocadx.engine.core.wording import NOTICE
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
            label(
                "Would the computer say the same of this lesion twice?\n"
                "Repeatability studies for breast ultrasound."
            ),
            self.score,
            label("Open or drop a scan, and click the lesion. This needs no project.", "muted"),
            row(self.new, self.open, self.package),
            self.demo,
            label("The demo is a whole study of 120 simulated lesions, with its results.", "muted"),
            self._recent_title,
            self.recent,
            label(NOTICE, "muted"),
        )
        content.setSpacing(14)
        self.setLayout(column(None, row(None, panel(content, 540), None), None))
        self.refresh()

    def refresh(self) -> None:
        self.recent.clear()
        for path in preferences.recent_projects():
            item = QListWidgetItem(f"{path.stem}   —   {path.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
        if not self.recent.count():
            QListWidgetItem("None yet.", self.recent).setFlags(Qt.ItemFlag.NoItemFlags)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.dropped.emit(dropped_paths(event))

    def _choose(self, item: QListWidgetItem) -> None:
        if path := item.data(Qt.ItemDataRole.UserRole):
            self.recent_chosen.emit(Path(path))
