"""This says that an edit could not be saved, and offers to try again."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sonocadx.engine.core.wording import count_of
from sonocadx.engine.outlining.editor import Annotator
from sonocadx.gui.core.controls import button, label, row


class UnsavedBar(QWidget):
    chosen = Signal(object)
    """The annotator's method to call."""

    def __init__(self, annotator: Annotator) -> None:
        super().__init__()
        self._annotator, self._cause = annotator, ""
        self.text = label(role="warning")
        self.retry = button("Try again", lambda: self.chosen.emit(annotator.retry), "primary")
        self.discard = button("Discard", lambda: self.chosen.emit(annotator.discard))
        self.setLayout(row(self.text, self.retry, self.discard, grow=self.text))
        self.refresh()

    def refresh(self, cause: str = "") -> None:
        self._cause = cause or self._cause
        views = len(self._annotator.unsaved)
        self.text.setText(f"Not saved: your changes to {count_of(views, 'view')}. {self._cause}")
        self.setVisible(bool(views))
