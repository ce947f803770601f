"""These tabs show what the readings, and their differences, do to the computer's diagnosis."""

from functools import partial

from PySide6.QtWidgets import QComboBox

from sonocadx.engine.agreement import diagnosis_tables as tables
from sonocadx.engine.agreement import lesions
from sonocadx.engine.agreement.bayes import AGES
from sonocadx.engine.agreement.figures import MOST_CURVES, difference_chart, roc_chart, roc_corner
from sonocadx.engine.agreement.results import Agreement
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.stats.icc import FORMS
from sonocadx.gui.core.controls import label, row
from sonocadx.gui.core.turns import Steps
from sonocadx.gui.pages.agreement.tab import AgreementTab
from sonocadx.gui.plots.chart import ChartView
from sonocadx.gui.widgets.click_table import ClickTable, HeatMap

_MOST_CHANGES = 1000


class _Compared(AgreementTab):
    @staticmethod
    def is_offered(results: Agreement, outcome: Outcome) -> bool:
        return len(results.diagnosed) > 1


class RocTab(AgreementTab):
    title = "ROC"

    def __init__(self) -> None:
        super().__init__()
        self.plot, self.table, self.whose = ChartView(280), ClickTable(self._in_table), QComboBox()
        self._crowded = label(
            f"With more than {MOST_CURVES} readings, the curves are the chosen pair's.", "muted"
        )
        self.whose.setAccessibleName("Whose curves")
        self.whose.addItems(["The computer's, from the descriptors", "The readers' own"])
        self.whose.activated.connect(self.draw)
        self.lay_out(row(self.whose, None), self.plot, self._crowded, self.table, grow=self.plot)
        self.plot.picked.connect(self._on_curve)

    @staticmethod
    def is_offered(results: Agreement, outcome: Outcome) -> bool:
        return True

    @staticmethod
    def lacks(results: Agreement) -> str:
        if results.answers.verified.any():
            return ""
        return (
            "This needs the pathology. Import it into the project, or choose a table "
            "under Settings, Advanced."
        )

    def steps(self) -> Steps:
        results, count = self.results, len(self.results.answers.readings)
        readings = [self.pair.first, self.pair.second] if count > MOST_CURVES else range(count)
        self._crowded.setVisible(count > MOST_CURVES)
        judged = any(diagnosis.own for diagnosis in results.diagnoses)
        self.whose.setVisible(judged and bool(results.diagnosed))
        own = judged and bool(self.whose.currentIndex() or not results.diagnosed)
        self.plot.draw(roc_chart(results, readings, own))
        yield
        self.table.draw(tables.auc_table(results))

    def _on_curve(self, key: int) -> None:
        self.selected.emit(lesions.near_threshold(self.results, *roc_corner(self.results, key)))

    def _in_table(self, place: int, _: int) -> None:
        chosen = tables.score_rows(self.results)[place]
        about = f"{chosen.name}, {self.results.answers.readings[chosen.reading]}"
        self.selected.emit(lesions.worst_scored(self.results, about, chosen.scored.values, [chosen.reading]))


class ProbabilityTab(_Compared):
    title, marks_case = "Probabilities", True

    def __init__(self) -> None:
        super().__init__()
        self.plot, self.icc = ChartView(240), ClickTable(self._in_icc)
        self.contrasts = {age: ClickTable(partial(self._in_contrasts, age)) for age in AGES}
        self._tabled: Agreement | None = None
        self.lay_out(self.plot, *self.contrasts.values(), self.icc, grow=self.plot)
        self.plot.picked.connect(self._on_dot)

    def steps(self) -> Steps:
        self.plot.draw(difference_chart(self.results, self.pair, self.case))
        if self._tabled is self.results:
            return
        for age, view in self.contrasts.items():
            yield
            table = tables.contrast_table(self.results, age)
            yield
            view.draw(table)
            view.setVisible(age in tables.ages(self.results))
        yield
        self.icc.draw(tables.icc_table(self.results))
        self._tabled = self.results

    def _on_dot(self, case: int, panel: int) -> None:
        pair, age = self.pair, list(AGES)[panel]
        self.selected.emit(lesions.moved_most(self.results, [pair.first, pair.second], pair.title, age))
        self.case_chosen.emit(case)

    def _in_contrasts(self, age: bool, row: int, _: int) -> None:
        pair = self.choose_pair(row)
        self.selected.emit(lesions.moved_most(self.results, [pair.first, pair.second], pair.title, age))

    def _in_icc(self, row: int, column: int) -> None:
        group, with_age = self.results.groups[row // len(FORMS)], "With age" in self.icc.model.header[column]
        self.selected.emit(lesions.moved_most(self.results, group.readings, group.title, with_age))


class TransferTab(_Compared):
    title, of_a_pair = "Retraining", False

    def __init__(self) -> None:
        super().__init__()
        self.maps = {age: HeatMap(partial(self._in_cell, age)) for age in AGES}
        key = (
            "Orange is a lower AUC than after retraining on the column's reading, and blue a higher one. "
            f"The full shade is a difference of {tables.FULL_SHADE}."
        )
        self.lay_out(label(key, "muted"), *self.maps.values(), None)

    def steps(self) -> Steps:
        for age, view in self.maps.items():
            view.shade(*tables.transfer_map(self.results, age))
            view.setVisible(age in tables.ages(self.results))
            yield

    def _in_cell(self, age: bool, row: int, column: int) -> None:
        self.selected.emit(lesions.transferred(self.results, row, column - 1 if column else row, age))


class DecisionsTab(_Compared):
    title = "Decisions"

    def __init__(self) -> None:
        super().__init__()
        self.ranking, self.of_pair = (ClickTable(partial(self._in_ranking, every)) for every in (True, False))
        self.changes = ClickTable(self._in_changes)
        self.lay_out(self.of_pair, self.ranking, self.changes, None)

    def steps(self) -> Steps:
        self.of_pair.draw(tables.flips_table(self.results, [self.pair]))
        yield
        self.ranking.draw(tables.flips_table(self.results, self.results.pairs))
        self.ranking.setVisible(len(self.results.pairs) > 1)
        yield
        table = tables.changes_table(self.results, self.pair, _MOST_CHANGES)
        yield
        self.changes.draw(table)

    def _in_ranking(self, every: bool, row: int, _: int) -> None:
        pairs = list(self.results.pairs) if every else [self.pair]
        descriptor = tables.flip_ranking(self.results, pairs)[row]
        self.sought.emit(partial(lesions.flipped_by, self.results, pairs, descriptor))

    def _in_changes(self, row: int, _: int) -> None:
        selection = lesions.changed(self.results, self.pair)
        self.selected.emit(selection)
        self.case_chosen.emit(selection.cases[row])
