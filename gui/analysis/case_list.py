"""The case list ranks lesions by how often retraining changes the computer's decision."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from sonocadx.engine.cohort.variables import AGE, BIRADS, SIZE, Value
from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.instability.cases import DOUBT, Facts
from sonocadx.engine.instability.results import Retrainings
from sonocadx.engine.instability.tables import score_words
from sonocadx.engine.render.table import number, percent
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import column, label, table_view
from sonocadx.gui.widgets.sharing import share_table
from sonocadx.gui.widgets.table_model import Grid

_PATHOLOGY, _REVERSED = 1, 2
_FACT_TITLES = {SIZE: "Size, mm", AGE: "Age", BIRADS: "BI-RADS", DOUBT: "Outline"}
_MEASURED_ROWS = 30
_NOTE = (
    "Reversed is how often a retrained model decided the other way: 50 % is a coin toss. "
    "Click a heading to sort, and a row to see the lesion."
)


class _Column(NamedTuple):
    title: str
    order: Floats
    """What it is sorted by. NaN always comes last."""
    text: Callable[[int], str]


def _columns(model: Retrainings, facts: Facts) -> list[_Column]:
    found, count = model.per_case, len(model.cases)
    malignant = np.zeros(count) if model.malignant is None else model.malignant.astype(float)
    columns = [
        _Column("Lesion", np.arange(count, dtype=float), model.cases.__getitem__),
        _Column("Pathology", malignant, model.label),
        _Column(
            "Reversed", -np.argsort(found.ranking).astype(float), lambda case: percent(found.crossing[case])
        ),
        _Column(
            "Computer's risk" if model.risks else "Computer's score",
            found.reference,
            lambda case: score_words(model, found.reference[case]),
        ),
        _Column("Spread (σ)", found.sigma, lambda case: number(found.sigma[case])),
    ]
    known = [name for name in _FACT_TITLES if facts.get(name)]
    return columns + [_fact_column(_FACT_TITLES[name], facts[name], model.cases) for name in known]


def _fact_column(title: str, by_lesion: Mapping[str, Value], cases: Sequence[str]) -> _Column:
    places = {value: place for place, value in enumerate(sorted(set(by_lesion.values())))}
    values = [by_lesion.get(case, "") for case in cases]

    def text(case: int) -> str:
        value = values[case]
        return value if isinstance(value, str) else number(value, 0)

    return _Column(title, np.array([places.get(value, np.nan) for value in values]), text)


class CaseRows(Grid):
    def __init__(self) -> None:
        super().__init__()
        self._columns: list[_Column] = []
        self._sorted_by, self._falling = _REVERSED, True
        self.cases = np.empty(0, np.intp)
        """The case in each row."""

    def show(self, retrainings: Retrainings, facts: Facts) -> None:
        self._columns = _columns(retrainings, facts)
        self._rank()

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.InitialSortOrderRole and section > 0:
            return Qt.SortOrder.DescendingOrder.value
        return super().headerData(section, orientation, role)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorted_by, self._falling = column, order == Qt.SortOrder.DescendingOrder
        if self._columns:
            self._rank()

    def _rank(self) -> None:
        order = self._columns[self._sorted_by if self._sorted_by < len(self._columns) else _REVERSED].order
        # Negated, not reversed, so that what is undefined stays last.
        self.cases = np.argsort(-order if self._falling else order, kind="stable")
        self.refill([column.title for column in self._columns], len(self.cases))

    def text(self, row: int, column: int) -> str:
        return self._columns[column].text(int(self.cases[row]))

    def colour(self, row: int, column: int) -> QColor | None:
        if column != _PATHOLOGY:
            return None
        colours = {"malignant": QColor(theme.MALIGNANT), "benign": QColor(theme.BENIGN)}
        return colours.get(self.text(row, column))


class CaseList(QWidget):
    chosen = Signal(int)
    """The user picked the case at this place of the `Retrainings`."""

    def __init__(self) -> None:
        super().__init__()
        self._case, self._drawing = 0, False
        self.model, self.view = CaseRows(), table_view()
        self.view.setModel(self.model)
        self.view.setAccessibleName("How stable the computer's decision is for each lesion")
        share_table(self.view)
        header = self.view.horizontalHeader()
        header.setSortIndicator(_REVERSED, Qt.SortOrder.DescendingOrder)
        header.setResizeContentsPrecision(_MEASURED_ROWS)
        self.view.setSortingEnabled(True)
        self.setLayout(column(self.view, label(_NOTE, "muted")))
        self.view.selectionModel().currentRowChanged.connect(self._row_changed)
        header.sortIndicatorChanged.connect(self._sorted)

    def draw(self, retrainings: Retrainings, facts: Facts, case: int) -> None:
        """List the lesions with `case` highlighted. `facts` may be empty."""
        self._drawing, self._case, header = True, case, self.model.header
        self.model.show(retrainings, facts)
        if header != self.model.header:
            self.view.resizeColumnsToContents()
        self._drawing = False
        self._highlight()

    def _highlight(self) -> None:
        """This does not scroll the list away from the user."""
        self.view.setAutoScroll(False)
        self.view.selectRow(int(np.argmax(self.model.cases == self._case)))
        self.view.setAutoScroll(True)

    def _sorted(self) -> None:
        if self.model.size:
            self._highlight()
            self.view.scrollToTop()

    def _row_changed(self, index: QModelIndex) -> None:
        if (
            index.isValid()
            and not self._drawing
            and (case := int(self.model.cases[index.row()])) != self._case
        ):
            self.chosen.emit(case)
