"""One click on an image gives a frozen model's opinion of the lesion."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFileDialog, QWidget

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.frozen_model.opinion import Scorer
from sonocadx.engine.frozen_model.score_image import (
    Outlined,
    Picture,
    Scored,
    Sight,
    click_on,
    clicked_again,
    lesion_sights,
    open_picture,
    score_sights,
)
from sonocadx.engine.frozen_model.similar_lesions import Similar, similar_lesions
from sonocadx.engine.project.demo import new_simulated_image
from sonocadx.engine.study.frozen import FrozenModel
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.clicks import MAX_SPACING_MM, MIN_SPACING_MM
from sonocadx.gui.core import theme
from sonocadx.gui.core.controls import button, column, label, row, scrolling
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.second_opinion.opinion_panel import THUMBNAIL, OpinionPanel, SimilarList
from sonocadx.gui.viewer.outlines_viewer import OutlinesViewer
from sonocadx.gui.widgets.file_choice import choose
from sonocadx.imaging.geometry import Point, Spacing
from sonocadx.imaging.scan import Scan

_MOST_VIEWS = 12
_OPEN = "Open an image or drop one here, or choose a lesion of this project."
_CLICK = "Click the lesion's centre."


class ScoringTab(QWidget):
    """Nothing that is done here is stored: a click moves no mark of the project."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._prevalence, self._simulations = session, 0.5, 0
        self._model: FrozenModel | None = None
        self.sights: list[Sight] = []
        self._lesion = self._title = self._truth = ""
        # An answer that was asked for under an earlier number is out of date.
        self._opened = self._asked = 0
        self.lesion, self.view = QComboBox(placeholderText="A lesion of this project"), QComboBox()
        self.lesion.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.lesion.setMinimumContentsLength(20)
        self.view.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.pixel = QDoubleSpinBox(decimals=3, maximum=MAX_SPACING_MM, singleStep=0.02)
        self.pixel.setKeyboardTracking(False)
        self.pixel.setSpecialValueText("Pixel size: not known")
        self.pixel.setPrefix("Pixel size: ")
        self.pixel.setSuffix(" mm")
        for field, name in ((self.lesion, "Lesion"), (self.view, "View"), (self.pixel, "Pixel size")):
            field.setAccessibleName(name)
        self.simulate = button("New simulated image", self._simulate)
        browse = button("Open images…", self._browse)
        browse.setToolTip("DICOM or pictures. Several are taken as views of one lesion.")
        self.viewer, self.panel, self.similar = OutlinesViewer("The image"), OpinionPanel(), SimilarList()
        self.viewer.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.viewer.setAcceptDrops(False)  # It would keep a dropped file from the page.
        self.title, self.problem, side = label(role="muted"), label(role="warning"), scrolling(self.panel)
        side.setFixedWidth(390)
        tools = row(browse, self.lesion, self.simulate, None, self.pixel, self.view)
        known = column(label("Most similar known lesions", "heading", wrap=False), self.similar)
        left = column(tools, self.problem, self.viewer, self.title, grow=self.viewer)
        self.setLayout(layout := row(left, side, known, grow=left, margin=8))
        layout.setSpacing(12)
        self.lesion.textActivated.connect(self.open_lesion)
        self.view.activated.connect(self._show_view)
        self.pixel.valueChanged.connect(self._measure_again)
        self.viewer.clicked.connect(self._click)
        self.similar.opened.connect(session.lesion_wanted)
        session.study_changed.connect(self._list_lesions)
        session.kernels.status.connect(self._score)
        self._list_lesions()
        self._show_sights(0, [])

    def use(self, model: FrozenModel, prevalence: float) -> None:
        changed, self._model, self._prevalence = model is not self._model, model, prevalence
        self._session.kernels.start()
        if changed and self._lesion:
            self.open_lesion(self._lesion)
        elif changed:
            self._measure_again()
        else:
            self._score()

    def open_lesion(self, name: str) -> None:
        if self._model:
            self._open(partial(lesion_sights, self._model, self._session.project, name), name, lesion=name)

    def open_images(self, paths: Sequence[Path]) -> None:
        if len(paths) > _MOST_VIEWS:
            self._failed(InputError(f"Open the views of one lesion: {_MOST_VIEWS} images at most."))
        elif paths:
            self._open(
                lambda: [Sight(open_picture(path)) for path in paths], ", ".join(one.name for one in paths)
            )

    def _browse(self) -> None:
        choose(self, "Images of one lesion", QFileDialog.FileMode.ExistingFiles, "", self.open_images)

    def _simulate(self) -> None:
        self._simulations += 1
        self._session.lane.call(
            partial(new_simulated_image, self._simulations), self._simulated, self._failed
        )

    def _simulated(self, made: tuple[Scan, Pathology]) -> None:
        sight = Sight(Picture(made[0], (), simulated=True))
        self._open(lambda: [sight], "A simulated lesion that no model has seen.")
        self._truth = f"It was simulated as {made[1]}."

    def _list_lesions(self) -> None:
        study = self._session.project.study
        self.lesion.clear()
        self.lesion.addItems([name for name, views in study.views_of.items() if views])
        self.simulate.setVisible(study.simulated)

    def _open(self, load: Callable[[], list[Sight]], title: str, lesion: str = "") -> None:
        self._opened += 1
        self._lesion, self._title, self._truth = lesion, title, ""
        self.lesion.setCurrentIndex(self.lesion.findText(lesion))
        with QSignalBlocker(self.pixel):
            self.pixel.setValue(0)
        self._show_sights(self._opened, [])
        self._session.lane.call(load, partial(self._show_sights, self._opened), self._failed)

    def _measure_again(self) -> None:
        if self._model and self.sights:
            if 0 < (size := self.pixel.value()) < MIN_SPACING_MM:
                self.pixel.setValue(MIN_SPACING_MM)
                return
            self._opened += 1
            self._wait("Measuring…")
            work = partial(
                clicked_again, self._model, list(self.sights), Spacing(size, size) if size else None
            )
            self._session.lane.call(work, partial(self._show_sights, self._opened), self._failed)

    def _show_sights(self, opened: int, sights: list[Sight]) -> None:
        if opened == self._opened:
            self.sights, place = sights, max(self.view.currentIndex(), 0)
            self.view.clear()
            self.view.addItems([f"View {number} of {len(sights)}" for number in range(1, len(sights) + 1)])
            self.view.setCurrentIndex(place)
            self.view.setVisible(len(sights) > 1)
            self.pixel.setVisible(any(one.picture.scalable for one in sights))
            self.problem.hide()
            self._show_view()
            self._score()

    def _show_view(self) -> None:
        self._draw()
        self.viewer.reset()

    def _draw(self) -> None:
        if not self.sights:
            self.viewer.blank()
            return
        picture, outlined = self.sights[self.view.currentIndex()]
        self.viewer.show_scan(picture.scan, picture.scan.spacing_at(outlined and outlined.centre))
        self.viewer.show_outlines([(outlined.centre, outlined.curves, theme.OUTLINE)] if outlined else [])

    def _click(self, point: Point) -> None:
        if self._model and self.sights:
            self.problem.hide()
            self.viewer.show_outlines([(point, [], theme.OUTLINE)])
            self._outline(self.view.currentIndex(), point)

    def _outline(self, place: int, point: Point) -> None:
        assert self._model is not None
        picture = self.sights[place].picture
        done = partial(self._outlined, self._opened, place, picture)
        self._session.lane.call(partial(click_on, self._model, picture, point), done, self._failed)

    def _outlined(self, opened: int, place: int, picture: Picture, outlined: Outlined) -> None:
        if opened != self._opened:
            return
        if picture is self.sights[place].picture:
            self.sights[place] = Sight(picture, outlined)
            self._draw()
            self._score()
        else:  # Its scale has changed since the click.
            self._outline(place, outlined.centre)

    def _wait(self, prompt: str) -> None:
        self._asked += 1
        self.panel.ask(prompt)
        self.similar.clear()
        self.title.setText(self._title if self.sights else "")

    def _score(self) -> None:
        model, prevalence, sights, project = (
            self._model,
            self._prevalence,
            list(self.sights),
            self._session.project,
        )
        if not model or not any(one.outlined for one in sights):
            self._wait(_CLICK if sights else _OPEN)
            return
        if not self._session.kernels.ready.is_set():
            self._wait("Preparing the model…")
            return

        def work() -> tuple[Scored, list[Similar]]:
            scored = score_sights(Scorer(model, prevalence), "", sights)
            assert scored is not None
            return scored, similar_lesions(model, project, scored.opinion.neighbours, THUMBNAIL)

        self._asked += 1
        self._session.lane.call(work, partial(self._scored, self._asked, model), self._unscored)

    def _scored(self, asked: int, model: FrozenModel, found: tuple[Scored, list[Similar]]) -> None:
        if asked == self._asked:
            self.panel.show_opinion(model, found[0])
            self.similar.show_similar(found[1])
            self.title.setText(f"{self._title} {self._truth}".strip())

    def _unscored(self, error: Exception) -> None:
        self._wait("")
        self._failed(error)

    def _failed(self, error: Exception) -> None:
        self._draw()
        self._session.explain(error, self.problem)
