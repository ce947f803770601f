"""The pages of an open project."""

from functools import partial

from PySide6.QtWidgets import QTabWidget

from sonocadx.engine.wording import SIMULATED
from sonocadx.gui.kernels import Kernels
from sonocadx.gui.pages.analyse import AnalysePage
from sonocadx.gui.pages.annotate import AnnotatePage
from sonocadx.gui.pages.intake import ImportPage
from sonocadx.gui.pages.observers import ObserversPage
from sonocadx.gui.session import Session
from sonocadx.gui.widgets.parts import action, label, panel, row


class Workspace(QTabWidget):
    def __init__(self, session: Session, kernels: Kernels) -> None:
        super().__init__()
        self.session = session
        self.intake, self.annotate = ImportPage(session), AnnotatePage(session)
        self.analyse = AnalysePage(session, kernels)
        self.observers = ObserversPage(session)
        pages = {
            "Import": self.intake,
            "Annotate": self.annotate,
            "Repeatability": self.analyse,
            "Readers": self.observers,
        }
        for title, page in pages.items():
            place = self.addTab(page, title)
            action(self, f"Go to {title}", f"Ctrl+{place + 1}", partial(self.setCurrentIndex, place))
        reason = session.project.read_only
        self.simulated = label(SIMULATED, "badge", wrap=False)
        badges = [label(f"Read-only: {reason}", "badge", wrap=False)] if reason else []
        self.setCornerWidget(panel(row(*badges, self.simulated, margin=4)))
        self.intake.annotate_wanted.connect(self._annotate)
        self.analyse.edit_wanted.connect(self._annotate)
        session.study_changed.connect(self._show_badge)
        self._show_badge()
        if session.project.study.views:
            self.setCurrentWidget(self.annotate)

    def _show_badge(self) -> None:
        self.simulated.setVisible(self.session.project.study.simulated)

    def _annotate(self, lesion: str = "") -> None:
        self.setCurrentWidget(self.annotate)
        self.annotate.viewer.setFocus()
        if lesion:
            self.annotate.show_lesion(lesion)
