"""The home page says where the study stands, and what the next step is."""

from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from sonocadx.engine.project.overview import Overview, Step, overview, with_staleness
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import button, column, label, panel, row, scrolling, set_style
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages import CASES, MODELS, OPINION, PAGES, PUBLISH, READERS, pages_in

_COLUMNS = ((CASES, OPINION), (READERS, PUBLISH), (MODELS,))


class _Card(QFrame):
    """A card leads to one page, and says how far its work has come."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._purpose = PAGES[name].purpose
        self.state, self._tick = label(self._purpose, "muted"), label(wrap=False)
        self.open = button(PAGES[name].title, partial(session.page_wanted.emit, name), "link")
        self.open.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip(self._purpose)
        self._tick.setAccessibleName("Done")
        self._tick.hide()
        self._draw_tick()
        self.setLayout(layout := column(row(self.open, None, self._tick), self.state, margin=9))
        layout.setSpacing(1)

    def _draw_tick(self) -> None:
        self._tick.setPixmap(theme.icon("done", theme.GREEN).pixmap(16))

    def changeEvent(self, event: QEvent) -> None:
        if theme.changed(event):
            self._draw_tick()

    def draw(self, step: Step, is_next: bool) -> None:
        self.state.setText(step.state or self._purpose)
        self._tick.setVisible(step.done)
        set_style(self, "active", is_next)


class OverviewPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._next = session, "intake"
        self.advice, self.go = label(role="answer"), button("Go", self._go, "primary")
        self.cards = {name: _Card(session, name) for name, page in PAGES.items() if page.section}
        columns = row()
        for sections in _COLUMNS:
            down = column()
            for section in sections:
                down.addWidget(label(section, "heading"))
                for name in pages_in(section):
                    down.addWidget(self.cards[name])
                down.addSpacing(10)
            down.addStretch(1)
            down.setSpacing(6)
            columns.addLayout(down, 1)
        title = label(session.project.path.resolve().stem, "large")
        content = column(title, row(self.advice, self.go, grow=self.advice), columns, grow=columns, margin=16)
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
            session = self._session
            session.lane.call(partial(overview, session.project), self._found, session.fail, owner=self)

    def _found(self, found: Overview) -> None:
        session = self._session
        self._draw(found)
        if self.isVisible() and not session.jobs.running:
            job = with_staleness(found, session.project)
            session.jobs.start(job, self._draw, session.fail, gives_way=True, owner=self)

    def _draw(self, found: Overview) -> None:
        self._next = found.next
        self.advice.setText(f"Next step. {found.steps[found.next].advice}")
        self.go.setText(f"Go to {PAGES[found.next].title}")
        for name, card in self.cards.items():
            card.draw(found.steps.get(name, Step("")), name == found.next)

    def _go(self) -> None:
        self._session.page_wanted.emit(self._next)
