"""The settings of a repeatability run."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from sonocadx.engine.errors import InputError
from sonocadx.engine.study.runs import CLASSIFIERS, Protocol, Run, Settings
from sonocadx.engine.workflows.planning import paper_protocols
from sonocadx.gui.widgets.parts import column, label, row, seed_field, ticked
from sonocadx.gui.widgets.path_field import PathField


class RunForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.source = _choice("This project's lesions", "A features table")
        self.table = PathField("Features table", "CSV or XLSX", QFileDialog.FileMode.ExistingFile)
        self.classifiers = {name: ticked(title) for name, title in CLASSIFIERS.items()}
        self.classifiers["lda"].setToolTip("Linear discriminant analysis")
        self.classifiers["bnn"].setToolTip("Bayesian neural network")
        self.design = _choice("The paper's four", "My own")
        self.design.setToolTip("For N cases: N:1000, N:500, N/2:1000 and N/5:2500, as cases:iterations.")
        self.protocols = QLineEdit(placeholderText="n:I, such as 100:500, 50:1000")
        self.seed = seed_field()
        self.sensitivity, self.specificity, self.prevalence = _share(1, 90), _share(1, 90), _share(0, 0)
        self.prevalence.setSpecialValueText("as sampled")
        self.block_size = QSpinBox(minimum=1, maximum=100_000)
        self.block_size.setSpecialValueText("automatic")
        self.by_patient = QCheckBox("Draw whole patients")
        self.by_patient.setToolTip("Keeps all of a patient's lesions on one side of each split.")
        self.keep_flagged = QCheckBox("Keep flagged views")
        self.keep_flagged.setToolTip("Views with colour Doppler or calipers, which spoil the features.")
        form = QFormLayout()
        for title, field, tip in (
            ("Seed", self.seed, "The same seed gives the same results."),
            (
                "Sensitivity",
                self.sensitivity,
                "The target for Tables 4 and 5, and for the decision threshold.",
            ),
            ("Specificity", self.specificity, "The target for Tables 4 and 5."),
            ("Prevalence", self.prevalence, "The malignant share of each training set."),
            ("Block size", self.block_size, "Cases in each block of Figure 3."),
        ):
            field.setToolTip(tip)
            form.addRow(title, field)
        self.setLayout(
            column(
                *(label("Data", "heading"), self.source, self.table),
                *(label("Classifiers", "heading"), row(*self.classifiers.values())),
                *(label("Protocols", "heading"), self.design, self.protocols, form, self.by_patient),
                self.keep_flagged,
            )
        )
        for choice, detail in ((self.source, self.table), (self.design, self.protocols)):
            detail.hide()
            choice.currentIndexChanged.connect(detail.setVisible)

    def features(self) -> Path | None:
        if self.source.currentIndex() and not self.table.path:
            raise InputError("Choose the features table.")
        return self.table.path if self.source.currentIndex() else None

    def settings(self, thresholds: Mapping[str, float]) -> Settings:
        classifiers = tuple(name for name, box in self.classifiers.items() if box.isChecked())
        typed = (
            self.protocols.text().replace(";", ",").strip(", ").split(",")
            if self.design.currentIndex()
            else []
        )
        return Settings(
            classifiers=classifiers,
            protocols=tuple(map(Protocol.parse, typed)),
            seed=int(self.seed.text() or 0),
            sensitivity=self.sensitivity.value() / 100,
            specificity=self.specificity.value() / 100,
            by_patient=self.by_patient.isChecked(),
            keep_flagged=self.keep_flagged.isChecked(),
            training_prevalence=self.prevalence.value() / 100 or None,
            thresholds={name: value for name, value in thresholds.items() if name in classifiers},
            block_size=self.block_size.value() if self.block_size.value() > 1 else None,
        )

    def restore(self, run: Run) -> None:
        """The paper's four protocols stay chosen if they were, since the cases may have changed."""
        settings = run.settings
        self.source.setCurrentIndex(run.info.source == "table")
        self.design.setCurrentIndex(settings.protocols != paper_protocols(len(run.table.cases)))
        for name, box in self.classifiers.items():
            box.setChecked(name in settings.classifiers)
        self.seed.setText(str(settings.seed))
        self.sensitivity.setValue(100 * settings.sensitivity)
        self.specificity.setValue(100 * settings.specificity)
        self.prevalence.setValue(100 * (settings.training_prevalence or 0))
        self.block_size.setValue(settings.block_size or 1)
        self.keep_flagged.setChecked(settings.keep_flagged)
        self.by_patient.setChecked(settings.by_patient)
        self.protocols.setText(", ".join(f"{n}:{iterations}" for n, iterations in settings.protocols))


def _choice(*options: str) -> QComboBox:
    box = QComboBox()
    box.addItems(options)
    return box


def _share(least: float, value: float) -> QDoubleSpinBox:
    return QDoubleSpinBox(suffix=" %", decimals=1, minimum=least, maximum=100, value=value)
