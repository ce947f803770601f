"""This holds the lesions of a project that match a search and a status."""

from collections.abc import Iterable

from PySide6.QtGui import QColor

from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Status
from sonocadx.gui.core import theme
from sonocadx.gui.widgets.table_model import Grid

_HEADER = ("Lesion", "Views", "Status", "Pathology")
_DAMAGED = "Damaged"


class LesionModel(Grid):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self._views = project.study.views_of
        self.names: list[str] = []

    def filter(self, search: str, status: Status | None, with_pathology: bool) -> None:
        self._views = self._project.study.views_of
        names: Iterable[str] = self._views
        if wanted := search.strip().casefold():
            names = [name for name in names if wanted in name.casefold()]
        if status:
            ids = self._project.views_with(status)
            lesions = {view.lesion for view in self._project.study.views if view.id in ids}
            names = [name for name in names if name in lesions]
        self.names = list(names)
        self.refill(_HEADER if with_pathology else _HEADER[:-1], len(self.names))

    def _status(self, row: int) -> Status:
        """Return that of the view that needs the most attention."""
        statuses = set(map(self._project.status, self._views[self.names[row]]))
        return next(status for status in Status if status in statuses)

    def _damaged(self, row: int) -> bool:
        return any(map(self._project.mark_is_damaged, self._views[self.names[row]]))

    def text(self, row: int, column: int) -> str:
        name = self.names[row]
        if column == 2 and name in self._project.study.excluded:
            return "Excluded"
        if column == 2:
            return _DAMAGED if self._damaged(row) else self._status(row).value
        if column == 3:
            damaged = "truth.h5" in self._project.damaged
            return _DAMAGED if damaged else self._project.truth_of(name).pathology.value
        return (name, str(len(self._views[name])))[column]

    def colour(self, row: int, column: int) -> QColor | None:
        if self.names[row] in self._project.study.excluded:
            return QColor(theme.MUTED)
        return QColor(theme.STATUS[self._status(row)]) if column == 2 else None
