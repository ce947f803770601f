"""One click on an image gives a model's opinion of the lesion. It needs no project, and stores nothing."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from sonocadx.engine.core.errors import EXPECTED, explain
from sonocadx.engine.core.wording import NOTICE
from sonocadx.engine.frozen_model.catalogue import open_model
from sonocadx.engine.frozen_model.comparability import require_image_features
from sonocadx.engine.frozen_model.model import Model
from sonocadx.engine.frozen_model.open_lesion import OpenLesion, Snapshot
from sonocadx.engine.frozen_model.opinion_pdf import opinion_sheet, save_sheet_elsewhere
from sonocadx.engine.frozen_model.saved import SavedModel
from sonocadx.engine.storage.model_file import SUFFIX
from sonocadx.engine.study.frozen import BUILTIN
from sonocadx.gui.core import messages, preferences
from sonocadx.gui.core.controls import button, column, label, panel, row, scrolling, show_text
from sonocadx.gui.core.kernels import Kernels
from sonocadx.gui.core.session import Session
from sonocadx.gui.core.workers import Lane
from sonocadx.gui.pages.second_opinion.model_choice import ModelChoice, PrevalenceField
from sonocadx.gui.pages.second_opinion.opinion_panel import OpinionPanel
from sonocadx.gui.pages.second_opinion.project_lesions import ProjectLesions
from sonocadx.gui.pages.second_opinion.similar_list import THUMBNAIL, SimilarList
from sonocadx.gui.pages.second_opinion.view_editor import ViewEditor
from sonocadx.gui.widgets.file_choice import Mode, choose, choose_new, dropped_paths

Edit = Callable[[OpenLesion], object]

_INVITATION = (
    "Open a breast ultrasound image, or drop one here: DICOM, PNG or JPEG.\n"
    "Then click the lesion. Several images are taken as views of one lesion.\n"
    "Nothing is stored, and nothing leaves this computer."
)
_SIDE_WIDTH = 400


class LesionScoring(QWidget):
    def __init__(self, kernels: Kernels, session: Session | None = None) -> None:
        super().__init__()
        self._kernels = kernels
        self.lane = session.lane if session else Lane(self)
        self._lesion = OpenLesion(session.project if session else None)
        """Only the lane's thread touches this."""
        self.shown: Snapshot | None = None
        self._edits_pending = 0
        self._folder = preferences.last_folder()
        self._model_names: WeakKeyDictionary[Model, str] = WeakKeyDictionary()
        self._waiting_model: tuple[str, Model] | None = None
        self.models, self.prevalence = (
            ModelChoice(session.project.path if session else None),
            PrevalenceField(),
        )
        self.editor, self.panel, self.similar = ViewEditor(), OpinionPanel(), SimilarList()
        self.add_view = button("Add a view…", partial(self._browse, self.add_images))
        self.save = button("Save as PDF…", self._ask_pdf)
        self.problem, self.title = label(role="warning"), label(role="muted")
        self.saved = label(role="muted")
        self.project_lesions = ProjectLesions(session) if session else None
        self._lay_out()
        self.setAcceptDrops(True)
        self.models.chosen.connect(self._open_model)
        self.prevalence.valueChanged.connect(self._state_prevalence)
        self.editor.edited.connect(self._edit)
        kernels.status.connect(self._use_waiting_model)
        if session and self.project_lesions:
            self.project_lesions.opened.connect(self._open)
            self.similar.opened.connect(session.lesion_wanted)
        self._edit(lambda _: None)

    def _lay_out(self) -> None:
        invitation = label(_INVITATION, "answer")
        invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        start = button("Open an image…", partial(self._browse, self.open_images), "primary")
        self._stack = QStackedWidget()
        self._stack.addWidget(panel(column(None, invitation, row(None, start, None), None)))
        self._stack.addWidget(self.editor)
        self._known = panel(column(label("Most alike", "heading", wrap=False), self.similar))
        sources = row(button("Open images…", partial(self._browse, self.open_images)), self.add_view)
        if self.project_lesions:
            sources.addWidget(self.project_lesions)
        sources.addWidget(self.title, 1)
        pictures = row(self._stack, self._known, grow=self._stack)
        left = column(sources, self.problem, pictures, grow=pictures)
        settings = row(self.models, label("Prevalence", wrap=False), self.prevalence, grow=self.models)
        opinion = scrolling(self.panel)
        footer = row(label(NOTICE, "heading", wrap=False), None, self.save)
        side = panel(column(settings, opinion, self.saved, footer, grow=opinion), _SIDE_WIDTH)
        self.setLayout(layout := row(left, side, grow=left, margin=8))
        layout.setSpacing(12)
        for empty in (self.problem, self._known, self.saved):
            empty.hide()

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Open a model's file, the images of one lesion, or both."""
        models = [path for path in paths if path.suffix.lower() == SUFFIX]
        if models:
            self.models.choose(str(models[0].resolve()))
        self.open_images([path for path in paths if path not in models])

    def open_images(self, paths: Sequence[Path]) -> None:
        if paths:
            self._folder = paths[0].parent
            if self.project_lesions:
                self.project_lesions.forget_choice()
            self._open(partial(OpenLesion.open_images, paths=paths), ", ".join(path.name for path in paths))

    def add_images(self, paths: Sequence[Path]) -> None:
        self.editor.reset_tool()
        self._edit(partial(OpenLesion.add_images, paths=paths), len(self.shown.views) if self.shown else 0)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths(dropped_paths(event))

    def _browse(self, then: Callable[[list[Path]], None]) -> None:
        choose(self, "Images of one lesion", Mode.ExistingFiles, "", then, self._folder)

    def _open(self, edit: Edit, title: str) -> None:
        self.title.setText(self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, 280))
        self.editor.reset_tool()
        self.editor.setEnabled(False)  # A click now would be on the last lesion's picture.
        self.panel.ask("Opening…")
        self._edit(edit, 0)

    def _edit(self, edit: Edit, place: int | None = None) -> None:
        """Change the lesion on the lane, and show it when the last change is done."""

        def work() -> tuple[Snapshot, Exception | None]:
            refusal = None
            try:
                edit(self._lesion)
            except EXPECTED as error:
                refusal = error
            return self._lesion.snapshot(THUMBNAIL), refusal

        self.problem.hide()
        self.saved.hide()
        self._edits_pending += 1
        self.panel.setEnabled(False)
        self.save.setEnabled(False)
        self.lane.call(work, partial(self._edited, place), self._edit_failed, owner=self)

    def _edited(self, place: int | None, outcome: tuple[Snapshot, Exception | None]) -> None:
        shown, refusal = outcome
        self._edits_pending -= 1
        if refusal:
            self._explain(refusal)
        if self._edits_pending or self._waiting_model:
            return
        self.shown = shown
        if self.models.name != self._name_in_use():
            self.models.select(self._name_in_use())
        self._stack.setCurrentIndex(1 if shown.views else 0)
        self.editor.show_snapshot(shown, place)
        self.panel.show_snapshot(shown)
        self.similar.show_similar(shown.similar)
        self._known.setVisible(any(similar.pixels is not None for similar in shown.similar))
        self.editor.setEnabled(True)
        self.panel.setEnabled(True)
        self.add_view.setEnabled(bool(shown.views))
        self.save.setEnabled(bool(shown.scored and shown.scored.opinion))
        if self.project_lesions:
            self.project_lesions.reveal_truth(bool(shown.scored))

    def _edit_failed(self, error: Exception) -> None:
        self._edits_pending -= 1
        self.panel.ask("")
        self.editor.setEnabled(True)
        self._explain(error)

    def _explain(self, error: Exception) -> None:
        if isinstance(error, EXPECTED):
            show_text(self.problem, explain(error))
        else:
            messages.show_error(self.window(), error)

    def _state_prevalence(self) -> None:
        self._edit(partial(OpenLesion.state_prevalence, prevalence=self.prevalence.prevalence))

    def _name_in_use(self) -> str:
        return self._model_names.get(self.shown.model, BUILTIN) if self.shown else BUILTIN

    def _open_model(self, name: str) -> None:
        self.problem.hide()
        opened, failed = partial(self._model_opened, name), partial(self._model_refused, name)
        self.lane.call(partial(_image_model, name), opened, failed, owner=self)

    def _model_refused(self, name: str, error: Exception) -> None:
        self.models.reject(name, self._name_in_use())
        self._explain(error)

    def _model_opened(self, name: str, model: Model) -> None:
        self._waiting_model = name, model
        self._use_waiting_model()

    def _use_waiting_model(self) -> None:
        """A saved neural network waits for its kernels, which would stall the window if compiled here."""
        if self._waiting_model is None:
            return
        name, model = self._waiting_model
        compiled = isinstance(model.base, SavedModel) and model.base.frozen.recipe.classifier == "bnn"
        if compiled and not self._kernels.ready.is_set():
            self._kernels.start()
            self.editor.setEnabled(False)
            self.panel.ask("Preparing the model…")
            return
        self._waiting_model, self._model_names[model] = None, name
        self._edit(partial(OpenLesion.use_model, model=model))

    def _ask_pdf(self) -> None:
        choose_new(
            self, "Save the opinion", "PDF (*.pdf)", self.save_pdf, self._folder / "Second opinion.pdf"
        )

    def save_pdf(self, path: Path) -> None:
        if (shown := self.shown) and (lesion := shown.scored):

            def work() -> None:
                save_sheet_elsewhere(path, opinion_sheet(shown.model, lesion, shown.views))

            show_text(self.saved, "Saving…")
            self.lane.call(
                work, lambda _: self.saved.setText(f"Saved {path.name}."), self._not_saved, owner=self
            )

    def _not_saved(self, error: Exception) -> None:
        self.saved.hide()
        self._explain(error)


def _image_model(name: str) -> Model:
    model = open_model(name)
    if isinstance(model.base, SavedModel):
        require_image_features(model.base.frozen)
    return model
