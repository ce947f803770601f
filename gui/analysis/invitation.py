"""A page of analysis shows an invitation before it has a result."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from sonocadx.gui.core.controls import button, column, label, panel, row
from sonocadx.gui.core.session import Session


class Invitation(QWidget):
    def __init__(self, session: Session, intro: str, table: str = "") -> None:
        """`intro` opens with a question on a line of its own.

        `table` says which table would do in place of images, and where to choose it.
        """
        super().__init__()
        self._session = session
        otherwise = f", or choose {table}" if table else ""
        first_line, _, rest = intro.partition("\n")
        question, about = label(first_line, "large"), label(rest.strip(), "muted")
        lacking = label(f"This project has no images yet. Import some{otherwise}.")
        for text in (question, about, lacking):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.to_import = button("Go to Import", partial(session.page_wanted.emit, "intake"))
        self._empty = panel(column(lacking, row(None, self.to_import, None), margin=12))
        self.setLayout(column(None, question, about, self._empty, None))

    def showEvent(self, event: QShowEvent) -> None:
        self._empty.setVisible(not self._session.project.study.views)
