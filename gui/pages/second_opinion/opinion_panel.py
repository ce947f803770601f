"""A frozen model's opinion of one lesion, and the known lesions that are most like it."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem, QWidget

from sonocadx.engine.core.wording import NOTICE, count_of
from sonocadx.engine.frozen_model.opinion_tables import (
    INTERVAL_MEANING,
    members_chart,
    seen_sentence,
    sides_sentence,
    span,
    warnings,
)
from sonocadx.engine.frozen_model.score_image import Scored
from sonocadx.engine.frozen_model.similar_lesions import Similar
from sonocadx.engine.render.probability import chance, stated
from sonocadx.engine.study.frozen import FrozenModel
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import column, label, show_text
from sonocadx.gui.plots.chart import ChartView
from sonocadx.gui.viewer.view_strip import icon_of, pixmap_of
from sonocadx.gui.widgets.sharing import mark

THUMBNAIL = 96, 128


class OpinionPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scored: Scored | None = None
        self.prompt, self.probability = label(role="answer"), label(role="title")
        self.basis, self.interval = label(role="muted"), label(role="large")
        self.sides, self.seen, self.warnings = label(), label(role="muted"), label(role="warning")
        self.chart = ChartView(130)
        self.chart.setMaximumHeight(260)
        self._answer = (
            self.probability,
            self.basis,
            self.interval,
            self.warnings,
            self.chart,
            self.sides,
            self.seen,
        )
        self._meaning = label(INTERVAL_MEANING, "muted")
        self.setLayout(
            layout := column(self.prompt, *self._answer, self._meaning, None, label(NOTICE, "heading"))
        )
        layout.setStretchFactor(self.chart, 10)
        self.ask("")

    def ask(self, prompt: str) -> None:
        """In place of an opinion, so that an old one is never beside a new image."""
        self.scored = None
        show_text(self.prompt, prompt)
        for part in (*self._answer, self._meaning):
            part.hide()

    def show_opinion(self, model: FrozenModel, scored: Scored) -> None:
        self.scored, opinion = scored, scored.opinion
        self.prompt.hide()
        views = count_of(opinion.views, "simulated view" if scored.simulated else "view")
        show_text(self.probability, chance(opinion.probability))
        show_text(
            self.basis,
            f"Probability of malignancy at a prevalence of {stated(opinion.prevalence)}, from {views}.",
        )
        show_text(self.interval, f"Repeatability interval: {span(opinion)}")
        show_text(self.warnings, "\n".join(warnings(model, scored)))
        show_text(self.sides, sides_sentence(model, opinion))
        show_text(self.seen, seen_sentence(opinion))
        mark(self, simulated=scored.simulated or model.simulated)
        self.chart.draw(members_chart(opinion))
        self.chart.show()
        self._meaning.show()


class SimilarList(QListWidget):
    opened = Signal(str)
    """A lesion of the project."""

    def __init__(self) -> None:
        super().__init__()
        rows, columns = THUMBNAIL
        self.setAccessibleName("Most similar known lesions")
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setFlow(QListView.Flow.TopToBottom)
        self.setWrapping(False)
        self.setIconSize(QSize(columns, rows))
        self.setGridSize(QSize(columns + 56, rows + 2 * self.fontMetrics().height() + 10))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedWidth(self.gridSize().width() + 6)
        self.itemActivated.connect(self._open)

    def show_similar(self, similar: Sequence[Similar]) -> None:
        self.clear()
        for neighbour, lesion, pixels in similar:
            lines = [lesion or neighbour.name, f"{neighbour.label}, distance {neighbour.distance:.2f}"]
            item = QListWidgetItem("\n".join(lines + ["(not in this project)"] * (not lesion)), self)
            item.setForeground(QColor(theme.MALIGNANT if neighbour.label == "malignant" else theme.BENIGN))
            item.setToolTip(
                "The smaller the distance, the more alike the measurements."
                + " Double-click to open the lesion." * bool(lesion)
            )
            item.setSizeHint(self.gridSize())
            item.setData(Qt.ItemDataRole.UserRole, lesion)
            if pixels is not None:
                item.setIcon(icon_of(pixmap_of(pixels)))

    def _open(self, item: QListWidgetItem) -> None:
        if lesion := item.data(Qt.ItemDataRole.UserRole):
            self.opened.emit(lesion)
