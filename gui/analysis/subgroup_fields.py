"""These two fields limit any analysis to some lesions, and break it down by a variable."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from sonocadx.engine.cohort.variables import variables
from sonocadx.gui.core.controls import row, titled_fields
from sonocadx.gui.core.session import Session


class SubgroupFields(QWidget):
    def __init__(self, session: Session, others: Sequence[str] = ()) -> None:
        """`others` are offered even if this project lacks them, for an analysis of another's lesions."""
        super().__init__()
        self._session, self._others = session, others
        self.filter = QLineEdit(
            placeholderText="All, or such as site=A and size>=20", clearButtonEnabled=True
        )
        self.variable = QComboBox(minimumContentsLength=14)
        self.variable.setLineEdit(QLineEdit(placeholderText="Nothing"))
        fields = titled_fields(
            ("Only these lesions", self.filter, "Such as site=A,B and size>=20, birads>=4a or age<50."),
            (
                "Break down by",
                self.variable,
                "A variable of the project, or type the heading of a table's column.",
            ),
            grow=[self.filter],
        )
        self.setLayout(row(fields))

    @property
    def where(self) -> str:
        return self.filter.text().strip()

    @property
    def by(self) -> str:
        return self.variable.currentText().strip()

    def restore(self, where: str, by: str) -> None:
        self.filter.setText(where)
        self.variable.setCurrentText(by)

    def showEvent(self, event: QShowEvent) -> None:
        project = self._session.project
        self._session.lane.call(
            lambda: [variable.name for variable in variables(project)],
            self._offer,
            self._session.fail,
            owner=self,
        )

    def _offer(self, names: list[str]) -> None:
        chosen = self.by
        with QSignalBlocker(self.variable):
            self.variable.clear()
            self.variable.addItems(list(dict.fromkeys(["", *names, *self._others])))
            self.variable.setCurrentText(chosen)
