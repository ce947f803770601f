"""Where the study stands, and the next step."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from sonocadx.engine.project.overview import Overview, Step, overview, with_staleness
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import button, column, label, panel, row, scrolling, set_style
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages import PAGES

_ACROSS = 4


class _Card(QFrame):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.state, self._tick = label(), label(wrap=False)
        self.open = button(PAGES[name].title, partial(session.page_wanted.emit, name), "link")
        self.open.setIcon(theme.icon(name, theme.BLUE))
        self.open.setCursor(Qt.CursorShape.PointingHandCursor)
        self._tick.setPixmap(theme.icon("done", theme.GREEN).pixmap(18))
        self._tick.setAccessibleName("Done")
        self._tick.hide()
        purpose = label(PAGES[name].purpose, "muted")
        self.setLayout(column(row(self.open, None, self._tick), purpose, None, self.state, margin=12))

    def draw(self, step: Step, is_next: bool) -> None:
        self.state.setText(step.state)
        self._tick.setVisible(step.done)
        set_style(self, "active", is_next)


class OverviewPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._next = session, "intake"
        self.advice, self.go = label(role="answer"), button("Go", self._go, "primary")
        self.cards = {name: _Card(session, name) for name in PAGES if name != "overview"}
        grid = QGridLayout()
        grid.setSpacing(10)
        for place, card in enumerate(self.cards.values()):
            grid.addWidget(card, *divmod(place, _ACROSS))
            grid.setColumnStretch(place % _ACROSS, 1)
            grid.setRowMinimumHeight(place // _ACROSS, 140)
        title = label(session.project.path.resolve().stem, "large")
        content = column(title, row(self.advice, self.go, grow=self.advice), grid, None, margin=16)
        content.setSpacing(14)
        (sheet := panel(content)).setMaximumWidth(1500)
        area = scrolling(sheet)
        area.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.setLayout(column(area))
        self.setFocusProxy(self.go)
        session.marks_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._session.lane.call(partial(overview, self._session.project), self._found, self._session.fail)

    def _found(self, found: Overview) -> None:
        session = self._session
        self._draw(found)
        if self.isVisible() and not session.jobs.running:
            job = with_staleness(found, session.project)
            session.jobs.start(job, self._draw, session.fail, gives_way=True)

    def _draw(self, found: Overview) -> None:
        self._next = found.next
        self.advice.setText(f"Next step. {found.steps[found.next].advice}")
        self.go.setText(f"Go to {PAGES[found.next].title}")
        for name, card in self.cards.items():
            card.draw(found.steps.get(name, Step("")), name == found.next)

    def _go(self) -> None:
        self._session.page_wanted.emit(self._next)
