"""In this step of an import the user confirms what a table's columns and labels mean."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QWidget

from sonocadx.engine.core.wording import count_of
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.mapping import ROLES, SheetMapping
from sonocadx.gui.core.controls import button, column, label, panel, row, scrolling, show_text, table_view
from sonocadx.gui.widgets.table_model import Rows

_TITLES = {
    "label": "Pathology",
    "x": "Centre x",
    "y": "Centre y",
    "spacing": "Pixel size",
    "birads": "BI-RADS",
}
_MOST_VALUES, _SAMPLE_ROWS = 60, 200
_KEEPING = "Ticked columns can break results down. Names, dates and long numbers are taken out of them."
_UNDECIDED = "Choose…"


class MappingStep(QWidget):
    confirmed = Signal(object)
    back_wanted = Signal()
    declined = Signal()
    """This says that the user wants none of a table that was only offered."""

    def __init__(self) -> None:
        super().__init__()
        self._mapping: SheetMapping | None = None
        self.columns = {role: QComboBox(placeholderText=_UNDECIDED) for role in ROLES}
        self.labels: dict[str, QComboBox] = {}
        roles, self._values = QFormLayout(), QFormLayout()
        for role, box in self.columns.items():
            roles.addRow(_TITLES.get(role, role.capitalize()), box)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.activated.connect(partial(self._choose_column, role))
        self._title, self._unit = label(role="heading"), label(role="muted")
        self.problem, self._sample, self._view = label(role="warning"), Rows(), table_view()
        self._view.setModel(self._sample)
        self.confirm = button("Confirm and preview", lambda: self.confirmed.emit(self._mapping), "primary")
        self.decline = button("Go on without this table", self.declined.emit)
        self.kept: dict[str, QCheckBox] = {}
        self._ticks = QFormLayout()
        labels = column(label("Labels", "heading"), scrolling(panel(self._values)))
        keeping = column(
            label("Also keep", "heading"), label(_KEEPING, "muted"), scrolling(panel(self._ticks))
        )
        parts = row(
            panel(
                column(label("Columns", "heading"), scrolling(panel(column(roles, self._unit, None)))), 300
            ),
            panel(column(labels, keeping), 330),
            column(label("The table's first rows", "heading"), self._view),
        )
        roles.setVerticalSpacing(3)
        parts.setSpacing(18)
        buttons = row(button("Back", self.back_wanted.emit), None, self.decline, self.confirm)
        self.setLayout(column(self._title, parts, self.problem, buttons, grow=parts, margin=12))

    def show_mapping(self, mapping: SheetMapping, offered: bool = False) -> None:
        table, rows = mapping.table, count_of(len(mapping.table.rows), "row")
        origin = "as you chose them last time" if mapping.remembered else "a suggestion"
        if mapping.layout.name:
            origin = f"those of the {mapping.layout.name} data set"
        found = f"lies among the images, with {rows}" if offered else f"has {rows}"
        self._title.setText(
            f"{table.path.name} {found}. The columns and labels below are {origin}: check them."
        )
        self.decline.setVisible(offered)
        headings = [table.heading(key) for key in table.columns]
        self._sample.show(
            headings, [[table.text(line, key) for key in table.columns] for line in table.rows[:_SAMPLE_ROWS]]
        )
        self._view.resizeColumnsToContents()
        for box in self.columns.values():
            box.clear()
            box.addItem("(none)", "")
            for key, heading in zip(table.columns, headings, strict=True):
                box.addItem(heading, key)
        self._draw(mapping)

    def _draw(self, mapping: SheetMapping) -> None:
        for role, box in self.columns.items():
            box.setCurrentIndex(
                -1 if role in mapping.undecided else box.findData(mapping.columns.get(role, ""))
            )
        self._unit.setText(f"Pixel size is read in {'mm' if mapping.unit_mm == 1 else 'cm'}.")
        self._unit.setVisible("spacing" in mapping.columns)
        for form in (self._values, self._ticks):
            while form.rowCount():
                form.removeRow(0)
        self.kept = {}
        for key in mapping.keepable():
            tick = self.kept[key] = QCheckBox(mapping.table.heading(key).replace("&", "&&"))
            tick.setChecked(key in mapping.kept)
            tick.toggled.connect(self._choose_kept)
            self._ticks.addRow(tick)
        mapping = mapping.keeping(self._ticked())
        self.labels = {}
        for value, rows in list(mapping.label_rows().items())[:_MOST_VALUES]:
            box = self.labels[value] = QComboBox(placeholderText=_UNDECIDED)
            box.addItems(list(Pathology))
            box.setFixedWidth(120)
            box.setCurrentIndex(box.findText(mapping.labels.get(value, "")))
            box.textActivated.connect(partial(self._choose_label, value))
            self._values.addRow(row(label(f"{value[:60] or '(empty)'} ({count_of(len(rows), 'row')})"), box))
        self._settle(mapping)

    def _settle(self, mapping: SheetMapping) -> None:
        self._mapping = mapping
        roles = [_TITLES.get(role, role).lower() for role in mapping.open_roles()]
        values = mapping.open_labels()
        problem = f"Choose the column for: {', '.join(roles)}." if roles else ""
        if values and not roles:
            problem = f"Say what these labels mean: {count_of(len(values), 'value')} still open."
        if len(mapping.label_rows()) > _MOST_VALUES:
            problem = f"The pathology column has over {_MOST_VALUES} different values. Choose another column."
        show_text(self.problem, problem)
        self.confirm.setEnabled(not problem)

    def _choose_column(self, role: str, place: int) -> None:
        if self._mapping:
            self._draw(self._mapping.with_column(role, self.columns[role].itemData(place)))

    def _ticked(self) -> list[str]:
        return [key for key, tick in self.kept.items() if tick.isChecked()]

    def _choose_kept(self) -> None:
        if self._mapping:
            self._settle(self._mapping.keeping(self._ticked()))

    def _choose_label(self, value: str, meaning: str) -> None:
        if self._mapping:
            self._settle(self._mapping.with_label(value, Pathology(meaning)))
