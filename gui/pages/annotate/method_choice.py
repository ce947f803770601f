"""This chooses how a project's clicks are outlined."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QMessageBox, QWidget

from sonocadx.engine.outlining.outline import switch_method
from sonocadx.engine.study.marks import Method
from sonocadx.gui.core.controls import label, row
from sonocadx.gui.core.session import Session

_TITLES = {Method.LEARNED: "Learned", Method.HORSCH: "Classical (Horsch)"}


class MethodChoice(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.choice = QComboBox()
        self.choice.addItems(list(_TITLES.values()))
        self.choice.setAccessibleName("Outline method")
        self.choice.setToolTip("How a click is outlined, in the whole project")
        self.choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # The page's keys go on working after a choice.
        self.setLayout(row(label("Outlining", wrap=False), self.choice, grow=self.choice))
        self.choice.activated.connect(self._ask)
        session.jobs.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        project, busy = self._session.project, self._session.jobs.busy
        if not busy:
            self.choice.setCurrentText(_TITLES[project.method])
        self.choice.setEnabled(not project.read_only and not busy)

    def _ask(self, place: int) -> None:
        if (method := list(_TITLES)[place]) is self._session.project.method:
            return
        text = (
            f"Change this project's outline method to {_TITLES[method]}?\n\n"
            "Automatic outlines are made again from their clicks, and results that used them go out of date. "
            "Outlines that a person drew or accepted are kept."
        )
        buttons = QMessageBox.StandardButton.Ok | QMessageBox.StandardButton.Cancel
        box = QMessageBox(QMessageBox.Icon.Question, "sonocadx", text, buttons, self)
        box.accepted.connect(partial(self._switch, method))
        box.rejected.connect(self._refresh)
        box.finished.connect(box.deleteLater)
        box.open()

    def _switch(self, method: Method) -> None:
        self._session.jobs.start(
            switch_method(self._session.project, method), self._ended, self._ended, owner=self
        )

    def _ended(self, outcome: object) -> None:
        self._session.marks_changed.emit()
        if isinstance(outcome, Exception):
            self._session.fail(outcome)
