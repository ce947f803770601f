"""The pages of an open project. Each is built when first wanted, so a project opens at once."""

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from sonocadx.engine.core.wording import SIMULATED, count_of
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import action, label, panel, row, show_text
from sonocadx.gui.pages import PAGES
from sonocadx.gui.widgets.sharing import mark

if TYPE_CHECKING:
    from sonocadx.gui.core.session import Session


_ROOM_FOR_ICONS = 1560


class Workspace(QTabWidget):
    def __init__(self, session: "Session", first: str = "") -> None:
        super().__init__()
        self.session = session
        self._built: dict[str, QWidget] = {}
        self.tabBar().setAccessibleName("Pages")
        for place, (name, page) in enumerate(PAGES.items()):
            self.addTab(QWidget(), page.title)
            keys = f"Ctrl+{(place + 1) % 10}" * (place < 10)
            action(self, page.title, keys, partial(self.show_page, name)).setIcon(theme.icon(name))
        self.simulated, self.damage = label(SIMULATED, "badge", wrap=False), label("", "badge", wrap=False)
        self.damage.setToolTip("The History page names them, and says what to do.")
        self.setCornerWidget(panel(row(self.damage, self.simulated, margin=4)))
        self.currentChanged.connect(lambda _: self.show_page(self.current))
        session.study_changed.connect(self._show_badges)
        session.failed.connect(self._show_badges)
        session.page_wanted.connect(self.show_page)
        session.lesion_wanted.connect(self._annotate)
        self.show_page(first or ("overview" if session.project.study.views else "intake"))

    @property
    def current(self) -> str:
        return list(PAGES)[self.currentIndex()]

    def page(self, name: str) -> Any:
        if name not in self._built:
            kind = PAGES[name].load()
            self._built[name] = page = kind(self.session)
            place, current = list(PAGES).index(name), self.currentIndex()
            with QSignalBlocker(self):
                self.insertTab(place, page, PAGES[name].title)
                stand_in = self.widget(place + 1)
                self.removeTab(place + 1)
                self.setCurrentIndex(current)
            if stand_in:
                stand_in.deleteLater()
            self._dress_tabs()
        return self._built[name]

    def show_page(self, name: str) -> Any:
        self.setCurrentWidget(page := self.page(name))
        self._show_badges()
        if name == "annotate":
            page.viewer.setFocus()
        return page

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._dress_tabs()
        super().resizeEvent(event)

    def _dress_tabs(self) -> None:
        for place, (page, go_to) in enumerate(zip(PAGES.values(), self.actions(), strict=True)):
            self.setTabIcon(place, go_to.icon() if self.width() >= _ROOM_FOR_ICONS else QIcon())
            self.setTabToolTip(place, page.purpose)

    def _show_badges(self) -> None:
        project = self.session.project
        mark(self, simulated=project.study.simulated)
        self.simulated.setVisible(project.study.simulated)
        show_text(self.damage, count_of(len(project.damaged), "damaged file") * bool(project.damaged))

    def _annotate(self, lesion: str) -> None:
        page = self.show_page("annotate")
        if lesion:
            page.show_lesion(lesion)
