"""The sortable table of cases, and the decision thresholds that their crossings are counted at."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QWidget

from sonocadx.engine.repeatability.tables import targets
from sonocadx.engine.study.runs import CLASSIFIERS, PROBABILITIES
from sonocadx.gui.core.controls import column, label, row, table_view, ticked
from sonocadx.gui.pages.repeatability.cases_model import FIRST_SIGMA, RankingModel
from sonocadx.gui.plots.base import Shown
from sonocadx.gui.widgets.sharing import share_table

_ACROSS = 3
_NOTE = (
    "σ is the SD of a case's test outputs. Crosses is the share of its tests that fell on the rarer "
    "side of the decision threshold: 50 % is a coin toss. Click a heading to sort, and a row to see the case."
)


class Ranking(QWidget):
    case_clicked = Signal(int)
    thresholds_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._case, self._drawing = 0, False
        self._typed: Mapping[str, float] = {}
        self.model, self.view = RankingModel(), table_view()
        self.view.setModel(self.model)
        self.view.setAccessibleName("Repeatability of each case")
        share_table(self.view)
        self.view.horizontalHeader().setSortIndicator(FIRST_SIGMA, Qt.SortOrder.DescendingOrder)
        self.view.setSortingEnabled(True)
        self.automatic = ticked()
        self.spins = {
            name: QDoubleSpinBox(prefix=f"{title} ", decimals=3, minimum=-1e4, maximum=1e4, singleStep=0.05)
            for name, title in CLASSIFIERS.items()
        }
        spins = QGridLayout()
        for place, (name, spin) in enumerate(self.spins.items()):
            if name in PROBABILITIES:
                spin.setRange(0, 1)
            spins.addWidget(spin, *divmod(place, _ACROSS))
            spin.setAccessibleName(f"Decision threshold, {CLASSIFIERS[name]}")
            spin.setKeyboardTracking(False)
            spin.valueChanged.connect(self._edited)
        top = row(label("Decision threshold", "heading", wrap=False), self.automatic, spins, None)
        self.setLayout(column(top, self.view, label(_NOTE, "muted")))
        self.automatic.toggled.connect(self._edited)
        self.view.selectionModel().currentRowChanged.connect(self._row_changed)
        self.view.horizontalHeader().sortIndicatorChanged.connect(self._sorted)

    def thresholds(self) -> dict[str, float]:
        return dict(self._typed)

    def adopt(self, thresholds: Mapping[str, float]) -> None:
        self._drawing, self._typed = True, thresholds
        self.automatic.setChecked(not thresholds)
        for name, value in thresholds.items():
            self.spins[name].setValue(value)
        self._drawing = False

    def draw(self, shown: Shown) -> None:
        self._drawing, self._case, header = True, shown.case, self.model.header
        self.model.show(shown.results.run.table, shown.one)
        if header != self.model.header:
            for place, title in enumerate(self.model.header):
                self.view.setColumnWidth(
                    place, self.fontMetrics().horizontalAdvance(title) + 22 if place else 110
                )
        self.automatic.setText(f"for {targets(shown.results)[0]}")
        for name, spin in self.spins.items():
            spin.setVisible(name in shown.one.classifiers)
            spin.setEnabled(not self.automatic.isChecked())
            if name in shown.one.classifiers and name not in self._typed:
                spin.setValue(np.nan_to_num(shown.one.classifiers[name].decision_threshold))
        self._drawing = False
        self._select()

    def _select(self) -> None:
        """Highlight the open case without scrolling the list away from the user."""
        self.view.setAutoScroll(False)
        self.view.selectRow(self.model.cases.tolist().index(self._case))
        self.view.setAutoScroll(True)

    def _sorted(self) -> None:
        if self.model.size:
            self._select()
            self.view.scrollToTop()

    def _edited(self) -> None:
        if not self._drawing:
            spins = {} if self.automatic.isChecked() else self.spins
            self._typed = {name: spin.value() for name, spin in spins.items() if not spin.isHidden()}
            self.thresholds_changed.emit()

    def _row_changed(self, index: QModelIndex) -> None:
        if index.isValid() and (case := int(self.model.cases[index.row()])) != self._case:
            self.case_clicked.emit(case)
