"""The list of a project's repeatability runs."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from sonocadx.engine.repeatability.tables import run_title
from sonocadx.gui.core.session import Session

_ID = Qt.ItemDataRole.UserRole


class StoredRuns(QListWidget):
    chosen = Signal(str)
    filled = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setAccessibleName("Stored runs")
        self.setSpacing(2)
        self.setWordWrap(True)
        self.setMinimumHeight(60)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemSelectionChanged.connect(self._selected)

    @property
    def selected(self) -> str:
        """The run's id; empty if none is."""
        return next((str(item.data(_ID)) for item in self.selectedItems()), "")

    def refresh(self, selected: str = "") -> None:
        project = self._session.project
        self._session.lane.call(
            lambda: {id_: run_title(project.run_heading(id_)) for id_ in project.run_ids()},
            lambda titles: self._fill(titles, selected),
            self._session.fail,
        )

    def _fill(self, titles: dict[str, str], selected: str) -> None:
        with QSignalBlocker(self):
            self.clear()
            for id_, title in titles.items():
                item = QListWidgetItem(title, self)
                item.setData(_ID, id_)
                item.setSelected(id_ == selected)
        self.filled.emit()

    def _selected(self) -> None:
        if self.selected:
            self.chosen.emit(self.selected)
