"""This view shows any result: its finding, then its figures and tables."""

from typing import Any

from PySide6.QtCore import Signal

from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.results.analysis import Result
from sonocadx.gui.analysis.exhibits import Exhibits
from sonocadx.gui.analysis.finding import Finding
from sonocadx.gui.analysis.parts import ResultView
from sonocadx.gui.core.controls import column, label, panel, scrolling, show_text
from sonocadx.gui.widgets.sharing import mark


class OutcomeView(ResultView[Any, Any]):
    picked = Signal(int)
    """The key of the point that was clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.outcome: Outcome | None = None
        self.summary, self.notes = Finding(), label(role="muted")
        self._exhibits = Exhibits(first_height=self.screen().availableGeometry().height() // 2)
        self._exhibits.picked.connect(self.picked)
        self.charts, self.tables = self._exhibits.charts, self._exhibits.tables
        layout = column(self.summary, self._exhibits, self.notes, None)
        layout.setSpacing(12)
        self.setLayout(column(scrolling(panel(layout))))

    def show_result(self, result: Result[Any, Any]) -> None:
        self.draw(result.outcome)

    def draw(self, outcome: Outcome) -> None:
        self.outcome = outcome
        mark(self, simulated=outcome.simulated)
        self.summary.state(outcome.summary, outcome.simulated)
        show_text(self.notes, " ".join(outcome.notes))
        self._exhibits.draw(outcome.charts, outcome.tables)
