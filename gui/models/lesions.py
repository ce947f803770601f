"""The lesions of a project that match a search and a status."""

from PySide6.QtGui import QColor

from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Status
from sonocadx.gui import theme
from sonocadx.gui.models.grid import Grid

_HEADER = ("Lesion", "Views", "Status", "Pathology")


class LesionModel(Grid):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self._views = project.study.views_of
        self.names: list[str] = []

    def filter(self, search: str, status: Status | None, with_pathology: bool) -> None:
        self._views = self._project.study.views_of
        self.names = [
            name
            for name, views in self._views.items()
            if search.strip().casefold() in name.casefold()
            and (status is None or status in map(self._project.status, views))
        ]
        self.refill(_HEADER if with_pathology else _HEADER[:-1], len(self.names))

    def _status(self, row: int) -> Status:
        """That of the view that needs the most attention."""
        statuses = set(map(self._project.status, self._views[self.names[row]]))
        return next(status for status in Status if status in statuses)

    def text(self, row: int, column: int) -> str:
        name = self.names[row]
        if column == 2:
            return self._status(row).value
        return (
            self._project.truth_of(name).pathology.value
            if column == 3
            else (name, str(len(self._views[name])))[column]
        )

    def colour(self, row: int, column: int) -> QColor | None:
        return QColor(theme.STATUS[self._status(row)]) if column == 2 else None
