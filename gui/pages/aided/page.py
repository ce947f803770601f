"""The page on which aided reading is compared with unaided."""

from pathlib import Path

from PySide6.QtWidgets import QDoubleSpinBox, QFileDialog, QLineEdit

from sonocadx.engine.mrmc.analysis import AIDED_READING
from sonocadx.engine.mrmc.run import Settings
from sonocadx.engine.render.outcome import Outcome
from sonocadx.gui.analysis.outcome_view import OutcomeView
from sonocadx.gui.analysis.page import AnalysisPage
from sonocadx.gui.analysis.parts import SettingsForm
from sonocadx.gui.core.controls import row, titled_fields
from sonocadx.gui.core.session import Session
from sonocadx.gui.widgets.path_field import PathField

_INTRO = (
    "Press Run to compare the readers' answers before and after they saw the computer's output.\n\n"
    "It takes an aided session, which is set up on the Readers page,\n"
    "or a table with the columns reader, modality, case, label and score."
)


class AidedForm(SettingsForm[Settings]):
    def __init__(self) -> None:
        super().__init__()
        self.table = PathField("Table", "The project's aided readings", QFileDialog.FileMode.ExistingFile)
        self.sitting, self.threshold = QLineEdit(placeholderText="The fullest"), QDoubleSpinBox()
        self.sitting.setMaximumWidth(110)
        self.threshold.setRange(0, 100)
        self.threshold.setSpecialValueText("BI-RADS 4a")
        form = titled_fields(
            ("Readings", self.table, "Leave empty for the project's, or choose a table with two modalities."),
            ("Session", self.sitting, "The number of an aided session, if the project has several."),
            (
                "Positive from",
                self.threshold,
                "The least likelihood, or score, that counts as a positive call.",
            ),
            grow=[self.table],
        )
        self.setLayout(row(form))

    def settings(self) -> Settings:
        return Settings(threshold=self.threshold.value() or None, session=self.sitting.text().strip())

    def restore(self, settings: Settings) -> None:
        self.threshold.setValue(settings.threshold or 0)
        self.sitting.setText(settings.session)

    def chosen_table(self) -> Path | None:
        return self.table.path


class AidedPage(AnalysisPage[Settings, Outcome]):
    def __init__(self, session: Session) -> None:
        super().__init__(session, AIDED_READING, AidedForm(), OutcomeView(), _INTRO, "a table under Readings")
