"""A result's finding stands at the top of its page: the first sentence large, and the rest below it."""

from PySide6.QtWidgets import QWidget

from sonocadx.engine.core.wording import SIMULATED, split_sentences
from sonocadx.gui.core.controls import column, label, show_text
from sonocadx.gui.widgets.table_model import meaning


class Finding(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._text = ""
        self.lead, self.rest = label(role="answer"), label()
        self.setLayout(layout := column(self.lead, self.rest))
        layout.setSpacing(3)

    def state(self, summary: str, simulated: bool) -> None:
        lead = split_sentences(summary)[0]
        mark = f"{SIMULATED}. " if simulated else ""
        self._text = mark + summary
        self.lead.setText(mark + lead)
        show_text(self.rest, summary.removeprefix(lead).strip())
        self.setToolTip(meaning(summary))

    def text(self) -> str:
        return self._text
