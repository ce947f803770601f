"""One case of a run: its images and outlines, its features, and how its output varied."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sonocadx.engine.outlining.display import Display, display_lesion
from sonocadx.engine.repeatability.case_note import case_note
from sonocadx.engine.repeatability.figures import output_chart
from sonocadx.gui.core.controls import button, column, label, row, scrolling, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.plots.base import Shown
from sonocadx.gui.plots.chart import ChartView
from sonocadx.gui.viewer.view_strip import ViewStrip
from sonocadx.gui.viewer.viewer import Viewer


class CasePanel(QWidget):
    edit_wanted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: Shown | None = None
        self._lesion: str | None = None
        """Empty for a case that has no images."""
        self._displays: list[Display] = []
        self.title, self.note = label(role="heading"), label(role="muted")
        self.viewer, self.strip = Viewer(), ViewStrip(36, captions=False)
        self.figure = ChartView(85, narrow=True)
        self.edit = button("Edit", lambda: self.edit_wanted.emit(self._lesion))
        self.edit.setToolTip("Open this lesion on the Annotate page.")
        self.viewer.setMinimumHeight(170)
        figure = scrolling(self.figure)  # Five classifiers do not fit.
        figure.setMinimumHeight(260)
        layout = column(
            row(self.title, self.edit, grow=self.title), self.viewer, self.strip, self.note, figure
        )
        layout.setStretchFactor(self.viewer, 4)
        layout.setStretchFactor(figure, 5)
        self.setLayout(layout)
        self.strip.currentRowChanged.connect(self._draw_view)
        session.marks_changed.connect(self._load)

    def draw(self, shown: Shown) -> None:
        self._shown, run = shown, shown.results.run
        self.title.setText(f"Case {run.table.cases[shown.case]} · {run.table.label(shown.case)}")
        self.figure.draw(output_chart(*shown), run.table.simulated)
        lesion = run.table.cases[shown.case] if run.info.source == "project" else ""
        if lesion != self._lesion:
            self._lesion = lesion
            self._load()
        elif not lesion or (self.viewer.display and self.viewer.display.view.lesion == lesion):
            self._describe()

    def _load(self) -> None:
        if (lesion := self._lesion) is not None:
            project = self._session.project
            self._session.lane.call(lambda: display_lesion(project, lesion), self._loaded, self._failed)

    def _failed(self, error: Exception) -> None:
        self._loaded([])
        self._session.fail(error)

    def _loaded(self, displays: list[Display]) -> None:
        self._displays = displays
        self.strip.show_views(displays, 0)
        self.strip.setVisible(len(displays) > 1)
        for widget in (self.viewer, self.edit):
            widget.setVisible(bool(displays))
        self._draw_view()

    def _draw_view(self) -> None:
        self.viewer.show_view(self._displays[self.strip.currentRow()] if self._displays else None)
        self._describe()

    def _describe(self) -> None:
        if shown := self._shown:
            show_text(
                self.note, case_note(shown.results.run, shown.case, self._displays, self.viewer.display)
            )
