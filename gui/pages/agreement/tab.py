"""What the tabs of an observer study's results share."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sonocadx.engine.agreement.results import Agreement, Pair
from sonocadx.gui.core.controls import Part, column


class AgreementTab(QWidget):
    selected = Signal(object)
    """The lesions behind what was clicked."""
    pair_chosen = Signal(int)
    case_chosen = Signal(int)

    title = ""
    results: Agreement
    pair: Pair
    """The one in view. A study of one reading has none, and shows no tab that needs it."""
    case = 0

    def lay_out(self, *parts: Part, grow: Part = None) -> None:
        self.setLayout(layout := column(*parts, grow=grow))
        layout.setContentsMargins(0, 8, 4, 0)
        layout.setSpacing(10)

    @staticmethod
    def lacks(results: Agreement) -> str:
        """Why there is nothing to show, if so."""
        return "" if results.pairs else "This needs two readings."

    def draw(self) -> None:
        raise NotImplementedError

    def choose_pair(self, place: int) -> Pair:
        self.pair_chosen.emit(place)
        return self.results.pairs[place]
