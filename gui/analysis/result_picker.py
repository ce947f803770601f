"""This list offers an analysis's stored results, each by its name and the line that tells it apart."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QSizePolicy

from sonocadx.engine.results.listing import Listed

_NONE_YET = "No result yet"


class ResultPicker(QComboBox):
    chosen = Signal(str)
    """The user chose the result with this id."""

    def __init__(self, name: str = "Stored results") -> None:
        super().__init__(placeholderText=_NONE_YET)
        self.results: list[Listed] = []
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.currentIndexChanged.connect(self._changed)

    @property
    def selected(self) -> Listed | None:
        return self.results[self.currentIndex()] if self.currentIndex() >= 0 else None

    def fill(self, results: list[Listed], selected: str) -> None:
        with QSignalBlocker(self):
            self.results = results
            self.clear()
            self.setPlaceholderText("Choose a stored result" if results else _NONE_YET)
            self.addItems([f"{result.name}  —  {result.about or 'damaged'}" for result in results])
        self.select(selected)

    def select(self, id_: str) -> None:
        """Show this result as the chosen one, or none if the id is empty. No signal is sent."""
        ids = [result.id for result in self.results]
        with QSignalBlocker(self):
            self.setCurrentIndex(ids.index(id_) if id_ in ids else -1)

    def _changed(self) -> None:
        if self.selected:
            self.chosen.emit(self.selected.id)
