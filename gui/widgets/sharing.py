"""Any table or figure can be copied and saved, from its context menu and with Ctrl+C."""

import html
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QCursor, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QFileDialog, QTableView, QToolTip, QWidget

from sonocadx.engine.core.wording import SIMULATED, STALE
from sonocadx.engine.render.chart import Chart
from sonocadx.engine.render.export import FIGURE_FORMATS, TABLE_FORMATS, save
from sonocadx.engine.render.spreadsheets import tab_separated
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.render.typesetting import file_stem
from sonocadx.gui.core import preferences
from sonocadx.gui.core.messages import show_error
from sonocadx.gui.core.workers import Lane
from sonocadx.gui.widgets.table_model import Grid


def mark(holder: QWidget, **marks: bool) -> None:
    """Say whether what this widget holds is `simulated` or `stale`. The nearest holder wins."""
    for name, value in marks.items():
        holder.setProperty(name, value)


def marks_of(widget: QWidget) -> list[str]:
    def holds(name: str, holder: QWidget | None) -> bool:
        while holder and holder.property(name) is None:
            holder = holder.parentWidget()
        return bool(holder and holder.property(name))

    return [words for name, words in (("simulated", SIMULATED), ("stale", STALE)) if holds(name, widget)]


def share_table(view: QTableView) -> "Sharing":
    """The view's accessible name and description are the table's title and note."""
    return Sharing(view, "table", partial(_table_in, view))


def _table_in(view: QTableView) -> TextTable:
    model = view.model()
    columns = [at for at in range(model.columnCount()) if not view.isColumnHidden(at)]
    text = model.text if isinstance(model, Grid) else lambda row, column: model.index(row, column).data()
    header = [(model.headerData(at, Qt.Orientation.Horizontal) or "").replace("\n", " ") for at in columns]
    shown = (row for row in range(model.rowCount()) if not view.isRowHidden(row))
    rows = [[str(text(row, at) or "") for at in columns] for row in shown]
    return TextTable(view.accessibleName(), header, rows, view.accessibleDescription())


class Sharing(QObject):
    def __init__(self, owner: QWidget, noun: str, content: Callable[[], Chart | TextTable | None]) -> None:
        super().__init__(owner)
        self._owner, self._noun, self._content = owner, noun, content
        self.lane = Lane(self)
        copy, choose = QAction(f"Copy the {noun}", owner), QAction(f"Save the {noun} as…", owner)
        copy.setShortcut(QKeySequence.StandardKey.Copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        copy.triggered.connect(self.copy)
        choose.triggered.connect(self._choose)
        owner.addActions([copy, choose])
        owner.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def copy(self) -> None:
        if isinstance(content := self._content(), TextTable):
            QGuiApplication.clipboard().setText(tab_separated(content, marks_of(self._owner)))
        else:
            QGuiApplication.clipboard().setPixmap(self._owner.grab())

    def _choose(self) -> None:
        if (content := self._content()) is None:
            return
        formats = FIGURE_FORMATS if isinstance(content, Chart) else TABLE_FORMATS
        suffixes = {f"{suffix.upper()} (*.{suffix})": suffix for suffix in formats}
        dialog = QFileDialog(self._owner, f"Save the {self._noun}", filter=";;".join(suffixes))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDirectory(str(preferences.last_folder()))
        dialog.setDefaultSuffix(formats[0])
        dialog.selectFile(file_stem(content.title) or self._noun)
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
        dialog.fileSelected.connect(partial(self._save, content, marks_of(self._owner)))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _save(self, content: Chart | TextTable, marks: list[str], name: str) -> None:
        self.lane.call(
            partial(save, Path(name), content, marks), lambda _: self._saved(name), self._failed, owner=self
        )

    def _saved(self, name: str) -> None:
        """A figure takes seconds to draw, so say when it is there."""
        QToolTip.showText(QCursor.pos(), f"<p>Saved {html.escape(Path(name).name)}.</p>", self._owner)

    def _failed(self, error: Exception) -> None:
        show_error(self._owner.window(), error)
