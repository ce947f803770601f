"""The tabs of a reader study's results share this base."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sonocadx.engine.agreement.results import Agreement, Pair
from sonocadx.engine.render.outcome import Outcome
from sonocadx.gui.core.controls import Part, column
from sonocadx.gui.core.turns import Steps, take_turns


class AgreementTab(QWidget):
    selected = Signal(object)
    """This carries the lesions behind what was clicked."""
    sought = Signal(object)
    """This carries a function that finds them, if that takes too long for the window's thread."""
    pair_chosen = Signal(int)
    case_chosen = Signal(int)

    title = ""
    of_a_pair = True
    """This says whether the tab shows the chosen pair of readings in detail."""
    marks_case = False
    """This says whether the tab rings the lesion that is on show."""
    results: Agreement
    outcome: Outcome
    pair: Pair
    """A study of one reading has none, and shows no tab that needs it."""
    case = 0

    def lay_out(self, *parts: Part, grow: Part = None) -> None:
        self.setLayout(layout := column(*parts, grow=grow))
        layout.setContentsMargins(0, 8, 4, 0)
        layout.setSpacing(10)

    @staticmethod
    def is_offered(results: Agreement, outcome: Outcome) -> bool:
        """Say whether the study has what the tab is about."""
        return bool(results.pairs and results.answers.questions)

    @staticmethod
    def lacks(results: Agreement) -> str:
        """Say what the user could add, if the tab is offered but has nothing to show."""
        return ""

    def steps(self) -> Steps:
        """Draw the tab, one table or figure to a step."""
        raise NotImplementedError

    def draw(self) -> None:
        take_turns(self, self.steps())

    def choose_pair(self, place: int) -> Pair:
        self.pair_chosen.emit(place)
        return self.results.pairs[place]
