"""On this page aided reading is compared with unaided."""

from pathlib import Path

from PySide6.QtWidgets import QDoubleSpinBox, QFileDialog, QLineEdit

from sonocadx.engine.mrmc.analysis import AIDED_READING
from sonocadx.engine.mrmc.inputs import Settings
from sonocadx.engine.mrmc.run import MrmcStudy
from sonocadx.gui.analysis.more_settings import MoreSettings
from sonocadx.gui.analysis.outcome_view import OutcomeView
from sonocadx.gui.analysis.page import AnalysisPage
from sonocadx.gui.analysis.parts import SettingsForm
from sonocadx.gui.analysis.subgroup_fields import SubgroupFields
from sonocadx.gui.core.controls import panel, row, titled_fields
from sonocadx.gui.core.session import Session
from sonocadx.gui.widgets.path_field import PathField

_INTRO = (
    "Do readers do better with the computer's opinion?\n\n"
    "Press Run to compare their answers before and after they saw it.\n"
    "It takes a reader study with an aided session, "
    "or a table with the columns reader, modality, case, label and score."
)
_TABLES = "Tables (*.csv *.tsv *.txt *.xlsx *.xlsm *.imrmc);;All files (*)"


class AidedForm(SettingsForm[Settings]):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.table = PathField(
            "Table", "The project's aided readings", QFileDialog.FileMode.ExistingFile, _TABLES
        )
        self.sitting, self.threshold = QLineEdit(placeholderText="The fullest"), QDoubleSpinBox()
        self.modalities, self.subgroups = QLineEdit(placeholderText="Its two"), SubgroupFields(session)
        self.threshold.setRange(0, 100)
        self.threshold.setSpecialValueText("BI-RADS 4a")
        self.more = more = MoreSettings(self)
        more.add("Biopsy from", self.threshold, "The least likelihood, or score, that calls for biopsy.")
        more.add("Session", self.sitting, "The number of an aided session, if the project has several.")
        more.add("A table's modalities", self.modalities, "If it has more, name two with a comma between.")
        readings = ("Readings", self.table, "Leave empty for the project's, or choose a table.")
        self.setLayout(more.beside(panel(row(titled_fields(readings, grow=[self.table]), self.subgroups))))

    def settings(self) -> Settings:
        return Settings(
            modalities=tuple(filter(None, map(str.strip, self.modalities.text().split(",")))),
            threshold=self.threshold.value() or None,
            session=self.sitting.text().strip(),
            where=self.subgroups.where,
            by=self.subgroups.by,
        )

    def restore(self, settings: Settings) -> None:
        self.modalities.setText(", ".join(settings.modalities))
        self.threshold.setValue(settings.threshold or 0)
        self.sitting.setText(settings.session)
        self.subgroups.restore(settings.where, settings.by)
        self.more.summarise()

    def chosen_table(self) -> Path | None:
        return self.table.path


class AidedPage(AnalysisPage[Settings, MrmcStudy]):
    def __init__(self, session: Session) -> None:
        super().__init__(
            session, AIDED_READING, AidedForm(session), OutcomeView(), _INTRO, "a table under Readings"
        )
