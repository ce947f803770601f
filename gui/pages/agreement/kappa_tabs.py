"""The tabs that show how far readings agree, and of which lesions."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout

from sonocadx.engine.agreement import kappa_tables as tables
from sonocadx.engine.agreement import lesions
from sonocadx.engine.agreement.figures import time_chart
from sonocadx.engine.agreement.results import Agreement, Pair
from sonocadx.engine.cohort.summary import cohort
from sonocadx.engine.tables.lexicons import MAX_QUESTIONS
from sonocadx.gui.core.controls import label, row
from sonocadx.gui.pages.agreement.tab import AgreementTab
from sonocadx.gui.plots.chart import ChartView
from sonocadx.gui.widgets.click_table import ClickTable, HeatMap

_NARROW_MATRIX = 6


def _differences(results: Agreement, pair: Pair, question: int | None) -> lesions.Selection:
    return lesions.disagreements(results, [pair.first, pair.second], pair.title, question)


class KappaTab(AgreementTab):
    title = "κ"

    def __init__(self) -> None:
        super().__init__()
        self.map, self.table = HeatMap(self._in_map), ClickTable(self._in_table)
        self.lay_out(self.map, self.table, None)

    def draw(self) -> None:
        self.map.shade(*tables.kappa_map(self.results))
        self.table.draw(tables.kappa_table(self.results, self.pair))

    def _in_map(self, row: int, column: int) -> None:
        self.selected.emit(
            _differences(self.results, self.choose_pair(row), column - 2 if column > 1 else None)
        )

    def _in_table(self, row: int, _: int) -> None:
        self.selected.emit(
            _differences(self.results, self.pair, tables.kappa_row_questions(self.results)[row])
        )


class ConfusionTab(AgreementTab):
    title = "Confusion"

    def __init__(self) -> None:
        super().__init__()
        self.maps = [HeatMap(partial(self._in_cell, place)) for place in range(MAX_QUESTIONS + 1)]
        self._caption, self._grid = label(role="muted"), QGridLayout()
        self._grid.setSpacing(12)
        self.lay_out(self._caption, self._grid, None)

    def draw(self) -> None:
        answers, pair = self.results.answers, self.pair
        self._caption.setText(
            f"Rows are {answers.readings[pair.first]} and columns {answers.readings[pair.second]}. "
            "The shade is the share of the row. n leaves out lesions that either did not answer."
        )
        for one in self.maps:
            self._grid.removeWidget(one)
        slot = 0
        for one, question in zip(self.maps, answers.questions, strict=False):
            span = 1 if len(question.labels) <= _NARROW_MATRIX else 2
            slot += slot % span
            self._grid.addWidget(one, slot // 2, slot % 2, 1, span, Qt.AlignmentFlag.AlignTop)
            slot += span
            one.shade(*tables.confusion_map(pair, question))
            one.show()
        for one in self.maps[len(answers.questions) :]:
            one.hide()

    def _in_cell(self, place: int, row: int, column: int) -> None:
        question = self.results.answers.questions[place]
        self.selected.emit(
            lesions.in_cell(self.results, self.pair, question, row, column - 1)
            if column
            else _differences(self.results, self.pair, place)
        )


class TimeTab(AgreementTab):
    title = "Time"

    def __init__(self) -> None:
        super().__init__()
        self.plot, self.question = ChartView(240), QComboBox()
        self.question.setAccessibleName("Which κ to plot")
        self.question.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.table = ClickTable(lambda row, _: self._choose(row))
        self.lay_out(row(self.question, None), self.plot, self.table, grow=self.plot)
        self.plot.picked.connect(self._choose)
        self.question.activated.connect(self.draw)

    def draw(self) -> None:
        results = self.results
        titles = ["Overall", *(one.title for one in results.answers.questions)]
        if titles != [self.question.itemText(place) for place in range(self.question.count())]:
            self.question.clear()
            self.question.addItems(titles)
        self.plot.draw(time_chart(results, self.question.currentIndex()))
        self.table.draw(tables.overall_table(results.pairs))

    def _choose(self, place: int) -> None:
        chosen = self.question.currentIndex()
        self.selected.emit(
            _differences(self.results, self.choose_pair(place), chosen - 1 if chosen else None)
        )


class GroupsTab(AgreementTab):
    title = "All readings"

    def __init__(self) -> None:
        super().__init__()
        self.consensus, self.unanswered = ClickTable(self._in_consensus), HeatMap(self._in_unanswered)
        self.lay_out(self.unanswered, self.consensus, None)

    @staticmethod
    def lacks(results: Agreement) -> str:
        return ""

    def draw(self) -> None:
        self.unanswered.shade(*tables.unanswered_map(self.results))
        self.consensus.draw(tables.consensus_table(self.results))
        self.consensus.setVisible(bool(self.results.groups))

    def _in_consensus(self, row: int, _: int) -> None:
        place, question = divmod(row, len(self.results.answers.questions))
        group = self.results.groups[place]
        self.selected.emit(lesions.disagreements(self.results, group.readings, group.title, question))

    def _in_unanswered(self, row: int, column: int) -> None:
        self.selected.emit(lesions.unanswered(self.results, row, column - 2 if column > 1 else None))


class CohortTab(AgreementTab):
    title = "Cohort"

    def __init__(self) -> None:
        super().__init__()
        self.table = ClickTable(self._in_cell)
        self.lay_out(self.table, None)

    @staticmethod
    def lacks(results: Agreement) -> str:
        return ""

    def draw(self) -> None:
        self._cohort = cohort(self.results.answers)
        self.table.draw(self._cohort.table)

    def _in_cell(self, row: int, column: int) -> None:
        table, rows, columns = self._cohort
        title = ", ".join(filter(None, [table.rows[row][0], table.header[column].lower()]))
        self.selected.emit(lesions.select(self.results, title, rows[row] & columns[column]))
