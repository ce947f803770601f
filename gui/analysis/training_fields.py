"""These fields hold the settings that every trained ensemble has."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox

from sonocadx.engine.study.features import SET_NAMES
from sonocadx.engine.study.frozen import FREEZABLE, MAX_MEMBERS, MIN_MEMBERS, Recipe
from sonocadx.engine.study.runs import classifier_title
from sonocadx.engine.tables.features import MAX_FEATURES
from sonocadx.gui.analysis.bootstrap_form import feature_set_choice, keep_flagged_box
from sonocadx.gui.analysis.more_settings import MoreSettings
from sonocadx.gui.core.controls import Titled, seed_field


class TrainingFields:
    def __init__(self, training_sets: int, more: MoreSettings, by_patient: bool = False) -> None:
        """The owner lays out `titled`. The other fields go into `more`."""
        self.classifier, self.feature_set = QComboBox(), feature_set_choice()
        self.classifier.addItems(list(map(classifier_title, FREEZABLE)))
        self.sets = QSpinBox(minimum=MIN_MEMBERS, maximum=MAX_MEMBERS, value=training_sets, singleStep=50)
        self.select = QSpinBox(maximum=MAX_FEATURES)
        self.select.setSpecialValueText("all")
        self.seed, self.by_patient = seed_field(), QCheckBox("Draw whole patients")
        self.by_patient.setChecked(by_patient)
        self.keep_flagged = keep_flagged_box()
        self.titled: tuple[Titled, ...] = (
            ("Classifier", self.classifier, "LDA is a weighted sum of the features."),
            ("Features", self.feature_set, self.feature_set.toolTip()),
        )
        more.add("Training sets", self.sets, "How often the classifier is trained, each time on a new draw.")
        more.add("Features to keep", self.select, "Chosen afresh inside each training set.")
        more.add("Seed", self.seed, "The same seed gives the same results.")
        more.add("", self.by_patient, "Keeps all of a patient's lesions on one side of each split.")
        more.add("", self.keep_flagged, self.keep_flagged.toolTip())

    def values(self) -> dict[str, Any]:
        """Give all but the number of training sets."""
        return {
            "classifier": list(FREEZABLE)[self.classifier.currentIndex()],
            "feature_set": SET_NAMES[self.feature_set.currentIndex()],
            "select": self.select.value() or None,
            "by_patient": self.by_patient.isChecked(),
            "keep_flagged": self.keep_flagged.isChecked(),
            "seed": int(self.seed.text() or 0),
        }

    def restore(self, recipe: Recipe) -> None:
        self.classifier.setCurrentIndex(list(FREEZABLE).index(recipe.classifier))
        self.feature_set.setCurrentIndex(SET_NAMES.index(recipe.feature_set))
        self.sets.setValue(recipe.members)
        self.select.setValue(recipe.select or 0)
        self.by_patient.setChecked(recipe.by_patient)
        self.keep_flagged.setChecked(recipe.keep_flagged)
        self.seed.setText(str(recipe.seed))
