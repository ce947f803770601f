"""Asks for the details of an edit, and says what it will do before it is saved."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from sonocadx.engine.cohort.draft import Draft
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.gui.core.controls import column, label, show_text
from sonocadx.gui.core.session import Session

Field = QLineEdit | QComboBox
Typed = Mapping[str, str]
"""The text of each field, by its title."""
REASON = "Reason"
_PAUSE_MS = 300


class Request(NamedTuple):
    title: str
    verb: str
    intro: str
    fields: Mapping[str, Field]
    edit: Callable[[Draft, Typed], object]
    """It runs in a worker, so it reads the typed texts and no widget."""
    required: str = ""
    """The title of a field that may not stay empty."""


def _removing(draft: Draft) -> Job[None]:
    yield Progress("Removing", 0, 0)
    draft.save()


class EditDialog(QDialog):
    def __init__(self, session: Session, request: Request, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._request = session, request
        self._said: list[str] = []
        self._saving = False
        self.fields = request.fields
        self.setWindowTitle(request.title)
        self.setMinimumWidth(520)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._preview)
        form = QFormLayout()
        for title, field in self.fields.items():
            field.setAccessibleName(title)
            form.addRow(label(title, wrap=False), field)
            changed = field.textChanged if isinstance(field, QLineEdit) else field.currentTextChanged
            changed.connect(lambda _: self._pause.start())
        self.notes, self.problem = label(role="warning"), label(role="warning")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.agree = buttons.addButton(request.verb, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(label(request.intro), form, self.notes, self.problem, None, buttons, margin=12))
        self.agree.setDefault(True)
        self.notes.hide()
        self.problem.hide()
        self.finished.connect(self.deleteLater)
        self._preview()

    def _drafted(
        self, done: Callable[[Draft, list[str]], object], failed: Callable[[Exception], object]
    ) -> None:
        project, edit = self._session.project, self._request.edit
        typed = {
            title: field.text() if isinstance(field, QLineEdit) else field.currentText()
            for title, field in self.fields.items()
        }

        def work() -> tuple[Draft, list[str]]:
            edit(draft := Draft(project, typed.get(REASON, "")), typed)
            return draft, draft.consequences()

        self._session.lane.call(work, lambda found: done(*found), failed, owner=self)

    def _preview(self) -> None:
        """A form that is not filled in yet is no fault until the user tries to save it."""
        self._drafted(lambda _, notes: self._say(notes), lambda _: self._say([]))

    def _say(self, notes: list[str]) -> None:
        if not self._saving:
            self._said = notes
            show_text(self.notes, "\n\n".join(notes))
            self.problem.hide()
            self.adjustSize()

    def accept(self) -> None:
        self._pause.stop()
        required = self.fields.get(self._request.required)
        if isinstance(required, QLineEdit) and not required.text().strip():
            show_text(self.problem, f"Fill in the {self._request.required.lower()} first.")
            return
        self._set_saving(True)
        self._drafted(self._save_if_said, self._failed)

    def reject(self) -> None:
        if not self._saving:
            super().reject()

    def _save_if_said(self, draft: Draft, notes: list[str]) -> None:
        """A quick Enter must not get ahead of a warning."""
        if not set(notes) <= set(self._said):
            self._set_saving(False)
            self._say(notes)
        elif not draft.removes_images:
            self._session.lane.call(draft.save, self._saved, self._failed, owner=self)
        elif self._session.jobs.busy:
            self._failed(InputError("Other work may be using this image. Try again when it has finished."))
        else:  # As a job, which stops any outlining in the background first.
            self._session.jobs.start(_removing(draft), self._saved, self._failed, owner=self)

    def _saved(self, _: object) -> None:
        super().accept()
        self._session.study_changed.emit()
        self._session.readings_changed.emit()
        self._session.outline_all()

    def _failed(self, error: Exception) -> None:
        self._set_saving(False)
        self._session.explain(error, self.problem)
        self.adjustSize()

    def _set_saving(self, saving: bool) -> None:
        self._saving = saving
        self.agree.setEnabled(not saving)
