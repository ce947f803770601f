"""This shows what an amendment changes, before it is recorded."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPushButton, QWidget

from sonocadx.engine.core.wording import some
from sonocadx.engine.observer.design import Proposal
from sonocadx.gui.core.controls import column, label, panel, row, show_text

_BEGUN = "A session that has begun keeps its own lexicon, questions and cases."


class AmendmentReview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.changes, self._moved = label(role="answer"), label()
        self._advice, self.problem = label(role="muted"), label(role="warning")
        self.move_markers = QCheckBox("Move their markers too")
        self.reason = QLineEdit(placeholderText="The reason for the amendment, which is recorded")
        self.reason.setAccessibleName("Reason")
        self.record, self.back = QPushButton("Record the amendment"), QPushButton("Back to the form")
        self.record.setProperty("role", "primary")
        content = column(
            *(label("This amendment changes", "large"), self.changes, self._moved, self.move_markers),
            *(label(_BEGUN, "muted"), self.reason, row(self.record, self.back, None), self.problem),
            *(self._advice, None),
        )
        content.setSpacing(12)
        self.setLayout(row(panel(content, 760), None))

    def begin(self) -> None:
        self.reason.clear()
        self.move_markers.setChecked(False)

    def draw(self, proposal: Proposal) -> None:
        self.changes.setText("\n".join(f"•  {change}" for change in proposal.changes) or "Nothing.")
        moved = (
            f"Lesions whose centre has been moved since reading began: {some(proposal.moved)}. "
            "Readers go on seeing the markers that they began with."
        )
        show_text(self._moved, moved if proposal.moved else "")
        self.move_markers.setVisible(bool(proposal.moved) or self.move_markers.isChecked())
        show_text(self._advice, "\n".join(proposal.advice))
        self.record.setEnabled(bool(proposal.changes))
        self.problem.hide()
        self.reason.setFocus()
