"""Which readings to analyse, and how."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFileDialog, QSpinBox, QWidget

from sonocadx.engine.tables.lexicons import EDITIONS
from sonocadx.gui.core.controls import row, titled_fields
from sonocadx.gui.widgets.file_choice import choose_one
from sonocadx.gui.widgets.path_field import PathField

_FILE = QFileDialog.FileMode.ExistingFile


class AgreementForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.ratings = PathField("Ratings table", "The project's readings", _FILE)
        self.truth = PathField("Truth table", "As in the ratings", _FILE)
        self.lexicon, self.threshold, self.seed = QComboBox(), QDoubleSpinBox(), QSpinBox()
        self.lexicon.addItem("As read", None)
        for name, title in EDITIONS.items():
            self.lexicon.addItem(title, name)
        self.lexicon.addItem("From a file…", None)
        self.lexicon.setMaximumWidth(180)
        self.lexicon.activated.connect(self._browse)
        self.threshold.setDecimals(3)
        self.threshold.setRange(0, 0.999)
        self.threshold.setSingleStep(0.01)
        self.threshold.setSpecialValueText("90 % sensitivity")
        self.seed.setMaximum(999_999)
        fields = (
            (
                "Ratings",
                self.ratings,
                "Leave empty for the project's readings, or choose a long or wide table.",
            ),
            ("Truth", self.truth, "Optional: a table with the columns case, label and age."),
            ("Lexicon", self.lexicon, "The terms of a table, or which of the project's readings to take."),
            (
                "Decision threshold",
                self.threshold,
                "At 0, the first reading's threshold for 90 % sensitivity.",
            ),
            ("Seed", self.seed, "The same seed gives the same interval for overall κ."),
        )
        self.setLayout(row(titled_fields(*fields, grow=(self.ratings, self.truth))))

    def _browse(self, place: int) -> None:
        if place == self.lexicon.count() - 1:
            self.lexicon.setCurrentIndex(0)
            choose_one(self, "Lexicon", "Lexicons (*.toml)", self._add_lexicon)

    def _add_lexicon(self, path: Path) -> None:
        place = self.lexicon.count() - 1
        self.lexicon.insertItem(place, path.name, str(path))
        self.lexicon.setCurrentIndex(place)
