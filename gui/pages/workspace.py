"""The pages of an open project. Each is built when it is first wanted, so that a project opens at once."""

from functools import cached_property, partial
from typing import TypeVar

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from sonocadx.engine.wording import SIMULATED
from sonocadx.gui.kernels import Kernels
from sonocadx.gui.pages.agreement import AgreementPage
from sonocadx.gui.pages.analyse import AnalysePage
from sonocadx.gui.pages.annotate import AnnotatePage
from sonocadx.gui.pages.export import ExportPage
from sonocadx.gui.pages.intake import ImportPage
from sonocadx.gui.pages.observers import ObserversPage
from sonocadx.gui.session import Session
from sonocadx.gui.widgets.parts import action, label, panel, row

Page = TypeVar("Page", bound=QWidget)

# Each page's attribute and title.
_PAGES = {
    "intake": "Import",
    "annotate": "Annotate",
    "analyse": "Repeatability",
    "observers": "Readers",
    "agreement": "Agreement",
    "export": "Export",
}


class Workspace(QTabWidget):
    reading_wanted = Signal()

    def __init__(self, session: Session, kernels: Kernels) -> None:
        super().__init__()
        self.session, self._kernels = session, kernels
        for title in _PAGES.values():
            place = self.addTab(QWidget(), title)
            action(self, f"Go to {title}", f"Ctrl+{place + 1}", partial(self.setCurrentIndex, place))
        reason = session.project.read_only
        self.simulated = label(SIMULATED, "badge", wrap=False)
        badges = [label(f"Read-only: {reason}", "badge", wrap=False)] if reason else []
        self.setCornerWidget(panel(row(*badges, self.simulated, margin=4)))
        self.currentChanged.connect(lambda place: getattr(self, list(_PAGES)[place]))
        session.study_changed.connect(self._show_badge)
        self._show_badge()
        self.setCurrentWidget(self.annotate if session.project.study.views else self.intake)

    @cached_property
    def intake(self) -> ImportPage:
        page = ImportPage(self.session)
        page.annotate_wanted.connect(self._annotate)
        return self._place("intake", page)

    @cached_property
    def annotate(self) -> AnnotatePage:
        return self._place("annotate", AnnotatePage(self.session))

    @cached_property
    def analyse(self) -> AnalysePage:
        page = AnalysePage(self.session, self._kernels)
        page.edit_wanted.connect(self._annotate)
        return self._place("analyse", page)

    @cached_property
    def observers(self) -> ObserversPage:
        page = ObserversPage(self.session)
        page.reading_wanted.connect(self.reading_wanted)
        return self._place("observers", page)

    @cached_property
    def agreement(self) -> AgreementPage:
        return self._place("agreement", AgreementPage(self.session))

    @cached_property
    def export(self) -> ExportPage:
        return self._place("export", ExportPage(self.session))

    def _place(self, name: str, page: Page) -> Page:
        place, current = list(_PAGES).index(name), self.currentIndex()
        with QSignalBlocker(self):
            self.insertTab(place, page, _PAGES[name])
            stand_in = self.widget(place + 1)
            self.removeTab(place + 1)
            self.setCurrentIndex(current)
        if stand_in:
            stand_in.deleteLater()
        return page

    def _show_badge(self) -> None:
        self.simulated.setVisible(self.session.project.study.simulated)

    def _annotate(self, lesion: str = "") -> None:
        self.setCurrentWidget(self.annotate)
        self.annotate.viewer.setFocus()
        if lesion:
            self.annotate.show_lesion(lesion)
