"""This shows the lesions behind a cell or a point: a list, the images of one, and its answers."""

from collections.abc import Collection
from functools import partial
from textwrap import fill

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QWidget

from sonocadx.engine.agreement import lesions
from sonocadx.engine.agreement.results import Agreement
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.outlining.display import Display, display_lesion
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import button, column, label, panel, row, show_text, table_view
from sonocadx.gui.core.session import Session
from sonocadx.gui.viewer.view_strip import ViewStrip
from sonocadx.gui.viewer.viewer import Viewer
from sonocadx.gui.widgets.sharing import share_table
from sonocadx.gui.widgets.table_model import Grid, Rows

_HEADING_WIDTH = 12
_WIDEST_LIST = 280
_NO_IMAGES = "The project has no images of a lesion of this name."
_DISSENT = "Answers in yellow are not those of a majority."
_BY_NAME = "The project's lesion of the same name."


class _Listed(Grid):
    results: Agreement
    selection = lesions.Selection("", [], [])

    def text(self, row: int, column: int) -> str:
        return lesions.lesion_cells(self.results, self.selection.cases[row])[column]


class _SideBySide(Rows):
    dissenting: Collection[tuple[int, int]] = ()

    def colour(self, row: int, column: int) -> object:
        return QColor(theme.YELLOW) if (row, column) in self.dissenting else None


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
        for view in (self.list, self._table):
            share_table(view)
        self.list.selectionModel().currentRowChanged.connect(self._show_case)
        self.strip.currentRowChanged.connect(self._draw_view)

    def _lay_out(self) -> None:
        self.list.setAccessibleName("Lesions")
        self.list.setToolTip(lesions.AGREE)
        self.list.horizontalHeader().setStretchLastSection(False)
        self.list.horizontalHeader().setResizeContentsPrecision(50)
        self._table.setAccessibleName("Answers")
        self._table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self._table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.source = label(role="muted")
        self.source.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.viewer.setMinimumSize(170, 150)
        images = panel(column(self.viewer, self.source, self.strip))
        middle = row(self.list, images, grow=images)
        self.setLayout(
            layout := column(
                row(self.lowest, self.highest),
                self.title,
                middle,
                self.facts,
                self._table,
                self.note,
                grow=middle,
            )
        )
        layout.setSpacing(4)
        layout.setStretchFactor(self._table, 1)

    def adopt(self, results: Agreement) -> None:
        self.listed.refill(lesions.LESION_HEADER, 0)
        self.listed.results = results
        compared = len(results.answers.readings) > 1
        self._header = lesions.LESION_HEADER[: 3 if compared else 2]
        for widget in (self.lowest, self.highest):
            widget.setEnabled(compared)
        self.show_extreme(highest=False)

    def show_extreme(self, highest: bool) -> None:
        self.select(lesions.by_agreement(self.listed.results, highest))

    def select(self, selection: lesions.Selection) -> None:
        self.listed.refill(lesions.LESION_HEADER, 0)
        self.listed.selection = selection
        self.listed.refill(self._header, len(selection.cases))
        self.title.setText(f"{selection.title} · {count_of(len(selection.cases), 'lesion')}")
        self.list.resizeColumnsToContents()
        width = self.list.horizontalHeader().length() + self.list.verticalScrollBar().sizeHint().width()
        self.list.setFixedWidth(min(width + 4, _WIDEST_LIST))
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
        self.answers.dissenting = lesions.dissenting_cells(results, case, selection.readings)
        show_text(self.note, f"{_DISSENT}\n{table.note}".strip() if self.answers.dissenting else table.note)
        self.answers.show([fill(title, _HEADING_WIDTH) for title in table.header], table.rows)
        self._table.resizeColumnsToContents()
        parts = self._table.horizontalHeader(), self._table.horizontalScrollBar()
        height = self._table.verticalHeader().length() + sum(part.sizeHint().height() for part in parts)
        self._table.setMaximumHeight(height + 2)
        name = results.answers.cases[case]
        work = partial(display_lesion, self._session.project, name)
        self._session.lane.call(work, partial(self._loaded, case), self._failed, owner=self)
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
            by_name = "" if self.listed.results.answers.source.views else _BY_NAME
            show_text(self.source, "" if case is None else by_name if displays else _NO_IMAGES)
            self._draw_view()

    def _draw_view(self) -> None:
        self.viewer.show_view(self._displays[self.strip.currentRow()] if self._displays else None)
        QTimer.singleShot(0, self.viewer, self.viewer.reset)  # Once the layout has given it its size.
