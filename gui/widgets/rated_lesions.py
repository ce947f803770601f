"""The lesions behind a cell or a point: a list, the images of one, and its answers side by side."""

from collections.abc import Sequence
from functools import partial
from textwrap import fill

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QWidget

from sonocadx.engine.reports import agreement_lesions as lesions
from sonocadx.engine.reports.agreement import Agreement
from sonocadx.engine.wording import count_of
from sonocadx.engine.workflows.display import Display, display_lesion
from sonocadx.gui import theme
from sonocadx.gui.models.grid import Grid, Rows
from sonocadx.gui.session import Session
from sonocadx.gui.widgets.parts import button, column, label, row, show_text, table_view
from sonocadx.gui.widgets.view_strip import ViewStrip
from sonocadx.gui.widgets.viewer import Viewer

_HEADING_WIDTH = 12


class _Listed(Grid):
    results: Agreement
    selection = lesions.Selection("", [], [])

    def text(self, row: int, column: int) -> str:
        return lesions.lesion_cells(self.results, self.selection.cases[row])[column]


class _SideBySide(Rows):
    differing: Sequence[int] = ()

    def colour(self, row: int, column: int) -> object:
        return QColor(theme.YELLOW) if row in self.differing else None


class RatedLesions(QWidget):
    case_shown = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.case: int | None = None
        self._displays: list[Display] = []
        self.listed, self.answers = _Listed(), _SideBySide()
        self.title, self.facts, self.note = label(role="heading"), label(role="heading"), label(role="muted")
        self.list, self._table = table_view(), table_view()
        self.viewer, self.strip = Viewer(), ViewStrip(30, captions=False)
        self.lowest = button("Lowest agreement", lambda: self.show_extreme(highest=False))
        self.highest = button("Highest agreement", lambda: self.show_extreme(highest=True))
        self.list.setModel(self.listed)
        self._table.setModel(self.answers)
        self._lay_out()
        self.list.selectionModel().currentRowChanged.connect(self._show_case)
        self.strip.currentRowChanged.connect(self._draw_view)

    def _lay_out(self) -> None:
        self.list.setAccessibleName("Lesions")
        self.list.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._table.setAccessibleName("Answers")
        self._table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self._table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        for widget, height in ((self.list, 70), (self.viewer, 130), (self._table, 100)):
            widget.setMinimumHeight(height)
        parts = (self.title, self.list, self.facts, self.viewer, self.strip, self._table, self.note)
        self.setLayout(layout := column(row(self.lowest, self.highest), *parts))
        layout.setSpacing(4)
        for widget, share in ((self.list, 2), (self.viewer, 5), (self._table, 5)):
            layout.setStretchFactor(widget, share)

    def adopt(self, results: Agreement) -> None:
        self.listed.refill(lesions.LESION_HEADER, 0)
        self.listed.results = results
        for widget in (self.lowest, self.highest):
            widget.setEnabled(len(results.answers.readings) > 1)
        self.show_extreme(highest=False)

    def show_extreme(self, highest: bool) -> None:
        self.select(lesions.by_agreement(self.listed.results, highest))

    def select(self, selection: lesions.Selection) -> None:
        self.listed.refill(lesions.LESION_HEADER, 0)
        self.listed.selection = selection
        self.listed.refill(lesions.LESION_HEADER, len(selection.cases))
        self.title.setText(f"{selection.title} · {count_of(len(selection.cases), 'lesion')}")
        if selection.cases:
            self.list.selectRow(0)
        else:
            self._show_case()

    def go_to(self, case: int) -> None:
        self.list.selectRow(self.listed.selection.cases.index(case))

    def _show_case(self) -> None:
        results, selection, place = self.listed.results, self.listed.selection, self.list.currentIndex().row()
        self.case = case = selection.cases[place] if place >= 0 else None
        for widget in (self.facts, self._table, self.note):
            widget.setVisible(case is not None)
        if case is None:
            self._loaded(None, [])
            return
        table = lesions.answers_table(results, case, selection.readings)
        self.facts.setText(table.title)
        show_text(self.note, table.note)
        self.answers.differing = lesions.differing_rows(results, case, selection.readings)
        self.answers.show([fill(one, _HEADING_WIDTH) for one in table.header], table.rows)
        self._table.resizeColumnsToContents()
        name = results.answers.cases[case]
        work = partial(display_lesion, self._session.project, name)
        self._session.lane.call(work, partial(self._loaded, case), self._failed)
        self.case_shown.emit()

    def _failed(self, error: Exception) -> None:
        self._loaded(self.case, [])
        self._session.fail(error)

    def _loaded(self, case: int | None, displays: list[Display]) -> None:
        if case == self.case:
            self._displays = displays
            self.strip.show_views(displays, 0)
            self.strip.setVisible(len(displays) > 1)
            self.viewer.setVisible(bool(displays))
            self._draw_view()

    def _draw_view(self) -> None:
        self.viewer.show_view(self._displays[self.strip.currentRow()] if self._displays else None)
