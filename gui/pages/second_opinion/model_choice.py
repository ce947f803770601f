"""These fields choose a model, and the prevalence at which its probabilities hold."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox

from sonocadx.engine.frozen_model.catalogue import model_choices
from sonocadx.engine.storage.model_file import SUFFIX
from sonocadx.engine.study.frozen import BUILTIN
from sonocadx.gui.core import preferences
from sonocadx.gui.widgets.file_choice import choose_one

MODEL_FILES = f"Models (*{SUFFIX})"


class ModelChoice(QComboBox):
    """It lists the built-in model, those beside the project, and any that the user opened."""

    chosen = Signal(str)
    """The user chose the model of this name."""

    def __init__(self, project: Path | None) -> None:
        super().__init__()
        self._project = project
        self._opened: list[str] = []
        self.name = BUILTIN
        """This is the word `builtin`, or the path of a file."""
        self.setAccessibleName("Model")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(22)
        self.activated.connect(self._activated)
        self.select(BUILTIN)

    def showEvent(self, event: QShowEvent) -> None:
        self.select(self.name)

    def select(self, name: str) -> None:
        """Show this model, without telling anyone."""
        self.name = name
        titles = {choice: title for title, choice in model_choices(self._project)}
        if name not in titles and name not in self._opened:
            self._opened.append(name)
        titles |= {choice: Path(choice).stem for choice in self._opened}
        self.clear()
        for choice, title in titles.items():
            self.addItem(title, choice)
        self.addItem("Open a model file…", "")
        self.setCurrentIndex(self.findData(name))

    def choose(self, name: str) -> None:
        self.select(name)
        self.chosen.emit(name)

    def reject(self, name: str, instead: str) -> None:
        """Go back to another model, because this one could not be used."""
        self._opened = [choice for choice in self._opened if choice != name]
        self.select(instead)

    def _activated(self) -> None:
        if name := self.currentData():
            self.choose(name)
            return
        self.select(self.name)
        folder = self._project.parent if self._project else preferences.last_folder()
        choose_one(self, "Open a model", MODEL_FILES, lambda path: self.choose(str(path.resolve())), folder)


class PrevalenceField(QDoubleSpinBox):
    """At its lowest value, no prevalence is stated."""

    def __init__(self) -> None:
        super().__init__(decimals=1, maximum=99.9, suffix=" %")
        self.setSpecialValueText("The model's")
        self.setKeyboardTracking(False)
        self.setAccessibleName("Prevalence")
        self.setToolTip(
            "The share of cancers among the lesions that you assess. "
            "It moves the probability and the category, and not the side of the threshold."
        )

    @property
    def prevalence(self) -> float | None:
        return round(self.value() / 100, 3) or None

    def show_prevalence(self, prevalence: float | None) -> None:
        self.setValue(100 * prevalence if prevalence else 0)
