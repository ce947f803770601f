"""Asks which project to take in, and what to call the sites."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from sonocadx.engine.cohort.take_in import take_in
from sonocadx.gui.core.controls import column, label, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.widgets.file_choice import Mode
from sonocadx.gui.widgets.path_field import PathField

_INTRO = (
    "Its lesions are copied into this project, with their images, outlines and readings. "
    "The other project is not changed. Undo does not take them out again."
)


class SiteDialog(QDialog):
    requested = Signal(object)
    """The job that takes the project in."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._project = session.project
        self.setWindowTitle("Take in another project as a site")
        self.setMinimumWidth(560)
        self.other = PathField("The other project", "A .sonocadx folder", Mode.Directory)
        self.site = QLineEdit(placeholderText="By default, that project's name")
        self.own_site = QLineEdit(placeholderText="For the lesions here that have no site")
        self.problem, form = label(role="warning"), QFormLayout()
        for title, field in (("Project", self.other), ("Its site", self.site), ("This site", self.own_site)):
            form.addRow(title, field)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Take in", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(label(_INTRO), form, self.problem, buttons, margin=12))
        self.problem.hide()
        self.finished.connect(self.deleteLater)

    def accept(self) -> None:
        if self.other.path is None:
            show_text(self.problem, "Choose the other project.")
        else:
            self.requested.emit(
                take_in(self._project, self.other.path, self.site.text(), self.own_site.text())
            )
            super().accept()
