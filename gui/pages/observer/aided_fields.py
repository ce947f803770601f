"""The part of the design form that sets up aided sessions."""

from PySide6.QtWidgets import QDoubleSpinBox, QFileDialog, QFormLayout, QPlainTextEdit, QSpinBox, QWidget

from sonocadx.engine.core.jobs import Job
from sonocadx.engine.frozen_model.aid import compute_aid
from sonocadx.engine.observer.design import MAX_SESSIONS
from sonocadx.engine.storage.model_file import SUFFIX
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import Aid, Design
from sonocadx.gui.core.controls import column, label, panel, ticked
from sonocadx.gui.widgets.path_field import PathField

_ABOUT = (
    "The reader answers, the answer locks, the computer's output appears, and they answer again. "
    "These sessions come last, and always ask for the likelihood."
)


class AidedFields(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.aid: Aid | None = None
        """The outputs that the protocol has already."""
        self.sessions, self.interval = QSpinBox(maximum=MAX_SESSIONS), ticked("Show the output's interval")
        self.model = PathField(
            "Frozen model", "A frozen model", QFileDialog.FileMode.ExistingFile, f"Frozen models (*{SUFFIX})"
        )
        self.prevalence = QDoubleSpinBox(suffix=" %", decimals=1, maximum=99.9)
        self.prevalence.setSpecialValueText("the model's")
        self.readers = QPlainTextEdit(placeholderText="One name on each line", tabChangesFocus=True)
        self.readers.setAccessibleName("Readers who take no unaided session")
        self.readers.setMaximumHeight(90)
        self._current = label(role="muted")
        count, prevalence = QFormLayout(), QFormLayout()
        count.addRow("Aided sessions", self.sessions)
        prevalence.addRow("Prevalence", self.prevalence)
        self._details = panel(
            column(
                *(self.model, prevalence, self._current, self.interval),
                *(label("Readers who take no unaided session"), self.readers),
            )
        )
        self.setLayout(
            column(label("Aided reading", "heading"), label(_ABOUT, "muted"), count, self._details)
        )
        self.sessions.valueChanged.connect(self._enable)
        self.model.edit.textChanged.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        self._details.setEnabled(bool(self.sessions.value()))
        self.prevalence.setEnabled(bool(self.model.path))

    def fill(self, design: Design) -> None:
        self.aid = aid = design.aid
        self.sessions.setValue(design.aided_sessions)
        self.interval.setChecked(design.show_interval)
        self.readers.setPlainText("\n".join(design.aided_only))
        self.model.edit.clear()
        self.prevalence.setValue(0)
        self._current.setText(
            f"In use: {aid.model}, at a prevalence of {100 * aid.prevalence:.1f} %."
            if aid
            else "Freeze one on the Second opinion page."
        )

    def scoring(self, project: Project) -> Job[Aid] | None:
        """The job that gets new outputs, if a model is named."""
        if not (self.sessions.value() and self.model.path):
            return None
        return compute_aid(project, self.model.path, round(self.prevalence.value() / 100, 3) or None)
