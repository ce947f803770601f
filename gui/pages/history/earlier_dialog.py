"""Shows the outlines that a view had before, and restores one."""

from functools import partial

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QWidget

from sonocadx.engine.outlining.display import display_earlier
from sonocadx.engine.outlining.earlier import EarlierOutline, earlier_outlines
from sonocadx.engine.study.records import View
from sonocadx.gui.core.controls import column, label
from sonocadx.gui.core.session import Session
from sonocadx.gui.viewer.viewer import Viewer


class EarlierDialog(QDialog):
    def __init__(self, session: Session, view: View, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._view = session, view
        self._found: list[EarlierOutline] = []
        self.setWindowTitle(f"Earlier outlines of lesion {view.lesion}")
        self.resize(720, 600)
        self.note, self.list, self.viewer = label("Looking…"), QListWidget(), Viewer()
        self.list.setAccessibleName("Earlier outlines")
        self.list.setMaximumHeight(110)
        self.list.currentRowChanged.connect(self._load)
        self.viewer.reference.show()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.restore = buttons.addButton("Restore", QDialogButtonBox.ButtonRole.AcceptRole)
        self.restore.setEnabled(False)
        buttons.accepted.connect(self._restore)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(self.note, self.list, self.viewer, buttons, grow=self.viewer, margin=10))
        self.finished.connect(self.deleteLater)
        session.lane.call(
            partial(earlier_outlines, session.project, view), self._listed, self._failed, owner=self
        )

    def _listed(self, found: list[EarlierOutline]) -> None:
        self._found = found
        self.list.addItems(list(map(str, found)))
        self.list.setCurrentRow(0)
        self.restore.setEnabled(bool(found) and not self._session.project.read_only)
        if found:
            self.note.setText(
                "Yellow is the earlier outline. Dashed blue is the present one, which is kept too."
            )
        else:
            self.note.setText("This view has no earlier outline.")
            self.list.hide()
            self.viewer.hide()
            self.adjustSize()

    def _load(self, place: int) -> None:
        if place >= 0:
            work = partial(display_earlier, self._session.project, self._view, *self._found[place])
            self._session.lane.call(work, self.viewer.show_view, self._failed, owner=self)

    def _restore(self) -> None:
        session = self._session
        work = partial(session.annotator.restore, self._view, *self._found[self.list.currentRow()])

        def restored(_: object) -> None:
            session.marks_changed.emit()

        session.lane.call(work, restored, session.fail, owner=session)
        self.accept()

    def _failed(self, error: Exception) -> None:
        self._session.explain(error, self.note)
