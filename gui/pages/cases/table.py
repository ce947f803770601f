"""This is the case table itself, with its search, its filter and its selection of many lesions."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QLineEdit, QWidget

from sonocadx.engine.cohort.case_table import (
    SHOWN,
    THUMBNAIL,
    CaseRow,
    CaseTable,
    Query,
    found_rows,
    suggested_filters,
)
from sonocadx.gui.core.controls import column, label, row, show_text, table_view
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.cases.model import ROW_HEIGHT, CasesModel
from sonocadx.gui.widgets.sharing import share_table

_ROWS_MEASURED, _WIDEST = 200, 230


class CasesTable(QWidget):
    chosen_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.table = session, CaseTable([], [])
        self._finding = False
        self._where = ""
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.where, self.state = QComboBox(editable=True), QComboBox()
        self.where.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.where.setCompleter(None)  # type: ignore[arg-type]
        self.where.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.where.setMinimumContentsLength(32)
        self.typed = self.where.lineEdit() or QLineEdit()
        self.typed.setPlaceholderText("Filter, such as site=A and size>=20")
        self.typed.setClearButtonEnabled(True)
        self.state.addItems(list(SHOWN))
        self.count, self.problem = label(role="muted", wrap=False), label(role="warning")
        self.model, self.view = CasesModel(session), table_view()
        self._set_up_view()
        named = {self.search: "Search", self.where: "Filter", self.state: "Status", self.view: "Lesions"}
        for widget, name in named.items():
            widget.setAccessibleName(name)
        finders = row(self.search, self.where, self.state, self.count, grow=self.search)
        self.setLayout(column(finders, self.problem, self.view, grow=self.view))
        self.problem.hide()
        for changed in (self.search.textChanged, self.state.currentIndexChanged):
            changed.connect(self._find)
        for entered in (self.where.activated, self.typed.editingFinished):
            entered.connect(self._take_filter)
        self.typed.textChanged.connect(self._take_if_cleared)

    def _set_up_view(self) -> None:
        view, header = self.view, self.view.horizontalHeader()
        view.setModel(self.model)
        view.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        view.setIconSize(QSize(THUMBNAIL[1], THUMBNAIL[0]))
        view.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        view.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        view.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        # With the table's own selection, the header would ask about every selected row whenever it is drawn.
        header.setSelectionModel(QItemSelectionModel(self.model, header))
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sectionPressed.disconnect()
        header.sortIndicatorChanged.connect(self._find)
        view.selectionModel().selectionChanged.connect(self.chosen_changed)
        self.model.thumbnails.arrived.connect(view.viewport().update)
        share_table(view)

    @property
    def chosen(self) -> list[CaseRow]:
        selection = self.view.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        places = {place for span in spans for place in range(span.top(), span.bottom() + 1)}
        return [self.model.rows[place] for place in sorted(places)]

    @property
    def current(self) -> str:
        place = self.view.currentIndex().row()
        return self.model.rows[place].case if place >= 0 else ""

    def show_table(self, table: CaseTable) -> None:
        self.table = table
        with QSignalBlocker(self.where), QSignalBlocker(self.typed):
            text = self.typed.text()
            self.where.clear()
            self.where.addItems(["", *suggested_filters(table)])
            self.where.setEditText(text)
        self._find()

    def _take_if_cleared(self, text: str) -> None:
        if not text:
            self._take_filter()

    def _take_filter(self) -> None:
        if self._where != self.typed.text():
            self._where = self.typed.text()
            self._find()

    def _query(self) -> Query:
        header = self.view.horizontalHeader()
        backwards = header.sortIndicatorOrder() is Qt.SortOrder.DescendingOrder
        return Query(
            self.search.text(),
            self._where,
            self.state.currentText(),
            header.sortIndicatorSection(),
            backwards,
        )

    def _find(self) -> None:
        if not self._finding:
            self._finding, asked = True, (self.table, self._query())
            work, done = partial(found_rows, self._session.project, *asked), partial(self._found, *asked)
            self._session.lane.call(work, done, partial(self._failed, *asked), owner=self)

    def _failed(self, table: CaseTable, query: Query, error: Exception) -> None:
        """A filter that cannot be used shows no lesion, so that nobody edits them all by mistake."""
        self._found(table, query, [])
        self._session.explain(error, self.problem)

    def _found(self, table: CaseTable, query: Query, rows: Sequence[CaseRow]) -> None:
        self._finding = False
        if table is not self.table or query != self._query():
            self._find()
            return
        show_text(self.problem, "")
        chosen, header = {case.key for case in self.chosen}, list(self.model.header)
        scrolled = self.view.verticalScrollBar().value()
        with QSignalBlocker(self.view.selectionModel()):
            self.model.show(table.columns, rows)
            self._choose([place for place, case in enumerate(rows) if case.key in chosen] or [0])
        if header != self.model.header:
            self._fit_columns()
        self.view.verticalScrollBar().setValue(scrolled)
        self.view.viewport().update()
        self.count.setText(f"{len(rows):,} of {len(table.rows):,}")
        self.chosen_changed.emit()

    def _choose(self, places: list[int]) -> None:
        """Select runs of rows, since Qt is slow with thousands of single ones."""
        members, selection, last = set(places), QItemSelection(), len(self.model.header) - 1
        starts = [place for place in places if place - 1 not in members]
        ends = [place for place in places if place + 1 not in members]
        if len(starts) > _ROWS_MEASURED:
            starts = ends = places[:1]
        for start, end in zip(starts, ends, strict=True):
            selection.select(self.model.index(start, 0), self.model.index(end, last))
        flags, selector = QItemSelectionModel.SelectionFlag, self.view.selectionModel()
        selector.select(selection, flags.ClearAndSelect)
        selector.setCurrentIndex(self.model.index(places[0], 0), flags.NoUpdate)

    def _fit_columns(self) -> None:
        sample = self.table.rows[:: 1 + len(self.table.rows) // _ROWS_MEASURED]
        advance = self.view.fontMetrics().horizontalAdvance
        for place, shown in enumerate(self.table.columns):
            longest = max(map(shown.text, sample), key=len, default="")
            if shown.title == "Status":
                longest = "Excluded: a short reason"
            width = min(max(advance(shown.title) + 30, advance(longest) + 18), _WIDEST)
            self.view.setColumnWidth(place, width if place else width + THUMBNAIL[1] + 6)
