"""This part of the design form sets up aided sessions."""

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QSpinBox, QWidget

from sonocadx.engine.observer.design_checks import MAX_SESSIONS
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import Aid, Design, Shown
from sonocadx.gui.core.controls import column, label, panel, row, show_text, ticked
from sonocadx.gui.pages.observer.model_choice import ModelChoice

_ABOUT = (
    "In an aided session the reader answers, the answer locks, the computer's opinion appears, and they "
    "answer again. These sessions come last, and always ask for the likelihood."
)


class AidedFields(QWidget):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self.aid: Aid | None = None
        """The outputs that are computed already."""
        self.sessions, self.model = QSpinBox(maximum=MAX_SESSIONS), ModelChoice(project)
        self.sessions.setAccessibleName("Aided sessions")
        self.interval = ticked("How far it would move on retraining")
        self.shows = {
            Shown.CATEGORY: QCheckBox("Its BI-RADS category"),
            Shown.DESCRIPTORS: QCheckBox("Its descriptors (the built-in model gives them)"),
            Shown.OUTLINE: QCheckBox("The outline that it judged"),
        }
        self.readers = QPlainTextEdit(placeholderText="One name on each line", tabChangesFocus=True)
        self.readers.setAccessibleName("Readers who take no unaided session")
        self.readers.setMaximumHeight(90)
        self._current = label(role="muted")
        details = column(self.model, self._current)
        details.addSpacing(10)
        details.addLayout(
            column(
                label("Beside the computer's probability, show", "heading"),
                self.interval,
                *self.shows.values(),
            )
        )
        details.addSpacing(10)
        details.addLayout(column(label("Readers who take no unaided session", "heading"), self.readers))
        self._details = panel(details)
        count = row(label("Aided sessions", wrap=False), self.sessions, None)
        self.setLayout(
            row(panel(column(label(_ABOUT, "muted"), count, self._details, None), 560), None, margin=10)
        )
        self.sessions.valueChanged.connect(lambda count: self._details.setEnabled(count > 0))
        self._details.setEnabled(False)

    def fill(self, design: Design) -> None:
        self.sessions.setValue(design.aided_sessions)
        self.interval.setChecked(design.show_interval)
        for shown, box in self.shows.items():
            box.setChecked(shown in design.shows)
        self.readers.setPlainText("\n".join(design.aided_only))
        self.use(design.aid)

    def use(self, aid: Aid | None) -> None:
        self.aid = aid
        self.model.fill(in_use=aid is not None)
        in_use = f"In use: {aid.model}, with {100 * aid.prevalence:.1f} % cancers." if aid else ""
        show_text(self._current, in_use)
