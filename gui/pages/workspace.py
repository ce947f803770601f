"""The pages of an open project. Each is imported and built when first wanted, so a project opens at once."""

from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTabWidget, QWidget

from sonocadx.engine.wording import SIMULATED
from sonocadx.gui.session import Session
from sonocadx.gui.widgets.parts import action, label, panel, row

# Each page's module in this folder, with its title and its class, which takes the session.
PAGES = {
    "intake": ("Import", "ImportPage"),
    "annotate": ("Annotate", "AnnotatePage"),
    "analyse": ("Repeatability", "AnalysePage"),
    "observers": ("Readers", "ObserversPage"),
    "agreement": ("Agreement", "AgreementPage"),
    "export": ("Export", "ExportPage"),
    "planner": ("Planner", "PlannerPage"),
    "variability": ("Variability", "VariabilityPage"),
    "opinion": ("Second opinion", "OpinionPage"),
    "aided": ("Aided reading", "AidedPage"),
    "report": ("Report", "ReportPage"),
    "history": ("History", "HistoryPage"),
}
PAGES = {name: page for name, page in PAGES.items() if find_spec(f"{__package__}.{name}")}


class Workspace(QTabWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._built: dict[str, QWidget] = {}
        for name, (title, _) in PAGES.items():
            place = self.addTab(QWidget(), title)
            action(self, f"Go to {title}", f"Ctrl+{place + 1}" * (place < 9), partial(self.show_page, name))
        reason = session.project.read_only
        self.simulated = label(SIMULATED, "badge", wrap=False)
        badges = [label(f"Read-only: {reason}", "badge", wrap=False)] if reason else []
        self.setCornerWidget(panel(row(*badges, self.simulated, margin=4)))
        self.currentChanged.connect(lambda place: self.page(list(PAGES)[place]))
        session.study_changed.connect(self._show_badge)
        session.page_wanted.connect(self.show_page)
        session.lesion_wanted.connect(self._annotate)
        self._show_badge()
        self.show_page("annotate" if session.project.study.views else "intake")

    def page(self, name: str) -> Any:
        if name not in self._built:
            title, kind = PAGES[name]
            self._built[name] = page = getattr(import_module(f"{__package__}.{name}"), kind)(self.session)
            place, current = list(PAGES).index(name), self.currentIndex()
            with QSignalBlocker(self):
                self.insertTab(place, page, title)
                stand_in = self.widget(place + 1)
                self.removeTab(place + 1)
                self.setCurrentIndex(current)
            if stand_in:
                stand_in.deleteLater()
        return self._built[name]

    def show_page(self, name: str) -> Any:
        self.setCurrentWidget(page := self.page(name))
        return page

    def _show_badge(self) -> None:
        self.simulated.setVisible(self.session.project.study.simulated)

    def _annotate(self, lesion: str) -> None:
        page = self.show_page("annotate")
        page.viewer.setFocus()
        if lesion:
            page.show_lesion(lesion)
