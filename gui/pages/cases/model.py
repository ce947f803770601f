"""The case table's model has a row for each lesion. A thumbnail is made only when its row is on screen."""

import html
from collections import OrderedDict
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon

from sonocadx.engine.cohort.case_table import THUMBNAIL, CaseRow, Column, lesion_thumbnail
from sonocadx.engine.study.marks import Mark
from sonocadx.engine.study.records import Pathology, View
from sonocadx.gui.core import theme
from sonocadx.gui.core.session import Session
from sonocadx.gui.viewer.view_strip import icon_of, pixmap_of
from sonocadx.gui.widgets.table_model import Grid, Index
from sonocadx.imaging.scan import Pixels

ROW_HEIGHT = THUMBNAIL[0] + 4
_PICTURE, _TIP = Qt.ItemDataRole.DecorationRole.value, Qt.ItemDataRole.ToolTipRole.value
_TEXT = Qt.ItemDataRole.DisplayRole.value
_MOST_KEPT, _MOST_WAITING = 1000, 40

Key = tuple[View, Mark | None]


class Thumbnails(QObject):
    """The latest wish is served first, so that rows which were scrolled past do not hold up those in view."""

    arrived = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._loading = session, False
        self._icons: OrderedDict[Key, QIcon] = OrderedDict()
        self._wanted: OrderedDict[Key, None] = OrderedDict()
        self._blank = icon_of(pixmap_of(lesion_thumbnail(None, None)))

    def of(self, view: View) -> QIcon:
        project = self._session.project
        key = view, None if project.mark_is_damaged(view) else project.mark(view)
        if key in self._icons:
            return self._icons[key]
        self._wanted[key] = None
        self._wanted.move_to_end(key)
        if len(self._wanted) > _MOST_WAITING:
            self._wanted.popitem(last=False)
        self._load_next()
        return self._blank

    def _load_next(self) -> None:
        if self._wanted and not self._loading:
            key, self._loading = next(reversed(self._wanted)), True
            # A damaged picture stays black here. The window names the file elsewhere.
            self._session.lane.call(
                partial(self._make, *key),
                partial(self._made, key),
                lambda _: self._made(key, None),
                owner=self,
            )

    def _make(self, view: View, mark: Mark | None) -> Pixels | None:
        project = self._session.project
        with project.marking:  # Or an image that is being removed would be taken for a lost one.
            scan = project.scan(view) if view.id in project.study.view_by_id else None
        return lesion_thumbnail(scan, mark)

    def _made(self, key: Key, pixels: Pixels | None) -> None:
        self._icons[key] = self._blank if pixels is None else icon_of(pixmap_of(pixels))
        if len(self._icons) > _MOST_KEPT:
            self._icons.popitem(last=False)
        self._wanted.pop(key, None)
        self._loading = False
        self._load_next()
        self.arrived.emit()


class CasesModel(Grid):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.rows: Sequence[CaseRow] = ()
        self.columns: Sequence[Column] = ()
        self.thumbnails = Thumbnails(session, self)

    def show(self, columns: Sequence[Column], rows: Sequence[CaseRow]) -> None:
        self.columns, self.rows = columns, rows
        self.refill([column.title for column in columns], len(rows))

    def text(self, row: int, column: int) -> str:
        return self.columns[column].text(self.rows[row])

    def colour(self, row: int, column: int) -> QColor | None:
        case, title = self.rows[row], self.header[column]
        if case.excluded:
            return QColor(theme.MUTED)
        if title == "Pathology" and case.pathology is Pathology.MALIGNANT:
            return QColor(theme.MALIGNANT)
        return QColor(theme.STATUS[case.status]) if title == "Status" else None

    def data(self, index: Index, role: int = _TEXT) -> object:
        if role == _PICTURE and index.column() == 0 and (views := self.rows[index.row()].views):
            return self.thumbnails.of(views[0])
        if role == _TIP:
            text = self.text(index.row(), index.column())
            return f"<p>{html.escape(text)}</p>" if text else None
        return super().data(index, role)
