"""A step form takes the board's place until its work is done."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sonocadx.gui.core.controls import button, label
from sonocadx.gui.core.session import Session


class StepForm(QWidget):
    closed = Signal(str, object)
    """What was done, and what the researcher should know of it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.problem = label(role="warning")
        self.cancel = button("Cancel", partial(self.closed.emit, "", []))

    def _refused(self, error: Exception) -> None:
        self._session.explain(error, self.problem)
