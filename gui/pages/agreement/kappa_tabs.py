"""These tabs show how far readings agree, and on which lesions."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout

from sonocadx.engine.agreement import kappa_tables as tables
from sonocadx.engine.agreement import lesions, size_tables
from sonocadx.engine.agreement.figures import is_dated, mean_chart, size_chart, time_chart
from sonocadx.engine.agreement.results import Agreement, Pair
from sonocadx.engine.cohort.summary import cohort
from sonocadx.engine.render.outcome import Outcome
from sonocadx.gui.core.controls import label, row
from sonocadx.gui.core.turns import Steps
from sonocadx.gui.pages.agreement.tab import AgreementTab
from sonocadx.gui.plots.chart import ChartView
from sonocadx.gui.widgets.click_table import ClickTable, HeatMap
from sonocadx.gui.widgets.text_table import TextTableView

_NARROW_MATRIX = 5


def _differences(results: Agreement, pair: Pair, question: int | None) -> lesions.Selection:
    return lesions.disagreements(results, [pair.first, pair.second], pair.title, question)


class SummaryTab(AgreementTab):
    title, of_a_pair = "Summary", False

    def __init__(self) -> None:
        super().__init__()
        self.plot, self.table = ChartView(320), ClickTable(lambda line, _: self._choose(line))
        self.lay_out(self.plot, self.table, grow=self.plot)
        self.plot.picked.connect(self._choose)

    @staticmethod
    def is_offered(results: Agreement, outcome: Outcome) -> bool:
        return bool(results.means)

    def steps(self) -> Steps:
        self.plot.draw(mean_chart(self.results))
        yield
        self.table.draw(tables.mean_table(self.results))

    def _choose(self, line: int) -> None:
        question, readings = (
            tables.mean_lines(self.results)[line].question,
            range(len(self.results.diagnoses)),
        )
        self.selected.emit(lesions.disagreements(self.results, list(readings), "any readings", question))


class SubgroupsTab(AgreementTab):
    title, of_a_pair = "Subgroups", False

    def __init__(self) -> None:
        super().__init__()
        self.plot, self.table = ChartView(170), TextTableView()
        self.lay_out(self.plot, self.table, grow=self.plot)

    @staticmethod
    def is_offered(results: Agreement, outcome: Outcome) -> bool:
        return bool(outcome.document.get("subgroup_tests"))

    def steps(self) -> Steps:
        self.plot.draw(self.outcome.charts[self.outcome.main_charts - 1])
        yield
        self.table.draw(self.outcome.tables[self.outcome.main_tables - 1])


class PairsTab(AgreementTab):
    title = "Pairs"

    def __init__(self) -> None:
        super().__init__()
        self.map, self.table = HeatMap(self._in_map), ClickTable(self._in_table)
        self._mapped: Agreement | None = None
        self.lay_out(self.map, self.table, None)

    def steps(self) -> Steps:
        if self._mapped is not self.results:
            kappas = tables.kappa_map(self.results)
            yield
            self.map.shade(*kappas)
            self._mapped = self.results
            yield
        self.table.draw(tables.kappa_table(self.results, self.pair))

    def _in_map(self, row: int, column: int) -> None:
        line = tables.map_lines(self.results.answers)[max(column - 1, 0)]
        self.selected.emit(_differences(self.results, self.choose_pair(row), line.question))

    def _in_table(self, row: int, _: int) -> None:
        question = tables.kappa_row_questions(self.results.answers)[row]
        self.selected.emit(_differences(self.results, self.pair, question))


class TermsTab(AgreementTab):
    title = "Terms"

    def __init__(self) -> None:
        super().__init__()
        self.maps: list[HeatMap] = []
        self._caption, self._grid = label(role="muted"), QGridLayout()
        self._grid.setSpacing(12)
        self.lay_out(self._caption, self._grid, None)

    def steps(self) -> Steps:
        answers, pair = self.results.answers, self.pair
        self._caption.setText(
            f"Rows are {answers.readings[pair.first]} and columns {answers.readings[pair.second]}. "
            "The shade is the share of the row. n leaves out lesions that either did not answer."
        )
        for spare in self.maps[len(answers.questions) :]:
            spare.hide()
        slot = 0
        for place, question in enumerate(answers.questions):
            if place == len(self.maps):
                self.maps.append(HeatMap(partial(self._in_cell, place)))
            span = 1 if len(question.labels) <= _NARROW_MATRIX else 2
            slot += slot % span
            self._grid.removeWidget(self.maps[place])
            self._grid.addWidget(self.maps[place], slot // 2, slot % 2, 1, span, Qt.AlignmentFlag.AlignTop)
            slot += span
            self.maps[place].shade(*tables.confusion_map(pair, question))
            self.maps[place].show()
            yield

    def _in_cell(self, place: int, row: int, column: int) -> None:
        if column:
            question = self.results.answers.questions[place]
            self.selected.emit(lesions.in_cell(self.results, self.pair, question, row, column - 1))
        else:
            self.selected.emit(_differences(self.results, self.pair, place))


class TimeTab(AgreementTab):
    title, of_a_pair = "Time", False

    def __init__(self) -> None:
        super().__init__()
        self.plot, self.question = ChartView(240), QComboBox()
        self.question.setAccessibleName("Which κ to plot")
        self.question.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.table = ClickTable(lambda row, _: self._choose(row))
        self.lay_out(row(self.question, None), self.plot, self.table, grow=self.plot)
        self.plot.picked.connect(self._choose)
        self.question.activated.connect(self.draw)

    @staticmethod
    def is_offered(results: Agreement, outcome: Outcome) -> bool:
        return is_dated(results)

    def steps(self) -> Steps:
        results = self.results
        titles = [line.title for line in tables.map_lines(results.answers)]
        if titles != [self.question.itemText(place) for place in range(self.question.count())]:
            self.question.clear()
            self.question.addItems(titles)
        self.plot.draw(time_chart(results, self.question.currentIndex()))
        yield
        self.table.draw(tables.overall_table(results.listed_pairs))
        self.table.setVisible(bool(results.answers.descriptors))

    def _choose(self, place: int) -> None:
        line = tables.map_lines(self.results.answers)[self.question.currentIndex()]
        self.selected.emit(_differences(self.results, self.choose_pair(place), line.question))


class SizesTab(AgreementTab):
    title, marks_case = "Sizes", True

    def __init__(self) -> None:
        super().__init__()
        self.plot, self.icc, self.limits = (
            ChartView(260),
            ClickTable(self._in_icc),
            ClickTable(self._in_limits),
        )
        self.lay_out(self.plot, self.icc, self.limits, grow=self.plot)
        self.plot.picked.connect(self._on_dot)

    @staticmethod
    def is_offered(results: Agreement, outcome: Outcome) -> bool:
        return bool(results.measured_pairs)

    @property
    def _plotted(self) -> Pair:
        return self.pair if self.pair.size else self.results.measured_pairs[0]

    def steps(self) -> Steps:
        self.plot.draw(size_chart(self.results, self._plotted, self.case))
        yield
        self.icc.draw(size_tables.size_icc_table(self.results))
        yield
        self.limits.draw(size_tables.size_limits_table(self.results))

    def _on_dot(self, case: int) -> None:
        self._select(self._plotted)
        self.case_chosen.emit(case)

    def _in_icc(self, row: int, _: int) -> None:
        group = [group for group in self.results.groups if group.size][row]
        self.selected.emit(lesions.sizes_differ_most(self.results, group.readings, group.title))

    def _in_limits(self, row: int, _: int) -> None:
        places = [place for place, pair in enumerate(self.results.listed_pairs) if pair.size]
        self._select(self.choose_pair(places[row]))

    def _select(self, pair: Pair) -> None:
        self.selected.emit(lesions.sizes_differ_most(self.results, [pair.first, pair.second], pair.title))


class StudyTab(AgreementTab):
    title, of_a_pair = "Study", False

    def __init__(self) -> None:
        super().__init__()
        self.cohort, self.groups = ClickTable(self._in_cohort), ClickTable(self._in_groups)
        self.unanswered = HeatMap(self._in_unanswered)
        self.lay_out(self.cohort, self.unanswered, self.groups, None)

    @staticmethod
    def is_offered(results: Agreement, outcome: Outcome) -> bool:
        return True

    def steps(self) -> Steps:
        self._cohort = cohort(self.results.answers)
        self.cohort.draw(self._cohort.table)
        yield
        self.unanswered.shade(*tables.unanswered_map(self.results.answers))
        yield
        self.groups.draw(tables.group_table(self.results))
        self.groups.setVisible(bool(self.groups.model.rows))

    def _in_cohort(self, row: int, column: int) -> None:
        table, rows, columns = self._cohort
        title = ", ".join(filter(None, [table.rows[row][0], table.header[column].lower()]))
        self.selected.emit(lesions.select(self.results, title, rows[row] & columns[column]))

    def _in_groups(self, row: int, _: int) -> None:
        place, question = divmod(row, len(self.results.answers.questions))
        group = self.results.groups[place]
        self.selected.emit(lesions.disagreements(self.results, group.readings, group.title, question))

    def _in_unanswered(self, row: int, column: int) -> None:
        self.selected.emit(lesions.unanswered(self.results, row, column - 2 if column > 1 else None))
