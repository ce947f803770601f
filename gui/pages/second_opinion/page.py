"""A frozen model: making or opening one, scoring a lesion with it, and validating it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDoubleSpinBox, QSpinBox, QTabWidget, QWidget

from sonocadx.engine.core.errors import EXPECTED, InputError
from sonocadx.engine.frozen_model.analysis import VALIDATION, Settings
from sonocadx.engine.frozen_model.freeze import freeze_to
from sonocadx.engine.frozen_model.opinion_tables import model_table
from sonocadx.engine.project.demo import second_demo
from sonocadx.engine.storage.model_file import SUFFIX, free_name, models_beside, read_model
from sonocadx.engine.study.frozen import FrozenModel, Recipe
from sonocadx.gui.analysis.outcome_view import OutcomeView
from sonocadx.gui.analysis.page import AnalysisPage
from sonocadx.gui.analysis.parts import SettingsForm
from sonocadx.gui.analysis.training_fields import TrainingFields
from sonocadx.gui.core.controls import button, column, label, panel, row, scrolling, titled_fields
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.second_opinion.scoring import ScoringTab
from sonocadx.gui.widgets.file_choice import Mode, choose_one, dropped_paths
from sonocadx.gui.widgets.path_field import TABLES, PathField
from sonocadx.gui.widgets.sharing import mark
from sonocadx.gui.widgets.text_table import TextTableView

_FREEZE = (
    "A model learns from this project's outlined lesions and their pathology. To make one, press Freeze a "
    "model; the settings can stay as they are.\n"
    "It is trained many times, each on another random sample, and the spread says how repeatable an opinion "
    "is. Its file holds features and lesion names, and no image or patient."
)
_VALIDATE = (
    "How well does the frozen model do on lesions that it has never seen? Choose another project or a "
    "features table, then Run,\nfor its AUC, its calibration, and its sensitivity and specificity at the "
    "frozen thresholds."
)


class FreezeTab(QWidget):
    def __init__(self, page: "OpinionPage") -> None:
        super().__init__()
        self.training = TrainingFields(Recipe.members)
        self.sensitivity, self.specificity = (
            QSpinBox(minimum=1, maximum=100, value=90, suffix=" %") for _ in range(2)
        )
        self.file = PathField("Save the model as", "", Mode.AnyFile, f"Models (*{SUFFIX})")
        self.start = button("Freeze a model", page.freeze, "primary")
        self.provenance, self.notes = TextTableView(), label(role="muted")
        fields = titled_fields(
            *self.training.titled,
            ("Target sensitivity", self.sensitivity, "The model keeps a threshold that gives this."),
            ("Target specificity", self.specificity, "The model keeps a second threshold that gives this."),
        )
        saving = row(label("Save as", wrap=False), self.file, self.start, grow=self.file)
        self.setLayout(
            layout := column(label(_FREEZE), fields, saving, self.provenance, self.notes, None, margin=8)
        )
        layout.setSpacing(12)
        self.provenance.hide()

    def recipe(self) -> Recipe:
        return Recipe(
            members=self.training.sets.value(),
            sensitivity=self.sensitivity.value() / 100,
            specificity=self.specificity.value() / 100,
            **self.training.values(),
        )


class ValidationForm(SettingsForm[Settings]):
    def __init__(self, fields: QWidget, read: Callable[[], Settings]) -> None:
        super().__init__()
        self._read = read
        self.setLayout(row(fields))

    def settings(self) -> Settings:
        return self._read()

    def restore(self, settings: Settings) -> None:
        """The model is chosen above the tabs, and stays as it is."""


class OpinionPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.model: FrozenModel | None = None
        self._path: Path | None = None
        self.about, self.problem = (
            label("No model yet. Freeze one, or open a file.", "heading"),
            label(role="warning"),
        )
        self.prevalence = QDoubleSpinBox(decimals=1, minimum=0.1, maximum=99.9, suffix=" %")
        self.prevalence.setKeyboardTracking(False)
        self.prevalence.setAccessibleName("Prevalence")
        self.prevalence.setToolTip(
            "The share of cancers among lesions like this one. At first, the training set's."
        )
        self.scoring, self.freezing = ScoringTab(session), FreezeTab(self)
        self.cohort = PathField("Validate on", "This project", Mode.Directory)
        self.cohort.browse.setText("Project…")
        self.simulate = button("Simulate a second study", self._simulate)
        self.simulate.setVisible(session.project.study.simulated)
        table = button("Table…", partial(choose_one, self, "Features table", TABLES, self._validate_on))
        form = panel(
            row(label("Validate on", wrap=False), self.cohort, table, self.simulate, grow=self.cohort)
        )
        self.validation = AnalysisPage(
            session,
            VALIDATION,
            ValidationForm(form, self._validation_settings),
            OutcomeView(),
            _VALIDATE,
            "another project or a table above",
        )
        self.tabs = QTabWidget()
        for tab, title in (
            (scrolling(self.freezing), "Model"),
            (self.scoring, "Score a lesion"),
            (self.validation, "Validate"),
        ):
            self.tabs.addTab(tab, title)
        browse = partial(choose_one, self, "Open a model", f"Models (*{SUFFIX})", self.open_model)
        self._stating = stated = panel(row(label("Prevalence", wrap=False), self.prevalence))
        bar = row(self.about, stated, button("Open a model…", browse), grow=self.about, margin=8)
        self.setLayout(layout := column(bar, self.problem, self.tabs, grow=self.tabs))
        layout.setSpacing(0)
        bar.setSpacing(8)
        self.setAcceptDrops(True)
        self.problem.hide()
        self.prevalence.valueChanged.connect(self._restate)
        session.jobs.changed.connect(self._enable)
        self.freezing.file.edit.setText(str(free_name(session.project.path)))
        self._enable()
        for newest in models_beside(session.project.path)[:1]:
            self.open_model(newest)

    def open_model(self, path: Path) -> None:
        self.problem.hide()
        self.session.lane.call(partial(read_model, path), partial(self._adopt, path), self._failed)

    def freeze(self) -> None:
        session, path = self.session, self.freezing.file.path or free_name(self.session.project.path)
        path = path if path.suffix == SUFFIX else path.with_name(path.name + SUFFIX)
        self.problem.hide()
        try:
            if path.exists():
                raise InputError(f"{path}: there is already a file of this name. Choose another.")
            job = freeze_to(path, session.project, self.freezing.recipe(), author=session.author)
        except EXPECTED as error:
            self._failed(error)
        else:
            session.jobs.start(session.when_ready(job), partial(self._frozen, path), self._failed)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self._open_files(dropped_paths(event))

    def _open_files(self, paths: list[Path]) -> None:
        if paths[0].suffix == SUFFIX or not self.model:
            self.open_model(paths[0])
        else:
            self.tabs.setCurrentWidget(self.scoring)
            self.scoring.open_images(paths)

    def _frozen(self, path: Path, model: FrozenModel) -> None:
        self.session.marks_changed.emit()  # Views that lacked an outline now have one.
        self.freezing.file.edit.setText(str(free_name(self.session.project.path)))
        self._adopt(path, model)

    def _adopt(self, path: Path, model: FrozenModel) -> None:
        first, self.model, self._path = self.model is None, model, path.resolve()
        self.about.setText(f"{path.name} · {model}")
        mark(self.freezing, simulated=model.simulated)
        self.freezing.provenance.draw(model_table(model))
        self.freezing.provenance.show()
        self.freezing.notes.setText(" ".join(model.notes))
        self.prevalence.setValue(100 * model.prevalence)
        self._restate()
        self._enable()
        if first or self.tabs.currentWidget() is not self.validation:
            self.tabs.setCurrentWidget(self.scoring)

    def _stated(self) -> float:
        """The field has too few digits for the training set's own prevalence."""
        assert self.model is not None
        shown = round(self.prevalence.value() / 100, 3)
        return self.model.prevalence if abs(shown - self.model.prevalence) < 0.00051 else shown

    def _restate(self) -> None:
        if self.model:
            self.scoring.use(self.model, self._stated())

    def _enable(self) -> None:
        for one in (self.freezing.start, self.simulate):
            one.setEnabled(not self.session.jobs.busy)
        self.tabs.setTabEnabled(self.tabs.indexOf(self.scoring), bool(self.model))
        self._stating.setVisible(bool(self.model))

    def _validation_settings(self) -> Settings:
        if not self._path:
            raise InputError("Freeze a model or open one first.")
        own = self.session.project.path.resolve()
        cohort = (self.cohort.path or own).resolve()
        return Settings(str(self._path), "" if cohort == own else str(cohort), self._stated())

    def _validate_on(self, path: Path) -> None:
        self.cohort.edit.setText(str(path))

    def _simulate(self) -> None:
        project = self.session.project
        job = second_demo(project.path.resolve(), len(project.study.lesions))
        self.session.jobs.start(job, self._simulated, self._failed)

    def _simulated(self, path: Path) -> None:
        self._validate_on(path)
        self.validation.start.click()

    def _failed(self, error: Exception) -> None:
        self.session.explain(error, self.problem)
