"""This page shows who changed what, and keeps the project safe."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QModelIndex, QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.project.history import HEADER, History, Line, export_history, read_history
from sonocadx.engine.study.records import View
from sonocadx.gui.core.controls import button, column, label, row, show_text, table_view
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.history.backup import Safekeeping
from sonocadx.gui.pages.history.earlier_dialog import EarlierDialog
from sonocadx.gui.widgets.file_choice import choose_new
from sonocadx.gui.widgets.sharing import share_table
from sonocadx.gui.widgets.table_model import Grid

_WIDEST = (
    "1000000",
    "2000-00-00 00:00",
    "A rather long name",
    "calibration",
    "a-rather-long-name, view 10",
)


class _Lines(Grid):
    """The lines are shown with the newest first."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []

    def text(self, row: int, column: int) -> str:
        return self.lines[-1 - row].shown[column]


class HistoryPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._history = session, History([], [], {})
        self._loading = False
        self.safekeeping = Safekeeping(session)
        self.search = QLineEdit(
            placeholderText="Search for a lesion, a word or a date", clearButtonEnabled=True
        )
        self.what, self.author = QComboBox(), QComboBox()
        for widget, name in ((self.search, "Search"), (self.what, "Kind of change"), (self.author, "Author")):
            widget.setAccessibleName(name)
        self.export = button("Export…", self._ask_to_export)
        self.earlier = button("Earlier outlines…", self._show_earlier)
        self.earlier.setToolTip("Choose an entry about a view, to see and restore the outlines that it had")
        self.model, self.view = _Lines(), table_view()
        self.view.setModel(self.model)
        self.view.setAccessibleName("History")
        share_table(self.view)
        self.count, self.detail, self.notes = label(role="muted", wrap=False), label(), label(role="warning")
        filters = row(
            label("History", "heading", wrap=False),
            self.search,
            self.what,
            self.author,
            self.count,
            self.earlier,
            self.export,
        )
        self.setLayout(
            column(self.safekeeping, filters, self.notes, self.view, self.detail, grow=self.view, margin=8)
        )
        for changed in (
            self.search.textChanged,
            self.what.currentIndexChanged,
            self.author.currentIndexChanged,
        ):
            changed.connect(self._filter)
        self.view.selectionModel().currentRowChanged.connect(self._show_detail)
        for signal in (session.study_changed, session.marks_changed, session.readings_changed):
            signal.connect(self._load)
        self._loaded(self._history)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.safekeeping.refresh()
        self.safekeeping.copies.look()
        self._load()

    def _load(self) -> None:
        if self.isVisible() and not self._loading:
            self._loading = True
            self.count.setText("Reading…")
            self._session.lane.call(
                lambda: finish(read_history(self._session.project)), self._loaded, self._failed, owner=self
            )

    def _failed(self, error: Exception) -> None:
        self._loaded(self._history)
        self._session.fail(error)

    def _loaded(self, history: History) -> None:
        self._history, self._loading = history, False
        _fill(self.what, "Any kind", {line.what for line in history.lines})
        _fill(self.author, "Anyone", {line.author for line in history.lines})
        show_text(self.notes, "\n".join(history.notes[:3]))
        self._filter()

    def _filter(self) -> None:
        what, author = (box.currentText() if box.currentIndex() else "" for box in (self.what, self.author))
        self.model.lines = lines = self._history.matching(self.search.text(), what, author)
        self.model.refill(HEADER, len(lines))
        for place, widest in enumerate(_WIDEST):
            self.view.setColumnWidth(place, self.fontMetrics().horizontalAdvance(widest) + 14)
        self.count.setText(f"{len(lines):,} of {len(self._history.lines):,}")
        self.export.setEnabled(bool(lines))
        self.earlier.setEnabled(self._chosen_view() is not None)
        empty = "Nothing is recorded yet. Each mark, import and change of protocol will be listed here."
        show_text(self.detail, "" if self._history.lines else empty)

    def _show_detail(self, index: QModelIndex) -> None:
        """Show it in full, as a reason may be longer than its cell."""
        self.earlier.setEnabled(self._chosen_view() is not None)
        if index.isValid():
            line = self.model.lines[-1 - index.row()]
            show_text(self.detail, f"{line.subject}: {line.detail}")

    def _chosen_view(self) -> View | None:
        if (place := self.view.currentIndex().row()) < 0:
            return None
        view = self._history.views[self.model.lines[-1 - place].number - 1]
        return self._session.project.study.view_by_id.get(view)

    def _show_earlier(self) -> None:
        if view := self._chosen_view():
            EarlierDialog(self._session, view, self).open()

    def _ask_to_export(self) -> None:
        project = self._session.project.path.resolve()
        start = project.with_name(f"{project.stem} history.xlsx")
        choose_new(self, "Export the entries shown", "Excel or CSV (*.xlsx *.csv)", self.export_to, start)

    def export_to(self, out: Path) -> None:
        job = export_history(self._session.project, self.model.lines, out)
        self._session.jobs.start(
            job,
            lambda count: show_text(self.detail, f"Entries written to {out}: {count:,}."),
            self._session.fail,
            owner=self,
        )


def _fill(box: QComboBox, everything: str, choices: Iterable[str]) -> None:
    with QSignalBlocker(box):
        chosen = box.currentText()
        box.clear()
        box.addItems([everything, *sorted(choices)])
        box.setCurrentText(chosen)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
