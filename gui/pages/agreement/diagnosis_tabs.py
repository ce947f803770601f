"""The tabs that show what the readings, and their differences, do to the diagnosis."""

from functools import partial

from PySide6.QtWidgets import QComboBox

from sonocadx.engine.agreement import diagnosis_tables as tables
from sonocadx.engine.agreement import lesions
from sonocadx.engine.agreement.diagnosis_tables import AGES
from sonocadx.engine.agreement.figures import MOST_CURVES, difference_chart, roc_chart, roc_corner
from sonocadx.engine.agreement.results import Agreement
from sonocadx.engine.stats.icc import FORMS
from sonocadx.gui.core.controls import label, row, table_view
from sonocadx.gui.pages.agreement.tab import AgreementTab
from sonocadx.gui.plots.chart import ChartView
from sonocadx.gui.widgets.click_table import ClickTable, HeatMap
from sonocadx.gui.widgets.sharing import share_table
from sonocadx.gui.widgets.table_model import Index, Rows

_NO_PATHOLOGY = "This needs the pathology. Import it into the project, or choose a truth table above."


class _Compared(AgreementTab):
    @staticmethod
    def lacks(results: Agreement) -> str:
        if not results.answers.verified.any():
            return _NO_PATHOLOGY
        enough = results.pairs and len(results.diagnosed) > 1
        return (
            "" if enough else "This needs two readings, each of two benign and two malignant lesions or more."
        )


class RocTab(AgreementTab):
    title = "ROC"

    def __init__(self) -> None:
        super().__init__()
        self.plot, self.table, self.whose = ChartView(280), ClickTable(self._in_table), QComboBox()
        self._crowded = label(
            f"With more than {MOST_CURVES} readings, the curves are the chosen pair's.", "muted"
        )
        self.whose.setAccessibleName("Whose curves")
        self.whose.addItems(["Naive Bayes", "The readers' own judgement"])
        self.whose.activated.connect(self.draw)
        self.lay_out(row(self.whose, None), self.plot, self._crowded, self.table, grow=self.plot)
        self.plot.picked.connect(self._on_curve)

    @staticmethod
    def lacks(results: Agreement) -> str:
        return "" if results.answers.verified.any() else _NO_PATHOLOGY

    def draw(self) -> None:
        results, count = self.results, len(self.results.answers.readings)
        readings = [self.pair.first, self.pair.second] if count > MOST_CURVES else range(count)
        self._crowded.setVisible(count > MOST_CURVES)
        judged = any(one.own for one in results.diagnoses)
        self.whose.setVisible(judged)
        self.plot.draw(roc_chart(results, readings, own=judged and bool(self.whose.currentIndex())))
        self.table.draw(tables.auc_table(results))

    def _on_curve(self, key: int) -> None:
        self.selected.emit(lesions.near_threshold(self.results, *roc_corner(self.results, key)))

    def _in_table(self, row: int, _: int) -> None:
        reading, name, scored = tables.scores(self.results)[row]
        about = f"{name}, {self.results.answers.readings[reading]}"
        self.selected.emit(lesions.worst_scored(self.results, about, scored, [reading]))


class ProbabilityTab(_Compared):
    title = "Probabilities"

    def __init__(self) -> None:
        super().__init__()
        self.plot, self.icc = ChartView(240), ClickTable(self._in_icc)
        self.contrasts = {age: ClickTable(partial(self._in_contrasts, age)) for age in AGES}
        self.lay_out(self.plot, *self.contrasts.values(), self.icc, grow=self.plot)
        self.plot.picked.connect(self._on_dot)

    def draw(self) -> None:
        self.plot.draw(difference_chart(self.results, self.pair, self.case))
        for age, table in self.contrasts.items():
            table.draw(tables.contrast_table(self.results, age))
        self.icc.draw(tables.icc_table(self.results))

    def _on_dot(self, case: int, panel: int) -> None:
        pair, age = self.pair, list(AGES)[panel]
        self.selected.emit(lesions.moved_most(self.results, [pair.first, pair.second], pair.title, age))
        self.case_chosen.emit(case)

    def _in_contrasts(self, age: bool, row: int, _: int) -> None:
        pair = self.choose_pair(row)
        self.selected.emit(lesions.moved_most(self.results, [pair.first, pair.second], pair.title, age))

    def _in_icc(self, row: int, column: int) -> None:
        group, with_age = self.results.groups[row // len(FORMS)], column == len(self.icc.model.header) - 1
        self.selected.emit(lesions.moved_most(self.results, group.readings, group.title, with_age))


class TransferTab(_Compared):
    title = "Retraining"

    def __init__(self) -> None:
        super().__init__()
        self.maps = {age: HeatMap(partial(self._in_cell, age)) for age in AGES}
        key = (
            "Orange is a lower AUC than after retraining on the column's reading, and blue a higher one. "
            f"The full shade is a difference of {tables.FULL_SHADE}."
        )
        self.lay_out(label(key, "muted"), *self.maps.values(), None)

    def draw(self) -> None:
        for age, one in self.maps.items():
            one.shade(tables.transfer_table(self.results, age), tables.transfer_shades(self.results, age))

    def _in_cell(self, age: bool, row: int, column: int) -> None:
        self.selected.emit(lesions.transferred(self.results, row, column - 1 if column else row, age))


class FlipsTab(_Compared):
    title = "Flips"

    def __init__(self) -> None:
        super().__init__()
        self.ranking, self.of_pair = (ClickTable(partial(self._in_ranking, every)) for every in (True, False))
        self.changes, self._rows, self._heading = table_view(), Rows(), label(role="heading")
        self.changes.setModel(self._rows)
        share_table(self.changes)
        self.changes.setMinimumHeight(220)
        self.changes.horizontalHeader().setResizeContentsPrecision(100)
        self.lay_out(self.of_pair, self._heading, self.changes, self.ranking, grow=self.changes)
        for signal in (self.changes.clicked, self.changes.activated):
            signal.connect(self._in_changes)

    def draw(self) -> None:
        self.ranking.draw(tables.flips_table(self.results, self.results.pairs))
        self.ranking.setVisible(len(self.results.pairs) > 1)
        self.of_pair.draw(tables.flips_table(self.results, [self.pair]))
        table = tables.changes_table(self.results, self.pair)
        self._heading.setText(table.title)
        self.changes.setAccessibleName(table.title)
        self._rows.show(table.header, table.rows)
        self.changes.resizeColumnsToContents()

    def _in_ranking(self, every: bool, row: int, _: int) -> None:
        pairs = list(self.results.pairs) if every else [self.pair]
        self.selected.emit(
            lesions.flipped_by(self.results, pairs, tables.flip_ranking(self.results, pairs)[row])
        )

    def _in_changes(self, index: Index) -> None:
        selection = lesions.changed(self.pair)
        self.selected.emit(selection)
        self.case_chosen.emit(selection.cases[index.row()])
