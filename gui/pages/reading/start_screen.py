"""A reading room is the screen from which a reader starts a session, and to which they return."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QInputDialog, QPlainTextEdit, QStackedWidget

from sonocadx.engine.observer.caseload import Caseload
from sonocadx.engine.observer.progress import Standing
from sonocadx.engine.observer.session import Sitting
from sonocadx.engine.storage.project import Project
from sonocadx.gui.core.controls import button, column, label, panel, row
from sonocadx.gui.core.turns import Steps, take_turns
from sonocadx.gui.core.workers import Lane
from sonocadx.gui.pages.reading.page import ReadingPage

_DARKNESS = QColor("#0b0c0e")
_WHY_WAIT = "A case is shown again only after the study's gap, so that the last reading of it has faded."


class ReadingRoom(QStackedWidget):
    left = Signal()
    help_wanted = Signal()
    failed = Signal(object)

    def __init__(self, source: Project | Caseload, lane: Lane | None, simulated: bool, author: str) -> None:
        """An override is recorded under `author`."""
        super().__init__()
        self._source, self._simulated, self._author = source, simulated, author
        self.lane = lane or Lane(self)
        self.page: ReadingPage | None = None
        self._chosen: Standing | None = None
        self.due, self._why = label(role="large"), label(role="muted")
        self.start = button("Read (Enter)", self._start, "primary")
        self.override = button("&Override the gap…", self._ask_reason)
        self.briefing = QPlainTextEdit(readOnly=True)
        self.briefing.setAccessibleName("The researcher's briefing")
        self.briefing.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._briefing_card = panel(column(label("Before you begin", "large"), self.briefing), 520)
        self._choose(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        """A background from the style sheet would pass on to the buttons and fields."""
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), _DARKNESS)

    def _furnish(self, content: QBoxLayout, width: int) -> None:
        content.setSpacing(12)
        side_by_side = row(None, self._briefing_card, panel(content, width), None)
        side_by_side.setSpacing(36)
        self.addWidget(panel(column(None, side_by_side, None)))
        self._briefing_card.hide()

    def _brief(self, text: str) -> None:
        self.briefing.setPlainText(text)
        self.briefing.setMinimumHeight(min(120 + len(text) // 3 + 18 * text.count("\n"), 520))
        self._briefing_card.setVisible(bool(text))

    def _return(self) -> None:
        """Find out where the readers stand, then put the page away."""
        raise NotImplementedError

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.page:
            self.start.click()

    def save_draft(self) -> None:
        if self.page:
            self.page.save_draft()

    def shut(self) -> None:
        """This is called before the room goes away."""
        self.save_draft()

    def _choose(self, chosen: Standing | None) -> None:
        self._chosen = chosen
        self.due.setText(f"{chosen.due}." if chosen else "")
        self._why.setText(_WHY_WAIT if chosen and chosen.resume else "")
        self.start.setEnabled(bool(chosen and chosen.session and not chosen.resume))
        self.override.setVisible(bool(chosen and chosen.resume))

    def _put_page_away(self) -> None:
        if self.page:
            self.removeWidget(self.page)
            self.page.deleteLater()
            self.page = None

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
            sitting = Sitting(self._source, reader)
            if reason is not None:
                sitting.override_gap(self._author, reason)
            return sitting

        if self._chosen:
            self.lane.call(partial(sit, self._chosen.reader), self._read, self.failed.emit, owner=self)

    def _read(self, sitting: Sitting) -> None:
        if self.page is None:
            self.page = ReadingPage(sitting, self.lane, self._simulated)
            self.page.left.connect(self._return)
            self.page.help_wanted.connect(self.help_wanted)
            self.page.failed.connect(self.failed)
            take_turns(self.page, self._bring(self.page), first=True)

    def _bring(self, page: ReadingPage) -> Steps:
        self.addWidget(page)
        yield
        yield from page.views.prepare()
        self.setCurrentWidget(page)
        page.setFocus()
        yield
        page.begin()
