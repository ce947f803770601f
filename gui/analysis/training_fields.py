"""These labelled fields hold the settings that every trained ensemble has."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox

from sonocadx.engine.study.features import SET_NAMES
from sonocadx.engine.study.frozen import FREEZABLE, MAX_MEMBERS, MIN_MEMBERS
from sonocadx.engine.study.runs import classifier_title
from sonocadx.engine.tables.features import MAX_FEATURES
from sonocadx.gui.analysis.bootstrap_form import feature_set_choice
from sonocadx.gui.core.controls import Titled, seed_field


class TrainingFields:
    def __init__(self, training_sets: int) -> None:
        self.classifier, self.feature_set = QComboBox(), feature_set_choice()
        self.classifier.addItems(list(map(classifier_title, FREEZABLE)))
        self.sets = QSpinBox(minimum=MIN_MEMBERS, maximum=MAX_MEMBERS, value=training_sets, singleStep=50)
        self.select = QSpinBox(maximum=MAX_FEATURES)
        self.select.setSpecialValueText("All")
        self.seed, self.by_patient = seed_field(), QCheckBox("Whole patients")
        self.seed.setFixedWidth(80)
        self.titled: tuple[Titled, ...] = (
            ("Classifier", self.classifier, "LDA is a weighted sum of the features."),
            (
                "Training sets",
                self.sets,
                "How often the classifier is trained, each on a new draw of lesions.",
            ),
            ("Features", self.feature_set, "The extended set measures more of what radiologists describe."),
            ("Features to keep", self.select, "Chosen afresh inside each training set."),
            ("Draw", self.by_patient, "Keeps all of a patient's lesions on one side of each split."),
            ("Seed", self.seed, "The same seed gives the same results."),
        )

    def values(self) -> dict[str, Any]:
        """Give all but the number of training sets."""
        return {
            "classifier": list(FREEZABLE)[self.classifier.currentIndex()],
            "feature_set": SET_NAMES[self.feature_set.currentIndex()],
            "select": self.select.value() or None,
            "by_patient": self.by_patient.isChecked(),
            "seed": int(self.seed.text() or 0),
        }
