"""What a reader sees in place of the other pages: a list of readers, then the reading page."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QInputDialog, QListWidget, QMessageBox, QStackedWidget

from sonocadx.engine.reports.board import Board, Standing, read_board
from sonocadx.engine.wording import SIMULATED
from sonocadx.engine.workflows.blinded import Sitting
from sonocadx.gui.pages.reading import ReadingPage
from sonocadx.gui.session import Session
from sonocadx.gui.widgets.parts import button, column, label, panel, row

_WHY_WAIT = "A case is shown again only after the study's gap, so that the last reading of it has faded."


class ReaderMode(QStackedWidget):
    left = Signal()
    help_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._standings: list[Standing] = []
        self.page: ReadingPage | None = None
        self.readers, self.due, self._why = QListWidget(), label(role="large"), label(role="muted")
        self.start = button("Read (Enter)", self._start, "primary")
        self.override = button("&Override the gap…", self._ask_reason)
        self.readers.setSpacing(5)
        self.readers.setFixedHeight(220)
        self.due.setMinimumHeight(3 * self.due.fontMetrics().height())
        content = column(
            label("Who is reading?", "title"),
            label(SIMULATED * session.project.study.simulated, "muted"),
            *(self.readers, self.due, self._why),
            row(self.start, self.override, None, button("&Leave reader mode…", self._ask_to_leave)),
        )
        content.setSpacing(12)
        self.addWidget(panel(column(None, row(None, panel(content, 560), None), None)))
        self.setProperty("role", "room")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.readers.itemSelectionChanged.connect(self._describe)
        self.readers.itemDoubleClicked.connect(self.start.click)
        self._describe()
        self._return()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.page:
            self.start.click()

    def save_draft(self) -> None:
        if self.page:
            self.page.save_draft()

    @property
    def _chosen(self) -> Standing | None:
        return next((self._standings[index.row()] for index in self.readers.selectedIndexes()), None)

    def _return(self) -> None:
        self._session.lane.call(partial(read_board, self._session.project), self._list, self._session.fail)

    def _list(self, board: Board | None) -> None:
        if self.page:
            self.removeWidget(self.page)
            self.page.deleteLater()
            self.page = None
        before = self.readers.currentRow() if self._chosen else -1
        self.readers.clear()
        self._standings = board.standings if board else []
        self.readers.addItems([one.reader for one in self._standings])
        # Preselect only if it cannot be the wrong person.
        unfinished = [place for place, one in enumerate(self._standings) if one.session]
        self.readers.setFocus()
        self.readers.setCurrentRow(unfinished[0] if before < 0 and len(unfinished) == 1 else before)

    def _describe(self) -> None:
        chosen = self._chosen
        self.due.setText(f"{chosen.due}." if chosen else "Choose your name.")
        self._why.setText(_WHY_WAIT if chosen and chosen.resume else "")
        self.start.setEnabled(bool(chosen and chosen.session and not chosen.resume))
        self.override.setVisible(bool(chosen and chosen.resume))

    def _ask_to_leave(self) -> None:
        buttons = QMessageBox.StandardButton
        text = (
            "The other pages show names, outlines and pathology. A reader who sees them is no longer blinded."
        )
        box = QMessageBox(QMessageBox.Icon.Warning, "Leave reader mode?", text, buttons.Cancel, self)
        box.addButton("Leave", QMessageBox.ButtonRole.AcceptRole).clicked.connect(self.left)
        box.setDefaultButton(buttons.Cancel)
        box.finished.connect(box.deleteLater)
        box.open()

    def _ask_reason(self) -> None:
        dialog = QInputDialog(self)
        dialog.setWindowTitle("Override the gap")
        dialog.setLabelText(
            "The override is recorded, and early answers are marked.\nWhy read before the gap has passed?"
        )
        dialog.textValueSelected.connect(self._start)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _start(self, reason: str | None = None) -> None:
        def sit(reader: str) -> Sitting:
            sitting = Sitting(self._session.project, reader)
            if reason is not None:
                sitting.override_gap(self._session.annotator.author, reason)
            return sitting

        if self._chosen:
            self._session.lane.call(partial(sit, self._chosen.reader), self._read, self._session.fail)

    def _read(self, sitting: Sitting) -> None:
        if self.page is None:
            self.page = ReadingPage(sitting, self._session.lane, self._session.project.study.simulated)
            self.page.left.connect(self._return)
            self.page.help_wanted.connect(self.help_wanted)
            self.page.failed.connect(self._session.fail)
            self.setCurrentIndex(self.addWidget(self.page))
            self.page.setFocus()
