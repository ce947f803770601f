"""Finds near-copies, shows each pair side by side, and offers to merge them or exclude one."""

from functools import partial

from PySide6.QtWidgets import QWidget

from sonocadx.engine.cohort.duplicates import (
    Duplicate,
    duplicates_sentence,
    duplicates_table,
    find_duplicates,
    unsettled,
    view_number,
)
from sonocadx.engine.outlining.display import Display, display_view
from sonocadx.gui.core.controls import button, column, label, panel, row, table_view
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.cases import requests
from sonocadx.gui.pages.cases.edit_dialog import EditDialog
from sonocadx.gui.viewer.viewer import Viewer
from sonocadx.gui.widgets.sharing import share_table
from sonocadx.gui.widgets.table_model import Rows

_INTRO = (
    "The same scan can be in a study twice: cropped, resized or with marks on it. "
    "A model is then tested on what it was trained on, and looks better than it is."
)


class CopiesTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._project = session, session.project
        self._found: list[Duplicate] | None = None
        self.pairs: list[Duplicate] = []
        self.finding = label(_INTRO, "answer")
        self.start = button("Find near-copies", self._search, "primary")
        self.model, self.view = Rows(), table_view()
        self.view.setModel(self.model)
        self.view.setAccessibleName("Near-copies")
        self.view.setMaximumHeight(150)
        self.view.selectionModel().currentRowChanged.connect(lambda *_: self._load_pair())
        share_table(self.view)
        self.captions, self.viewers = [label(role="heading") for _ in range(2)], [Viewer(), Viewer()]
        self.excluders = [button("Exclude this lesion…", partial(self._exclude, side)) for side in range(2)]
        self.merge = button("Merge the two…", self._merge)
        sides = row(
            *(
                column(row(caption, excluder, grow=caption), viewer, grow=viewer)
                for caption, excluder, viewer in zip(self.captions, self.excluders, self.viewers, strict=True)
            )
        )
        sides.setSpacing(16)
        self._pair = panel(column(self.view, sides, row(None, self.merge, None), grow=sides))
        self._pair.hide()
        layout = column(
            row(self.finding, self.start, grow=self.finding), self._pair, grow=self._pair, margin=6
        )
        layout.addStretch()
        self.setLayout(layout)

    def _search(self) -> None:
        self.start.setEnabled(False)
        self._session.jobs.start(find_duplicates(self._project), self._searched, self._failed, owner=self)

    def _searched(self, found: list[Duplicate]) -> None:
        self._found = found
        self.start.setEnabled(True)
        self.refresh()

    def _failed(self, error: Exception) -> None:
        self.start.setEnabled(True)
        self._session.fail(error)

    def refresh(self) -> None:
        """Show the pairs that are still to be settled."""
        if self._found is None:
            return
        place, self.pairs = self.view.currentIndex().row(), unsettled(self._project, self._found)
        table = duplicates_table(self._project, self.pairs)
        settled = bool(self._found) and not self.pairs
        self.finding.setText(
            "Every pair is settled." if settled else duplicates_sentence(self._project, self.pairs)
        )
        self.model.show(table.header, table.rows)
        self.view.resizeColumnsToContents()
        self._pair.setVisible(bool(self.pairs))
        self.view.selectRow(min(max(place, 0), len(self.pairs) - 1))
        self._load_pair()

    @property
    def _chosen(self) -> Duplicate:
        return self.pairs[max(self.view.currentIndex().row(), 0)]

    def _load_pair(self) -> None:
        for widget in (self.merge, *self.excluders):
            widget.setEnabled(False)
        if self.pairs:
            pair, project = self._chosen, self._project
            self._session.lane.call(
                lambda: [display_view(project, view) for view in (pair.first, pair.second)],
                partial(self._show_pair, pair),
                self._session.fail,
                owner=self,
            )

    def _show_pair(self, pair: Duplicate, displays: list[Display]) -> None:
        if not self.pairs or pair != self._chosen:
            return
        for display, caption, viewer in zip(displays, self.captions, self.viewers, strict=True):
            name, number = display.view.lesion, view_number(self._project, display.view)
            caption.setText(f"Lesion {name}, view {number}: {self._project.truth_of(name).pathology}")
            viewer.show_view(display)
        for widget in (self.merge, *self.excluders):
            widget.setEnabled(not self._project.read_only)

    def _exclude(self, side: int) -> None:
        name = (self._chosen.first, self._chosen.second)[side].lesion
        request = requests.exclusion(self._project.study, [name], "near-copy of another lesion")
        EditDialog(self._session, request, self).open()

    def _merge(self) -> None:
        names = self._chosen.first.lesion, self._chosen.second.lesion
        request = requests.merging({name: self._project.truth_of(name).pathology for name in names})
        EditDialog(self._session, request, self).open()
