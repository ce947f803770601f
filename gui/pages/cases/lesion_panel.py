"""Shows the chosen lesion's views beside the case table, with the edits of one lesion."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QAbstractItemView, QGridLayout, QWidget

from sonocadx.engine.outlining.display import Display, display_lesion
from sonocadx.gui.core.controls import button, column, label, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.cases import requests
from sonocadx.gui.pages.cases.edit_dialog import EditDialog, Request
from sonocadx.gui.pages.history.earlier_dialog import EarlierDialog
from sonocadx.gui.viewer.view_strip import ViewStrip
from sonocadx.gui.viewer.viewer import Viewer


class LesionPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._project = session, session.project
        self._wanted, self._name, self._loading = "", "", False
        self._displays: list[Display] = []
        self.title, self.problem = label(role="heading"), label(role="warning")
        self.viewer, self.strip = Viewer(), ViewStrip(56, captions=True)
        self.viewer.setAccessibleName("The chosen view")
        self.strip.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.strip.currentRowChanged.connect(self._show_view)
        self.mark = button("Open to mark", lambda: session.lesion_wanted.emit(self._name))
        self.rename = button("Rename…", lambda: self._ask(requests.renaming(self._name)))
        self.move_view = self._of_views(
            "Move view…", lambda *views: requests.moving(self._project.study, *views)
        )
        self.split = self._of_views("Split off view…", requests.splitting)
        self.remove = self._of_views("Remove image…", requests.removal)
        self.earlier = button("Earlier outlines…", self._show_earlier)
        self._edits = self.rename, self.move_view, self.split, self.earlier, self.remove
        grid = QGridLayout()
        for place, widget in enumerate((self.mark, *self._edits)):
            grid.addWidget(widget, *divmod(place, 2))
        self.setLayout(column(self.title, self.problem, self.viewer, self.strip, grid, grow=self.viewer))
        self.setMinimumWidth(290)
        self._show("", [])

    def _of_views(self, text: str, request: Callable[[str, list[int]], Request]) -> QWidget:
        def ask() -> None:
            chosen = sorted(index.row() + 1 for index in self.strip.selectedIndexes())
            self._ask(request(self._name, chosen or [self.strip.currentRow() + 1]))

        return button(text, ask)

    def _ask(self, request: Request) -> None:
        EditDialog(self._session, request, self).open()

    def _show_earlier(self) -> None:
        EarlierDialog(self._session, self._displays[self.strip.currentRow()].view, self).open()

    def show_lesion(self, name: str) -> None:
        """Only one lesion is loaded at a time, so that holding an arrow key queues nothing up."""
        self._wanted = name
        if not self._loading:
            self._loading = True
            load, lane = partial(display_lesion, self._project, name), self._session.lane
            lane.call(load, partial(self._loaded, name), partial(self._failed, name), owner=self)

    def _loaded(self, name: str, displays: list[Display]) -> None:
        self._loading = False
        self._show(name, displays)
        if self._wanted != name:
            self.show_lesion(self._wanted)

    def _failed(self, name: str, error: Exception) -> None:
        self._loaded(name, [])
        self._session.explain(error, self.problem)

    def _show(self, name: str, displays: list[Display]) -> None:
        current = min(self.strip.currentRow(), len(displays) - 1) if name == self._name else 0
        self._name, self._displays = name, displays
        self.title.setText(f"Lesion {name}" if name else "Choose a lesion")
        show_text(self.problem, "")
        self.strip.show_views(displays, max(current, 0))
        self._show_view(max(current, 0))
        self.mark.setEnabled(bool(displays))
        for widget in self._edits:
            widget.setEnabled(bool(displays) and not self._project.read_only)
        self.split.setEnabled(len(displays) > 1 and not self._project.read_only)

    def _show_view(self, place: int) -> None:
        self.viewer.show_view(self._displays[place] if 0 <= place < len(self._displays) else None)
