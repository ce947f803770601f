"""Settings that few change are behind one button. Those that are changed stay in sight."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QLayout,
    QLineEdit,
    QWidget,
)

from sonocadx.gui.core.controls import button, column, label, row, show_text
from sonocadx.gui.widgets.path_field import PathField

Field = QAbstractSpinBox | QCheckBox | QComboBox | QLineEdit | PathField


class MoreSettings(QDialog):
    """Its owner lays out `opener` and `changes`. A setting holds as soon as it is made."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self.setWindowTitle("Advanced")
        self.setMinimumWidth(470)
        self.opener, self.changes = button("Advanced…", self.open), label(role="muted")
        self.opener.setToolTip("Settings for statisticians.")
        self.changes.hide()
        self.form = QFormLayout()
        self._usual: list[tuple[str, Field, str]] = []
        self.wordings: dict[Field, Callable[[str], str]] = {}
        """Each puts the shorthand of a field into words, for `changes`."""
        self.setLayout(column(self.form, None, row(None, button("Close", self.accept)), margin=12))
        self.finished.connect(self.summarise)

    def beside(self, fields: QWidget) -> QLayout:
        """Lay out a form's last row of fields, with `opener` at its end and `changes` below it."""
        last = row(fields, self.opener, grow=fields)
        last.setAlignment(self.opener, Qt.AlignmentFlag.AlignBottom)
        return column(last, self.changes)

    def add_heading(self, text: str) -> None:
        self.form.addRow(label(text, "heading"))

    def add(self, title: str, field: Field, tip: str) -> None:
        """What the field holds now is its usual value. A tick box is titled by its own text."""
        field.setToolTip(tip)
        self.form.addRow(title, field)
        self.watch(title, field)

    def watch(self, title: str, field: Field) -> None:
        self._usual.append((title, field, _text(field)))

    def summarise(self) -> None:
        changed = (
            f"{title}: {self.wordings.get(field, str)(_text(field))}" if title else _text(field)
            for title, field, usual in self._usual
            if _text(field) != usual and field.isEnabled()
        )
        show_text(self.changes, " · ".join(changed))


def _text(field: Field) -> str:
    if isinstance(field, QCheckBox):
        return field.text() if field.isChecked() else f"No {field.text().lower()}"
    if isinstance(field, PathField):
        return field.path.name if field.path else ""
    return field.currentText() if isinstance(field, QComboBox) else field.text().strip()
