"""What a reader sees in place of a project's other pages: a list of readers, then the reading page."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from sonocadx.engine.core.wording import SIMULATED
from sonocadx.engine.observer.progress import Board, Standing, read_board
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import button, column, label, row
from sonocadx.gui.core.messages import confirm
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.reading.start_screen import ReadingRoom

_HAS_PACKAGE = "You also have a package. Read each session in one place only, or the answers will conflict."


class ReaderMode(ReadingRoom):
    def __init__(self, session: Session) -> None:
        project = session.project
        super().__init__(project, session.lane, project.study.simulated, session.author)
        self._project = project
        self._standings: list[Standing] = []
        self.readers = QListWidget()
        self.readers.setAccessibleName("Readers")
        self.readers.setFixedHeight(240)
        self.due.setMinimumHeight(3 * self.due.fontMetrics().height())
        content = column(
            label("Who is reading?", "title"),
            label(SIMULATED * project.study.simulated, "muted"),
            *(self.readers, self.due, self._why),
            row(self.start, self.override, None, button("&Leave reader mode…", self._ask_to_leave)),
        )
        self._furnish(content, 560)
        self.failed.connect(session.fail)
        self.readers.itemSelectionChanged.connect(self._describe)
        self.readers.itemDoubleClicked.connect(self.start.click)
        self._describe()
        self._return()

    def _return(self) -> None:
        self.lane.call(partial(read_board, self._project), self._list, self.failed.emit)

    def _list(self, board: Board | None) -> None:
        self._put_page_away()
        before = self.readers.currentRow() if self._chosen else -1
        self.readers.clear()
        self._standings = board.standings if board else []
        for standing in self._standings:
            item = QListWidgetItem(standing.reader, self.readers)
            item.setSizeHint(QSize(0, 2 * self.fontMetrics().height()))
            item.setForeground(QColor(theme.TEXT if standing.session else theme.DISABLED))
        # Preselect only if it cannot be the wrong person.
        unfinished = [place for place, one in enumerate(self._standings) if one.session]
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
        text = (
            "The other pages show names, outlines and pathology. A reader who sees them is no longer blinded."
        )
        confirm(self, text, "Leave", self.left.emit, title="Leave reader mode?")
