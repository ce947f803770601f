"""This offers the built-in model, the project's own, and any other model file."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFileDialog, QFormLayout, QWidget

from sonocadx.engine.core.jobs import Job
from sonocadx.engine.frozen_model.aid import compute_aid
from sonocadx.engine.frozen_model.catalogue import model_choices
from sonocadx.engine.storage.model_file import SUFFIX
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import Aid
from sonocadx.gui.widgets.path_field import PathField

_FROM_A_FILE = "From a file…"


class ModelChoice(QWidget):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self.choice = QComboBox()
        self.file = PathField(
            "Model file", "A saved model", QFileDialog.FileMode.ExistingFile, f"Models (*{SUFFIX})"
        )
        self.prevalence = QDoubleSpinBox(suffix=" %", decimals=1, maximum=99.9)
        self.prevalence.setSpecialValueText("as in the model's training")
        self.prevalence.setToolTip("The share of cancers at which its probabilities and categories hold.")
        self._fields = QFormLayout(self)
        self._fields.setContentsMargins(0, 0, 0, 0)
        self._fields.addRow("Model", self.choice)
        self._fields.addRow("File", self.file)
        self._fields.addRow("Share of cancers", self.prevalence)
        self.choice.currentIndexChanged.connect(self._enable)

    def fill(self, in_use: bool) -> None:
        """With outputs `in_use`, the first choice is to keep them."""
        self.choice.clear()
        if in_use:
            self.choice.addItem("Keep the outputs in use", "")
        for title, name in model_choices(self._project.path):
            self.choice.addItem(title, name)
        self.choice.addItem(_FROM_A_FILE, None)
        self.file.edit.clear()
        self.prevalence.setValue(0)

    def scoring(self) -> Job[Aid] | None:
        """Return the job that gets new outputs, if a model is chosen."""
        name = self.choice.currentData()
        if not (model := self.file.path if name is None else name):
            return None
        return compute_aid(self._project, Path(model), round(self.prevalence.value() / 100, 3) or None)

    def _enable(self) -> None:
        self._fields.setRowVisible(self.file, self.choice.currentData() is None)
        self.prevalence.setEnabled(self.choice.currentData() != "")
