"""The workspace holds an open project's pages. Each is built when first wanted, so that it opens fast."""

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QStackedWidget, QWidget

from sonocadx.engine.core.wording import count_of
from sonocadx.gui.core.controls import action, show_text
from sonocadx.gui.pages import HOME, PAGES, SECTIONS, pages_in
from sonocadx.gui.shell.navigation import Navigation
from sonocadx.gui.widgets.sharing import mark

if TYPE_CHECKING:
    from sonocadx.gui.core.session import Session


class Workspace(QStackedWidget):
    def __init__(self, session: "Session", first: str) -> None:
        """The window sets `navigation` beside the pages."""
        super().__init__()
        self.session, self.navigation = session, Navigation()
        self.simulated, self.damage = self.navigation.simulated, self.navigation.damage
        self._built: dict[str, QWidget] = {}
        action(self, PAGES[HOME].title, "Ctrl+1", partial(self.go_to, HOME))
        for number, section in enumerate(SECTIONS, 2):
            action(self, section, f"Ctrl+{number}", partial(self._show_section, section))
        self.navigation.chosen.connect(self.go_to)
        self.currentChanged.connect(self._page_changed)
        session.study_changed.connect(self._show_badges)
        session.failed.connect(self._show_badges)
        session.page_wanted.connect(self.go_to)
        session.model_wanted.connect(self._use_model)
        session.lesion_wanted.connect(self._annotate)
        self.show_page(first)

    @property
    def current(self) -> str:
        return next(name for name, page in self._built.items() if page is self.currentWidget())

    def page(self, name: str) -> Any:
        if name not in self._built:
            self._built[name] = page = PAGES[name].load()(self.session)
            self.addWidget(page)
        return self._built[name]

    def show_page(self, name: str) -> Any:
        self.setCurrentWidget(page := self.page(name))
        self.navigation.mark_current(name)
        if name == "annotate":
            page.viewer.setFocus()
        return page

    def go_to(self, name: str) -> None:
        """Show a page. Just after the launch it may still have to be imported, off the window's thread."""
        if PAGES[name].is_loaded:
            self.show_page(name)
            return
        session = self.session
        lane = session.lane if session.jobs.running else session.jobs.lane
        self.navigation.mark_current(name)
        lane.call(PAGES[name].load, lambda _: self._show_if_marked(name), session.fail, owner=self)

    def _show_if_marked(self, name: str) -> None:
        if self.navigation.marks(name):
            self.show_page(name)

    def _use_model(self, page: str, model: str) -> None:
        self.show_page(page).take_model(model)

    def _show_section(self, section: str) -> None:
        """Go to a section's first page or, from within it, to its next."""
        names = pages_in(section)
        place = names.index(self.current) + 1 if self.current in names else 0
        self.go_to(names[place % len(names)])

    def _page_changed(self, place: int) -> None:
        if place >= 0:
            self.navigation.mark_current(self.current)
            self._show_badges()

    def _show_badges(self) -> None:
        project = self.session.project
        mark(self, simulated=project.study.simulated)
        self.simulated.setVisible(project.study.simulated)
        show_text(self.damage, count_of(len(project.damaged), "damaged file") if project.damaged else "")

    def _annotate(self, lesion: str) -> None:
        page = self.show_page("annotate")
        if lesion:
            page.show_lesion(lesion)
