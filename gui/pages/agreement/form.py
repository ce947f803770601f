"""These forms say which readings to analyse, and how."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFileDialog, QSpinBox

from sonocadx.engine.agreement.readings import WhichReadings
from sonocadx.engine.agreement.run import Settings
from sonocadx.engine.results.analysis import SettingsT
from sonocadx.engine.tables.lexicons import EDITIONS
from sonocadx.gui.analysis.more_settings import MoreSettings
from sonocadx.gui.analysis.parts import SettingsForm
from sonocadx.gui.analysis.subgroup_fields import SubgroupFields
from sonocadx.gui.core.controls import Titled, panel, row, titled_fields
from sonocadx.gui.core.session import Session
from sonocadx.gui.widgets.file_choice import choose_one
from sonocadx.gui.widgets.path_field import PathField

_FILE = QFileDialog.FileMode.ExistingFile


class ReadingsForm(SettingsForm[SettingsT]):
    """Every analysis of readers has these fields. A subclass adds its own, with `lay_out` and `more`."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.ratings = PathField("Ratings table", "The project's readings", _FILE)
        self.truth = PathField("Truth table", "As with the readings", _FILE)
        self.lexicon, self.subgroups = QComboBox(), SubgroupFields(session)
        self.lexicon.addItem("As read", None)
        for name, title in EDITIONS.items():
            self.lexicon.addItem(title, name)
        self.lexicon.addItem("From a file…", None)
        self.lexicon.activated.connect(self._browse)
        self.more = more = MoreSettings(self)
        more.add("Pathology", self.truth, "Optional: a table with the columns case, label and age.")
        more.add("Lexicon", self.lexicon, "The terms of a table, or which of the project's readings to take.")

    def lay_out(self, *usual: Titled) -> None:
        readings = ("Readings", self.ratings, "Leave empty for the project's, or choose a table of ratings.")
        fields = row(titled_fields(readings, *usual, grow=[self.ratings]), self.subgroups)
        self.setLayout(self.more.beside(panel(fields)))

    def which_readings(self) -> dict[str, Any]:
        return {
            "truth": str(self.truth.path or ""),
            "lexicon": self.lexicon.currentData(),
            "where": self.subgroups.where,
            "by": self.subgroups.by,
        }

    def restore_readings(self, which: WhichReadings) -> None:
        """A subclass restores its own fields first, since this sums up those that are changed."""
        self.truth.edit.setText(which.truth)
        self.subgroups.restore(which.where, which.by)
        if which.lexicon and self.lexicon.findData(which.lexicon) < 0:
            self._add_lexicon(Path(which.lexicon))
        self.lexicon.setCurrentIndex(self.lexicon.findData(which.lexicon) if which.lexicon else 0)
        self.more.summarise()

    def chosen_table(self) -> Path | None:
        return self.ratings.path

    def _browse(self, place: int) -> None:
        if place == self.lexicon.count() - 1:
            self.lexicon.setCurrentIndex(0)
            choose_one(self.more, "Lexicon", "Lexicons (*.toml)", self._add_lexicon)

    def _add_lexicon(self, path: Path) -> None:
        place = self.lexicon.count() - 1
        self.lexicon.insertItem(place, path.name, str(path))
        self.lexicon.setCurrentIndex(place)


class AgreementForm(ReadingsForm[Settings]):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.threshold = QDoubleSpinBox(decimals=3, maximum=0.999, singleStep=0.01)
        self.threshold.setSpecialValueText("90 % sensitivity")
        self.seed = QSpinBox(maximum=2**31 - 1)
        add = self.more.add
        add("Computer's threshold", self.threshold, "At 0, that of 90 % sensitivity in the first reading.")
        add("Seed", self.seed, "The same seed gives the same resampled intervals.")
        self.lay_out()

    def settings(self) -> Settings:
        return Settings(
            seed=self.seed.value(), threshold=self.threshold.value() or None, **self.which_readings()
        )

    def restore(self, settings: Settings) -> None:
        self.threshold.setValue(settings.threshold or 0)
        self.seed.setValue(min(settings.seed, self.seed.maximum()))
        self.restore_readings(settings)
