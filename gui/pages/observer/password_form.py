"""On this form the researcher sets the password for leaving reader mode."""

from functools import partial

from PySide6.QtWidgets import QFormLayout, QLineEdit

from sonocadx.engine.observer.progress import Board
from sonocadx.engine.observer.reader_mode import set_password
from sonocadx.gui.core.controls import button, column, label, panel, row, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.observer.step_form import StepForm

_ABOUT = (
    "With a password, a reader at this computer cannot leave reader mode for the pages that show the "
    "pathology. It does not encrypt the project's files. Leave it empty for no password."
)


class PasswordForm(StepForm):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.password, self.again = (QLineEdit(echoMode=QLineEdit.EchoMode.Password) for _ in range(2))
        self.save, self._current = button("Save", self._save, "primary"), label(role="muted")
        fields = QFormLayout()
        fields.addRow("Password", self.password)
        fields.addRow("Again", self.again)
        content = column(
            *(label("A password for leaving reader mode", "heading"), label(_ABOUT), self._current, fields),
            *(row(self.save, self.cancel, None), self.problem, None),
        )
        content.setSpacing(12)
        self.setLayout(row(panel(content, 560), None))
        self.again.returnPressed.connect(self._save)

    def fill(self, board: Board) -> None:
        self._current.setText(
            "There is a password now." if board.has_password else "There is no password now."
        )
        self.password.clear()
        self.again.clear()
        self.problem.hide()

    def _save(self) -> None:
        session, password = self._session, self.password.text()
        if password != self.again.text():
            show_text(self.problem, "The two differ. Type them again.")
            return
        result = f"Leaving reader mode needs {'the' if password else 'no'} password."
        saving = partial(set_password, session.project, password, session.author)
        session.lane.call(saving, lambda _: self.closed.emit(result, []), self._refused, owner=self)
