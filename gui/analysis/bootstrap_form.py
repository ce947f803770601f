"""A repeatability run and the planner share these settings: data, classifiers and where to compute."""

from pathlib import Path
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QLineEdit,
    QSizePolicy,
    QSpinBox,
)

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.results.analysis import SettingsT
from sonocadx.engine.sample_size import settings as plans
from sonocadx.engine.study import runs
from sonocadx.engine.study.features import INPUTS, SET_NAMES, SET_TITLES
from sonocadx.gui.analysis.more_settings import MoreSettings
from sonocadx.gui.analysis.parts import SettingsForm
from sonocadx.gui.core import preferences
from sonocadx.gui.core.controls import label, panel, row, seed_field
from sonocadx.gui.widgets.path_field import PathField

_CLASSIFIER_TIPS = {
    "lda": "Linear discriminant analysis: a weighted sum of the features",
    "bnn": "Bayesian neural network",
    "ridge": "Logistic regression that copes with hundreds of features",
    "logistic": "Logistic regression",
    "svm": "Support vector machine. Slow with thousands of lesions.",
    "forest": "Random forest of 100 trees. Slow: try a few hundred iterations first.",
}
_INPUT_TITLES = ("Image features", "Readers' descriptors", "Age")
_CLUSTER = "Only features and labels are sent, with no names. Leave it empty to work on this computer."


class StudyForm(SettingsForm[SettingsT]):
    """A subclass lays out `data`, `classifiers` and the parts of `more`, and fills that in."""

    def __init__(self) -> None:
        super().__init__()
        self.more = MoreSettings(self)
        self.source = choice("Data", "This project's lesions", "A separate table of features")
        self.table = PathField("Features table", "CSV or XLSX", QFileDialog.FileMode.ExistingFile)
        self.inputs = {name: QCheckBox(title) for name, title in zip(INPUTS, _INPUT_TITLES, strict=True)}
        self.feature_set = feature_set_choice()
        image, *others = self.inputs.values()
        image.setChecked(True)
        image.toggled.connect(self.feature_set.setEnabled)
        self.keep_flagged = keep_flagged_box()
        self._of_project = panel(row(image, self.feature_set, *others, None))
        self.data = panel(row(self.source, self.table, self._of_project))
        self.source.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.table.hide()
        self.source.currentIndexChanged.connect(self._source_chosen)
        self.classifiers = {name: QCheckBox(title) for name, title in runs.CLASSIFIERS.items()}
        for name, box in self.classifiers.items():
            box.setChecked(name in runs.DEFAULT_CLASSIFIERS)
            box.setToolTip(_CLASSIFIER_TIPS.get(name, ""))
        self.seed, self.sensitivity = seed_field(), share(1, 90)
        self.select = QSpinBox(minimum=0, maximum=999)
        self.select.setSpecialValueText("all")
        self.by_patient = QCheckBox("Draw whole patients")
        self.address = QLineEdit(placeholderText="none, or such as tcp://name:8786", clearButtonEnabled=True)

    def add_sampling(self) -> None:
        add = self.more.add
        add("Seed", self.seed, "The same seed gives the same results.")
        add("Features to keep", self.select, "Chosen afresh inside each training set.")
        add("", self.by_patient, "Keeps all of a patient's lesions on one side of each split.")
        add("", self.keep_flagged, self.keep_flagged.toolTip())

    def add_cluster(self) -> None:
        self.more.add_heading("Where to compute")
        self.more.add("Cluster", self.address, "The address of a Dask scheduler. It is remembered.")
        self.more.form.addRow("", label(_CLUSTER, "muted"))
        self.more.finished.connect(self._remember)
        self._recall()

    def showEvent(self, event: QShowEvent) -> None:
        self._recall()  # Another page may have changed it.

    def _recall(self) -> None:
        self.address.setText(preferences.scheduler())
        self.more.summarise()

    def _remember(self) -> None:
        preferences.set_scheduler(self.scheduler() or "")

    def _source_chosen(self, is_table: int) -> None:
        self.table.setVisible(bool(is_table))
        self._of_project.setVisible(not is_table)

    def scheduler(self) -> str | None:
        return self.address.text().strip() or None

    def chosen_table(self) -> Path | None:
        if self.source.currentIndex() and not self.table.path:
            raise InputError("Choose the table under Data.")
        return self.table.path if self.source.currentIndex() else None

    def shared_fields(self) -> dict[str, Any]:
        fields = {
            "classifiers": _ticked(self.classifiers),
            "seed": int(self.seed.text() or 0),
            "sensitivity": self.sensitivity.value() / 100,
            "select": self.select.value() or None,
            "by_patient": self.by_patient.isChecked(),
            "keep_flagged": self.keep_flagged.isChecked(),
        }
        if self.source.currentIndex():
            return fields
        return fields | {
            "inputs": _ticked(self.inputs),
            "feature_set": SET_NAMES[self.feature_set.currentIndex()],
        }

    def restore_shared(self, settings: runs.Settings | plans.Settings) -> None:
        for boxes, chosen in ((self.classifiers, settings.classifiers), (self.inputs, settings.inputs)):
            for name, box in boxes.items():
                box.setChecked(name in chosen)
        self.feature_set.setCurrentIndex(SET_NAMES.index(settings.feature_set))
        self.seed.setText(str(settings.seed))
        self.sensitivity.setValue(100 * settings.sensitivity)
        self.select.setValue(settings.select or 0)
        self.by_patient.setChecked(bool(settings.by_patient))
        self.keep_flagged.setChecked(settings.keep_flagged)
        self.more.summarise()


def _ticked(boxes: dict[str, QCheckBox]) -> tuple[str, ...]:
    return tuple(name for name, box in boxes.items() if box.isChecked())


def choice(name: str, *options: str) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.addItems(options)
    return box


def feature_set_choice() -> QComboBox:
    box = choice("Image features", *(SET_TITLES[name] for name in SET_NAMES))
    box.setToolTip(
        "The four features are shape, margin, texture and shadowing. The extended ones measure more of what "
        "radiologists describe."
    )
    return box


def keep_flagged_box() -> QCheckBox:
    box = QCheckBox("Keep Doppler and caliper views")
    box.setToolTip("Colour and calipers can spoil the features, so such views are otherwise left out.")
    return box


def share(least: float, value: float) -> QDoubleSpinBox:
    return QDoubleSpinBox(suffix=" %", decimals=1, minimum=least, maximum=100, value=value)
