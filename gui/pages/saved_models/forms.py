"""One form trains a new model on the project, and the other recalibrates an existing one."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.storage.model_file import SUFFIX, free_name
from sonocadx.engine.study.frozen import Recipe
from sonocadx.gui.analysis.more_settings import MoreSettings
from sonocadx.gui.analysis.training_fields import TrainingFields
from sonocadx.gui.core.controls import button, column, label, row, titled_fields
from sonocadx.gui.core.session import Session

_TRAIN = (
    "The computer learns from this project's outlined lesions and their pathology. The file holds their "
    "features, their names and a 64-pixel thumbnail of each image, and nothing about patients."
)
_RECALIBRATE = (
    "Fit the probabilities and the threshold of the model above to this project's lesions. "
    "Its ranking of lesions stays the same. The result is saved as a new model."
)
_WHERE = "Use one site here, and validate the model on another."
_FINDS_CANCERS = "The model's threshold is set to find this share of the cancers."


class NameField(QLineEdit):
    """A model is saved beside the project, under this name."""

    def __init__(self, project: Path, ending: str) -> None:
        super().__init__()
        self._project, self._ending = project, ending
        self.suggest()

    def suggest(self) -> None:
        self.setText(free_name(self._project, self._ending).stem)

    def new_path(self) -> Path:
        name = self.text().strip().removesuffix(SUFFIX)
        if not name:
            raise InputError("Give the model a name.")
        path = self._project.resolve().parent / f"{name}{SUFFIX}"
        if path.exists():
            raise InputError(f"{path}: there is already a file of this name. Choose another.")
        return path


def _percent_field() -> QSpinBox:
    return QSpinBox(minimum=1, maximum=100, value=90, suffix=" %")


class TrainingForm(QWidget):
    wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        patients = [lesion.patient for lesion in session.project.study.lesions.values() if lesion.patient]
        more = MoreSettings(self)
        self.training = TrainingFields(Recipe.members, more, by_patient=len(set(patients)) < len(patients))
        self.sensitivity, self.specificity = _percent_field(), _percent_field()
        self.where = QLineEdit(placeholderText="All, or such as site=A", clearButtonEnabled=True)
        self.name = NameField(session.project.path, "")
        self.start = button("Save a model", self.wanted.emit, "primary")
        more.add("Target specificity", self.specificity, "The model keeps a second threshold for this.")
        fields = titled_fields(
            *self.training.titled,
            ("Target sensitivity", self.sensitivity, _FINDS_CANCERS),
            ("Only these lesions", self.where, _WHERE),
            ("Name", self.name, "The model is saved beside the project, under this name."),
            grow=[self.where, self.name],
        )
        self.setLayout(
            column(
                label("Train a model on this project", "heading"),
                label(_TRAIN, "muted"),
                fields,
                row(self.start, more.opener, None),
                more.changes,
            )
        )

    def recipe(self) -> Recipe:
        return Recipe(
            members=self.training.sets.value(),
            sensitivity=self.sensitivity.value() / 100,
            specificity=self.specificity.value() / 100,
            **self.training.values(),
        )


class RecalibrationForm(QWidget):
    wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.sensitivity = _percent_field()
        self.where = QLineEdit(placeholderText="All, or such as site=A", clearButtonEnabled=True)
        self.name = NameField(session.project.path, ", recalibrated")
        self.start = button("Recalibrate and save", self.wanted.emit)
        fields = titled_fields(
            ("Target sensitivity", self.sensitivity, _FINDS_CANCERS),
            ("Only these lesions", self.where, _WHERE),
            ("Name", self.name, "The model is saved beside the project, under this name."),
            grow=[self.where, self.name],
        )
        heading = label("Recalibrate a model to this project", "heading")
        self.setLayout(column(heading, label(_RECALIBRATE, "muted"), fields, row(self.start, None)))
