"""The settings that every trained ensemble has, as labelled fields."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QSpinBox, QWidget

from sonocadx.engine.study.features import SET_NAMES
from sonocadx.engine.study.frozen import FREEZABLE, MAX_MEMBERS, MIN_MEMBERS
from sonocadx.engine.tables.features import MAX_FEATURES
from sonocadx.gui.widgets.parts import label, seed_field


def titled(fields: Mapping[str, QWidget]) -> QGridLayout:
    """In a row, each under its title."""
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setVerticalSpacing(2)
    for place, (title, field) in enumerate(fields.items()):
        field.setAccessibleName(title)
        grid.addWidget(label(title, "muted", wrap=False), 0, place)
        grid.addWidget(field, 1, place)
    grid.setColumnStretch(len(fields), 1)
    return grid


class TrainingFields:
    def __init__(self, training_sets: int) -> None:
        self.classifier, self.feature_set = QComboBox(), QComboBox()
        self.classifier.addItems([name.upper() for name in FREEZABLE])
        self.feature_set.addItems([name.capitalize() for name in SET_NAMES])
        self.sets = QSpinBox(minimum=MIN_MEMBERS, maximum=MAX_MEMBERS, value=training_sets, singleStep=50)
        self.select = QSpinBox(maximum=MAX_FEATURES)
        self.select.setSpecialValueText("All")
        self.select.setToolTip("How many features each training set chooses for itself.")
        self.seed, self.by_patient = seed_field(), QCheckBox("Whole patients")
        self.seed.setFixedWidth(80)
        self.by_title: dict[str, QWidget] = {
            "Classifier": self.classifier,
            "Training sets": self.sets,
            "Features": self.feature_set,
            "Select": self.select,
            "Draw": self.by_patient,
            "Seed": self.seed,
        }

    def values(self) -> dict[str, Any]:
        """All but the number of training sets."""
        return {
            "classifier": self.classifier.currentText().lower(),
            "feature_set": self.feature_set.currentText().lower(),
            "select": self.select.value() or None,
            "by_patient": self.by_patient.isChecked(),
            "seed": int(self.seed.text() or 0),
        }
