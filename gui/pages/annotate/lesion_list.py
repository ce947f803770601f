"""This lists the lesions, with search and a status filter."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QHeaderView, QLineEdit, QWidget

from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Status
from sonocadx.gui.core.controls import column, label, row, table_view
from sonocadx.gui.pages.annotate.lesion_model import LesionModel
from sonocadx.gui.widgets.sharing import share_table


class LesionList(QWidget):
    chosen = Signal(str)

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project, self._current = project, ""
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.status = QComboBox()
        self.status.addItems(["Any status", *Status])
        self.pathology = QCheckBox("Show pathology")
        self.pathology.setToolTip("Hidden by default, because knowing it can bias an outline.")
        self.model, self.view, self._count = (
            LesionModel(project),
            table_view(),
            label(role="muted", wrap=False),
        )
        self.view.setModel(self.model)
        for widget, name in ((self.search, "Search"), (self.status, "Status"), (self.view, "Lesions")):
            widget.setAccessibleName(name)
        share_table(self.view)
        self.view.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # Names differ most at their ends.
        self.view.horizontalHeader().setStretchLastSection(False)
        top, bottom = row(self.search, self.status), row(self.pathology, None, self._count)
        self.setLayout(column(top, self.view, bottom))
        self.view.selectionModel().currentRowChanged.connect(self._row_changed)
        self.search.returnPressed.connect(lambda: self.view.selectRow(0))
        for changed in (self.search.textChanged, self.status.currentIndexChanged, self.pathology.toggled):
            changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        status = Status(self.status.currentText()) if self.status.currentIndex() else None
        self.model.filter(self.search.text(), status, self.pathology.isChecked())
        self._count.setText(f"{self.model.size:,} of {len(self._project.study.lesions):,}")
        self.view.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for place, widest in enumerate(["Views", "Unmarked", "Pathology"][: len(self.model.header) - 1], 1):
            self.view.setColumnWidth(place, self.fontMetrics().horizontalAdvance(widest) + 14)
        self.mark_current(self._current)

    def mark_current(self, name: str) -> None:
        self._current = name
        if name in self.model.names:
            self.view.selectRow(self.model.names.index(name))
        else:
            self.view.selectionModel().clear()

    def step(self, direction: int) -> None:
        """Step also from a lesion that has just left the list, as a reviewed one does."""
        order, listed = list(self._project.study.lesions)[::direction], set(self.model.names)
        later = order[order.index(self._current) + 1 :] if self._current in order else order
        if name := next((name for name in later if name in listed), ""):
            self.view.selectRow(self.model.names.index(name))

    def _row_changed(self, index: QModelIndex) -> None:
        if index.isValid() and (name := self.model.names[index.row()]) != self._current:
            self._current = name
            self.chosen.emit(name)
