"""Names the conflicted copies that a sync program left, and offers to merge their answers."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QWidget

from sonocadx.engine.observer.sync_copies import SyncCopy, sync_copies
from sonocadx.gui.core.controls import button, column, label, row
from sonocadx.gui.core.session import Session

_MOST_LISTED = 4


class SyncCopiesBar(QWidget):
    merged = Signal(str)
    """What the merge added, in words."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._copies: list[SyncCopy] = []
        self.note, self.merge = label(role="warning"), button("Merge the answers", self._merge)
        self.setLayout(row(self.note, self.merge, grow=self.note))
        self.hide()

    def look(self) -> None:
        work = partial(sync_copies, self._session.project.path)
        self._session.lane.call(work, self._show, self._session.fail, owner=self)

    def _show(self, copies: list[SyncCopy]) -> None:
        self._copies = sorted(copies, key=lambda copy: -copy.answers)
        self.note.setText("\n".join(map(str, self._copies[:_MOST_LISTED])))
        self.merge.setVisible(any(copy.answers for copy in copies))
        self.merge.setEnabled(not self._session.project.read_only)
        self.setVisible(bool(copies))

    def _merge(self) -> None:
        """The form shows only if there are conflicts to settle."""
        from sonocadx.gui.pages.observer.remote import MergeForm

        dialog, form = QDialog(self), MergeForm(self._session)
        dialog.setWindowTitle("Merge the conflicted copies")
        dialog.setLayout(column(form, margin=8))
        dialog.resize(1100, 520)
        dialog.finished.connect(dialog.deleteLater)
        form.wanted.connect(dialog.open)
        form.closed.connect(self._closed)
        form.closed.connect(dialog.accept)
        form.begin([self._session.project.path / copy.name for copy in self._copies if copy.answers])

    def _closed(self, summary: str, notes: list[str]) -> None:
        self.merged.emit(" ".join([summary, *notes]))
        self._session.readings_changed.emit()
        self.look()
