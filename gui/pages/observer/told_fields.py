"""This part of the design form chooses what readers are told."""

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from sonocadx.engine.study.observer import Design, Shown
from sonocadx.gui.core.controls import column, label, panel, row

_EXAMPLE = "What the study is for, how to use the categories, whom to ask. Name no patient."
_BLINDING = (
    "Readers see nothing else of a patient, whatever the project holds. The indication is the variable of "
    "that name: keep the column at import, or set it in the Case table."
)


class ToldFields(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.briefing = QPlainTextEdit(placeholderText=_EXAMPLE, tabChangesFocus=True)
        self.briefing.setAccessibleName("Briefing")
        self.shows = {
            Shown.AGE: QCheckBox("The patient's age"),
            Shown.INDICATION: QCheckBox("The indication for the scan"),
        }
        briefing = column(
            label("Briefing, which readers see before they begin", "heading"),
            self.briefing,
            grow=self.briefing,
        )
        told = column(
            label("With each case, show", "heading"), *self.shows.values(), label(_BLINDING, "muted"), None
        )
        self.setLayout(layout := row(briefing, panel(told, 340), grow=briefing, margin=10))
        layout.setSpacing(32)

    def fill(self, design: Design) -> None:
        self.briefing.setPlainText(design.briefing)
        for shown, box in self.shows.items():
            box.setChecked(shown in design.shows)
