"""In reader mode, a list of readers and the reading page take the place of a project's other pages."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QInputDialog, QLineEdit, QListWidget, QListWidgetItem

from sonocadx.engine.core.wording import SIMULATED
from sonocadx.engine.observer.progress import Board, Standing, read_board
from sonocadx.engine.observer.reader_mode import leave_reader_mode, record_entering
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import button, column, label, row
from sonocadx.gui.core.messages import confirm
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.reading.start_screen import ReadingRoom

_LEAVING = "The other pages show names, outlines and pathology. A reader who sees them is no longer blinded."
_HAS_PACKAGE = "You also have a package. Read each session in one place only, or the answers will conflict."


class ReaderMode(ReadingRoom):
    def __init__(self, session: Session) -> None:
        project = session.project
        super().__init__(project, session.lane, project.study.simulated, session.author)
        self._project = project
        self._standings: list[Standing] = []
        self._has_password = False
        self.readers = QListWidget()
        self.readers.setAccessibleName("Readers")
        self.readers.setFixedHeight(240)
        self.due.setMinimumHeight(3 * self.due.fontMetrics().height())
        self.leave = button("&Leave reader mode…", self._ask_to_leave)
        content = column(
            label("Who is reading?", "title"),
            label(SIMULATED if project.study.simulated else "", "muted"),
            *(self.readers, self.due, self._why),
            row(self.start, self.override, None, self.leave),
        )
        self._furnish(content, 560)
        self.failed.connect(session.fail)
        self.readers.itemSelectionChanged.connect(self._describe)
        self.readers.itemDoubleClicked.connect(self.start.click)
        self._describe()
        entering = partial(record_entering, project, session.author)
        self.lane.call(entering, lambda _: None, self.failed.emit, owner=self)
        self._return()

    def _return(self) -> None:
        self.lane.call(partial(read_board, self._project), self._list, self.failed.emit, owner=self)

    def _list(self, board: Board | None) -> None:
        self._put_page_away()
        before = self.readers.currentRow() if self._chosen else -1
        self.readers.clear()
        self._standings = board.standings if board else []
        self._has_password = bool(board and board.has_password)
        self._brief(board.briefing if board else "")
        for standing in self._standings:
            item = QListWidgetItem(standing.reader, self.readers)
            item.setSizeHint(QSize(0, 2 * self.fontMetrics().height()))
            item.setForeground(QColor(theme.TEXT if standing.session else theme.DISABLED))
        # Preselect only if it cannot be the wrong person.
        unfinished = [place for place, standing in enumerate(self._standings) if standing.session]
        self.readers.setFocus()
        self.readers.setCurrentRow(unfinished[0] if before < 0 and len(unfinished) == 1 else before)

    def _describe(self) -> None:
        self._choose(
            chosen := next((self._standings[at.row()] for at in self.readers.selectedIndexes()), None)
        )
        if chosen is None:
            self.due.setText("Choose your name.")
        elif chosen.has_package and self.start.isEnabled():
            self._why.setText(_HAS_PACKAGE)

    def _ask_to_leave(self) -> None:
        if not self._has_password:
            text = f"{_LEAVING} Leaving is recorded in the history."
            confirm(self, text, "Leave", partial(self._leave, ""), title="Leave reader mode?")
            return
        dialog = QInputDialog(self)
        dialog.setWindowTitle("Leave reader mode?")
        dialog.setLabelText("Leaving is recorded in the history.\nThe researcher's password:")
        dialog.setTextEchoMode(QLineEdit.EchoMode.Password)
        dialog.textValueSelected.connect(self._leave)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _leave(self, password: str) -> None:
        leaving = partial(leave_reader_mode, self._project, password, self._author)
        self.lane.call(leaving, lambda _: self.left.emit(), self.failed.emit, owner=self)
