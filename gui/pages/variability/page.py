"""This page shows where the variability comes from, with any lesion's outlines on its scans."""

from functools import partial
from itertools import cycle

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QListWidget, QListWidgetItem, QSpinBox, QWidget

from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.variability.analysis import VARIABILITY
from sonocadx.engine.variability.clicks import CLICK_COLOURS, Overlay
from sonocadx.engine.variability.results import Sources
from sonocadx.engine.variability.run import lesion_overlays
from sonocadx.engine.variability.settings import (
    DEFAULT_JITTER_MM,
    MAX_CLICKS,
    MAX_JITTER_MM,
    MAX_STARTS,
    MIN_JITTER_MM,
    Settings,
)
from sonocadx.engine.variability.tables import lesion_sentence, most_variable_first
from sonocadx.gui.analysis.more_settings import MoreSettings
from sonocadx.gui.analysis.outcome_view import OutcomeView
from sonocadx.gui.analysis.page import AnalysisPage
from sonocadx.gui.analysis.parts import SettingsForm
from sonocadx.gui.analysis.subgroup_fields import SubgroupFields
from sonocadx.gui.analysis.training_fields import TrainingFields
from sonocadx.gui.core.controls import column, label, row, titled_fields
from sonocadx.gui.core.session import Session
from sonocadx.gui.viewer.outlines_viewer import OutlinesViewer

_INTRO = (
    "Why does the computer's output for a lesion vary?\n\nPress Run. Each view is outlined and scored again, "
    "from the readers' own clicks or from clicks moved by a set distance.\nThe variance is then split "
    "into training set, random start, click and view, and set against what the readers found hard."
)


class VariabilityForm(SettingsForm[Settings]):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.more = more = MoreSettings(self)
        self.training, self.source = TrainingFields(Settings.training_sets, more), QComboBox()
        self.source.addItems(["The readers' own", "Moved at random"])
        self.jitter = QDoubleSpinBox(
            minimum=MIN_JITTER_MM,
            maximum=MAX_JITTER_MM,
            value=DEFAULT_JITTER_MM,
            singleStep=0.25,
            suffix=" mm",
        )
        self.clicks = QSpinBox(minimum=2, maximum=MAX_CLICKS, value=Settings.clicks)
        self.starts = QSpinBox(minimum=2, maximum=MAX_STARTS, value=Settings.starts)
        more.add("Clicks in each view", self.clicks, "How many moved clicks each view gets.")
        more.add("Random starts", self.starts, "How often the network is trained anew on each set.")
        self.subgroups = SubgroupFields(session)
        fields = titled_fields(
            ("Clicks", self.source, "Those of the reading sessions, or the mark moved in random directions."),
            ("Moved by", self.jitter, "How far each click is moved from the mark."),
            *self.training.titled,
        )
        self.setLayout(column(fields, more.beside(self.subgroups)))
        for box in (self.source, self.training.classifier):
            box.currentIndexChanged.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        for field in (self.jitter, self.clicks):
            field.setEnabled(bool(self.source.currentIndex()))
        self.starts.setEnabled(self.training.values()["classifier"] == "bnn")

    def settings(self) -> Settings:
        jitter = self.jitter.value() if self.source.currentIndex() else None
        return Settings(
            jitter_mm=jitter,
            clicks=self.clicks.value(),
            training_sets=self.training.sets.value(),
            starts=self.starts.value(),
            where=self.subgroups.where,
            by=self.subgroups.by,
            **self.training.values(),
        )

    def restore(self, settings: Settings) -> None:
        self.source.setCurrentIndex(0 if settings.jitter_mm is None else 1)
        self.jitter.setValue(settings.jitter_mm or DEFAULT_JITTER_MM)
        self.clicks.setValue(settings.clicks)
        self.starts.setValue(settings.starts)
        self.subgroups.restore(settings.where, settings.by)
        self.training.restore(settings.recipe())
        self.more.summarise()


class OverlayPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._outcome: Outcome | None = None
        self._overlays: list[Overlay] = []
        self._wanted = ""
        self.lesion, self.views, self.about = QComboBox(), QComboBox(), label(role="muted")
        self.lesion.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.lesion.setAccessibleName("Lesion, the most variable first")
        self.views.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.views.setAccessibleName("View")
        self.viewer, self.legend = OutlinesViewer("The outline from each click"), QListWidget()
        self.legend.setAccessibleName("Each click, with its output")
        self.legend.setFlow(QListWidget.Flow.LeftToRight)
        self.legend.setWrapping(True)
        self.legend.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.legend.setFixedHeight(6 * self.fontMetrics().height() + 12)
        choice = row(self.lesion, self.views, grow=self.lesion)
        heading = label("Outline and output from each click", "heading")
        self.setLayout(column(heading, choice, self.viewer, self.legend, self.about, grow=self.viewer))
        self.lesion.currentIndexChanged.connect(self._load)
        self.views.currentIndexChanged.connect(self._draw)

    def show_outcome(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self.lesion.clear()
        self.lesion.addItems([lesion["case"] for lesion in most_variable_first(outcome.document)])

    def pick(self, place: int) -> None:
        if self._outcome:
            self.lesion.setCurrentText(self._outcome.document["lesions"][place]["case"])

    def _load(self) -> None:
        if self._outcome and (name := self.lesion.currentText()):
            self.about.setText(lesion_sentence(self._outcome.document, name))
            self._loaded(name, [])
            work = partial(self._outline, self._outcome, name)
            self._wanted = name
            self._session.lane.call(work, partial(self._loaded, name), self._session.fail, owner=self)

    def _outline(self, outcome: Outcome, name: str) -> list[Overlay]:
        """Outline a lesion off the window's thread, unless it was only scrolled past."""
        return lesion_overlays(self._session.project, outcome, name) if name == self._wanted else []

    def _loaded(self, name: str, overlays: list[Overlay]) -> None:
        if name == self.lesion.currentText():
            self._overlays = overlays
            self.views.clear()
            self.views.addItems(
                [f"View {number} of {len(overlays)}" for number in range(1, len(overlays) + 1)]
            )

    def _draw(self, place: int) -> None:
        self.legend.clear()
        if place < 0:
            self.viewer.blank()
            return
        _, scan, clicks, outlines = self._overlays[place]
        drawn = list(zip((click.point for click in clicks), outlines, cycle(CLICK_COLOURS)))
        self.viewer.show_scan(scan, scan.spacing_at(clicks[0].point))
        self.viewer.show_outlines(drawn)
        self.viewer.close_in()
        for click, colour in zip(clicks, cycle(CLICK_COLOURS)):
            swatch = QPixmap(10, 10)
            swatch.fill(QColor(colour))
            self.legend.addItem(QListWidgetItem(QIcon(swatch), f"{click.by}  "))


class VariabilityPage(AnalysisPage[Settings, Sources]):
    def __init__(self, session: Session) -> None:
        super().__init__(session, VARIABILITY, VariabilityForm(session), view := OutcomeView(), _INTRO)
        self.overlays = OverlayPanel(session)
        self.body.setStretch(0, 7)
        self.body.addWidget(self.overlays, 3)
        self.overlays.hide()
        self.shown.connect(self.overlays.show)
        self.shown.connect(lambda result: self.overlays.show_outcome(result.outcome))
        view.picked.connect(self.overlays.pick)
