"""The case panel shows one lesion: its images, what the retrained models said, and its features."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.instability.cases import Feature
from sonocadx.engine.instability.figures import answers_chart
from sonocadx.engine.instability.results import Retrainings
from sonocadx.engine.instability.tables import case_finding, features_table
from sonocadx.engine.outlining.display import Display, display_lesion
from sonocadx.gui.core.controls import button, column, label, panel, row, scrolling
from sonocadx.gui.core.session import Session
from sonocadx.gui.plots.chart import ChartView
from sonocadx.gui.viewer.view_strip import ViewStrip
from sonocadx.gui.viewer.viewer import Viewer
from sonocadx.gui.widgets.text_table import TextTableView


class CasePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._lesion: str | None = None
        """It is empty for a case that has no images."""
        self._elsewhere: Callable[[str], list[Display]] | None = None
        self._displays: list[Display] = []
        self.title, self.finding = label(role="heading"), label()
        self.no_images = label("This lesion has no images in this project.", "muted")
        self.viewer, self.strip = Viewer(), ViewStrip(36, captions=False)
        self.figure, self.features = ChartView(85, narrow=True), TextTableView()
        self.edit = button("Edit", lambda: session.lesion_wanted.emit(self._lesion))
        self.edit.setToolTip("Open this lesion under Mark lesions.")
        self.viewer.setMinimumHeight(150)
        details = scrolling(panel(column(self.finding, self.features, self.figure, None)))
        heading = row(self.title, self.edit, grow=self.title)
        self.setLayout(layout := column(heading, self.viewer, self.strip, self.no_images, details))
        layout.setStretchFactor(self.viewer, 2)
        layout.setStretchFactor(details, 3)
        self.no_images.hide()
        self.strip.currentRowChanged.connect(self._draw_view)
        session.marks_changed.connect(self._load)

    def draw(
        self,
        retrainings: Retrainings,
        case: int,
        *,
        in_project: bool,
        features: Sequence[Feature] = (),
        scores: Floats | None = None,
        elsewhere: Callable[[str], list[Display]] | None = None,
    ) -> None:
        """Show a case, with the images of the project's lesion of that name if it is `in_project`.

        `scores` are all of its scores, where `retrainings` holds only the first. `elsewhere` loads the images
        of a lesion of another project.
        """
        name = retrainings.cases[case]
        self.title.setText(f"Lesion {name} · {retrainings.label(case)}")
        self.finding.setText(case_finding(retrainings, case))
        self.figure.draw(answers_chart(retrainings, case, scores))
        self.features.setVisible(bool(features))
        if features:
            self.features.draw(features_table(features))
        lesion = name if in_project or elsewhere else ""
        if (lesion, elsewhere) != (self._lesion, self._elsewhere):
            self._lesion, self._elsewhere = lesion, elsewhere
            self._load()

    def _load(self) -> None:
        if self._lesion is not None:
            images = self._elsewhere or partial(display_lesion, self._session.project)
            loading = partial(images, self._lesion)
            self._session.lane.call(loading, self._loaded, self._failed, owner=self)

    def _failed(self, error: Exception) -> None:
        self._loaded([])
        self._session.fail(error)

    def _loaded(self, displays: list[Display]) -> None:
        self._displays = displays
        self.strip.show_views(displays, 0)
        self.strip.setVisible(len(displays) > 1)
        self.viewer.setVisible(bool(displays))
        self.edit.setVisible(bool(displays) and not self._elsewhere)
        self.no_images.setVisible(not displays)
        self._draw_view()

    def _draw_view(self) -> None:
        self.viewer.show_view(self._displays[self.strip.currentRow()] if self._displays else None)
