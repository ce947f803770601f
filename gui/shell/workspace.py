"""The workspace holds an open project's pages. Each is built when first wanted, so that it opens fast."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QStackedWidget, QWidget
from shiboken6 import isValid

from sonocadx.engine.core.wording import count_of
from sonocadx.gui.core.controls import action, show_text
from sonocadx.gui.core.turns import Steps, take_turns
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
        self._aside = QWidget()
        self.destroyed.connect(self._aside.deleteLater)
        self.current = self._wanted = first
        action(self, PAGES[HOME].title, "Ctrl+1", partial(self.go_to, HOME))
        for number, section in enumerate(SECTIONS, 2):
            action(self, section, f"Ctrl+{number}", partial(self._show_section, section))
        self.navigation.chosen.connect(self.go_to)
        session.study_changed.connect(self._show_badges)
        session.failed.connect(self._show_badges)
        session.page_wanted.connect(self.go_to)
        session.model_wanted.connect(self._use_model)
        session.lesion_wanted.connect(self._annotate)
        self._show_badges()
        self.go_to(first)

    def page(self, name: str) -> Any:
        if self.indexOf(page := self._build(name)) < 0:
            self.addWidget(page)
        return page

    def _build(self, name: str) -> QWidget:
        if name not in self._built:
            self._built[name] = PAGES[name].load()(self.session)
        return self._built[name]

    def show_page(self, name: str) -> Any:
        self.current = self._wanted = name
        self.setCurrentWidget(page := self.page(name))
        self.navigation.mark_current(name)
        self._show_badges()
        if name == "annotate":
            page.viewer.setFocus()
        return page

    def go_to(self, name: str) -> None:
        """Show a page without stalling the window. Just after the launch it may still have to be imported."""
        session, self._wanted = self.session, name
        self.navigation.mark_current(name)
        if name in self._built:
            self.show_page(name)
        elif PAGES[name].is_loaded:
            take_turns(self, self._arrive(name), first=True)
        else:
            lane = session.lane if session.jobs.running else session.jobs.lane
            lane.call(PAGES[name].load, lambda _: self.go_to(self._wanted), session.fail, owner=self)

    def _arrive(self, name: str) -> Steps:
        self._build(name)
        yield
        self.page(name)
        yield
        if name == self._wanted:
            self.show_page(name)

    def set_pages_aside(self, then: Callable[[], object]) -> None:
        """Call `then` with no page in the window. Each comes back when it is shown, the current one at once.

        A new style sheet restyles all that is in the window in one go, which for every page takes a second.
        """
        take_turns(self._aside, self._without_pages(then), first=True)

    def _without_pages(self, then: Callable[[], object]) -> Steps:
        focused = self.window().focusWidget()
        self.setFocus()  # Or it would pass to the list of pages, which would then choose its first.
        for name in sorted(self._built, key=lambda name: name == self.current):
            self._built[name].setParent(self._aside)
            yield
        then()
        yield
        yield from self._arrive(self._wanted)
        if focused and isValid(focused) and focused.isVisible():
            focused.setFocus()

    def _use_model(self, page: str, model: str) -> None:
        self.show_page(page).take_model(model)

    def _show_section(self, section: str) -> None:
        """Go to a section's first page or, from within it, to its next."""
        names = pages_in(section)
        place = names.index(self._wanted) + 1 if self._wanted in names else 0
        self.go_to(names[place % len(names)])

    def _show_badges(self) -> None:
        project = self.session.project
        for holder in (self, self._aside):
            mark(holder, simulated=project.study.simulated)
        self.simulated.setVisible(project.study.simulated)
        show_text(self.damage, count_of(len(project.damaged), "damaged file") if project.damaged else "")

    def _annotate(self, lesion: str) -> None:
        page = self.show_page("annotate")
        if lesion:
            page.show_lesion(lesion)
