"""The cases of a run, in the order that the user sorts them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from sonocadx.engine.render.table import number, percent
from sonocadx.engine.repeatability.results import ProtocolResults
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.runs import classifier_title
from sonocadx.gui.core import theme
from sonocadx.gui.widgets.table_model import Grid

FIRST_SIGMA = 4


class _Column(NamedTuple):
    title: str
    values: NDArray[Any]
    text: Callable[[Any], str]


class RankingModel(Grid):
    def __init__(self) -> None:
        super().__init__()
        self._columns: list[_Column] = []
        self._sorted_by, self._falling = FIRST_SIGMA, True
        self.cases = np.empty(0, np.intp)
        """The case in each row."""

    def show(self, table: FeatureTable, one: ProtocolResults) -> None:
        self._columns = [
            _Column("Case", np.arange(len(table.cases)), table.cases.__getitem__),
            _Column("Pathology", table.malignant, lambda malignant: "malignant" if malignant else "benign"),
            _Column("Tests", next(iter(one.classifiers.values())).tests, str),
        ]
        for name, classifier in one.classifiers.items():
            self._columns += [
                _Column(f"{classifier_title(name)} mean", classifier.mean, number),
                _Column(f"{classifier_title(name)} σ", classifier.sigma, number),
                _Column(f"{classifier_title(name)} crosses", classifier.crossing, percent),
            ]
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
        values = self._columns[
            self._sorted_by if self._sorted_by < len(self._columns) else FIRST_SIGMA
        ].values
        # Negated, not reversed, so that what is undefined stays last.
        self.cases = np.argsort(values * (-1.0 if self._falling else 1.0), kind="stable")
        self.refill([column.title for column in self._columns], len(self.cases))

    def text(self, row: int, column: int) -> str:
        _, values, text = self._columns[column]
        return text(values[self.cases[row]])

    def colour(self, row: int, column: int) -> QColor | None:
        if column != 1:
            return None
        return QColor(theme.MALIGNANT if self._columns[1].values[self.cases[row]] else theme.BENIGN)
