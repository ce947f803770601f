"""In this table each lesion is put in the reader study, used for teaching, or left out."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QLineEdit, QWidget

from sonocadx.engine.core.wording import count_of
from sonocadx.engine.observer.design import Plan
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.ratings import Terms
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import button, column, label, row, table_view
from sonocadx.gui.widgets.sharing import share_table
from sonocadx.gui.widgets.table_model import Grid

STUDY, TEACHING, LEFT_OUT = "In the study", "Teaching case", "Left out"


class _Model(Grid):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self.names: list[str] = []
        self.roles: dict[str, str] = {}
        self.known: dict[str, Terms] = {}

    def text(self, row: int, column: int) -> str:
        name = self.names[row]
        known = self.known.get(name, {}) if self.roles[name] == TEACHING else {}
        if self.header[column] == "Pathology":
            return self._project.truth_of(name).pathology.value
        return {
            "Lesion": name,
            "Views": str(len(self._project.study.views_of.get(name, ()))),
            "Role": self.roles[name],
            "Known descriptors": ", ".join(term for terms in known.values() for term in sorted(terms)),
        }[self.header[column]]

    def colour(self, row: int, column: int) -> QColor:
        colours = {STUDY: theme.TEXT, TEACHING: theme.GREEN, LEFT_OUT: theme.MUTED}
        return QColor(colours[self.roles[self.names[row]]])


class LesionRoles(QWidget):
    describe_wanted = Signal(str)

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self.model, self.view = _Model(project), table_view()
        self.view.setModel(self.model)
        self.view.setAccessibleName("Lesions of the reader study")
        share_table(self.view)
        self.view.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self._search, self._pathology = QLineEdit(placeholderText="Search"), QCheckBox("Show pathology")
        self._search.setAccessibleName("Search the lesions")
        self._pathology.setEnabled("truth.h5" not in project.damaged)
        self.count = label(role="muted", wrap=False)
        self.buttons = {
            role: button(role, partial(self._assign, role)) for role in (STUDY, TEACHING, LEFT_OUT)
        }
        self.describe = button("Known descriptors…", self._describe)
        top = row(label("Lesions", "heading", wrap=False), self._search, self._pathology, None, self.count)
        bottom = row(
            label("Make the selected rows:", wrap=False), *self.buttons.values(), None, self.describe
        )
        self.setLayout(column(top, self.view, bottom))
        self._search.textChanged.connect(self._refresh)
        self._pathology.toggled.connect(self._refresh)
        self.view.selectionModel().selectionChanged.connect(self._enable)
        self.view.doubleClicked.connect(self.describe.click)

    def fill(self, plan: Plan) -> None:
        study = self._project.study
        roles = {name: LEFT_OUT for name in study.lesions if name not in study.excluded}
        self.model.roles = roles | dict.fromkeys(plan.lesions, STUDY) | dict.fromkeys(plan.teaching, TEACHING)
        self.model.known = dict(plan.teaching)
        self._refresh()

    def follow_study(self) -> None:
        """Drop the lesions that have gone, and list new ones as left out."""
        study, roles = self._project.study, self.model.roles
        listed = (name for name in study.lesions if name in roles or name not in study.excluded)
        self.model.roles = {name: roles.get(name, LEFT_OUT) for name in listed}
        self._refresh()

    def having(self, role: str) -> list[str]:
        return [name for name, its in self.model.roles.items() if its == role]

    def set_known(self, name: str, known: Terms) -> None:
        self.model.known[name] = known
        self._refresh()

    def _selected(self) -> list[str]:
        spans = self.view.selectionModel().selection()
        return [
            name
            for place in range(spans.count())
            for name in self.model.names[spans.at(place).top() : spans.at(place).bottom() + 1]
        ]

    def _assign(self, role: str) -> None:
        self.model.roles.update(dict.fromkeys(self._selected(), role))
        self._refresh()

    def _describe(self) -> None:
        self.describe_wanted.emit(self._selected()[0])

    def _refresh(self) -> None:
        self.model.names = [
            name for name in self.model.roles if self._search.text().casefold() in name.casefold()
        ]
        header = [
            "Lesion",
            "Views",
            *(["Pathology"] if self._pathology.isChecked() else []),
            "Role",
            "Known descriptors",
        ]
        self.model.refill(header, len(self.model.names))
        for place, width in enumerate((150, 55, 110)):
            self.view.setColumnWidth(place, width)
        teaching = count_of(len(self.having(TEACHING)), "teaching case")
        self.count.setText(f"{len(self.having(STUDY)):,} in the study, {teaching}")
        self._enable()

    def _enable(self) -> None:
        selected = self._selected()
        for role_button in self.buttons.values():
            role_button.setEnabled(bool(selected))
        self.describe.setEnabled([self.model.roles[name] for name in selected] == [TEACHING])
