"""The page tests a model on this project, on another, or on a table, and shows each lesion's result."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt

from sonocadx.engine.core.jobs import Job
from sonocadx.engine.project.demo import second_demo
from sonocadx.engine.results.analysis import Result
from sonocadx.engine.validation.analysis import VALIDATION
from sonocadx.engine.validation.results import Validated
from sonocadx.engine.validation.settings import Settings
from sonocadx.gui.analysis.bootstrap_form import keep_flagged_box
from sonocadx.gui.analysis.page import AnalysisPage
from sonocadx.gui.analysis.parts import SettingsForm
from sonocadx.gui.analysis.subgroup_fields import SubgroupFields
from sonocadx.gui.core import preferences
from sonocadx.gui.core.controls import button, column, panel, row, titled_fields
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.second_opinion.model_choice import ModelChoice, PrevalenceField
from sonocadx.gui.pages.validation.view import ValidationView
from sonocadx.gui.widgets.file_choice import Mode, choose_one
from sonocadx.gui.widgets.path_field import TABLES, PathField

_INTRO = (
    "How well does a model do on lesions that it has never seen?\n"
    "Choose the model, and this project, another one or a table of features. Then press Run."
)
_USUAL_VARIABLES = "site", "scanner", "size", "age", "birads"


class ValidationForm(SettingsForm[Settings]):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._project = session.project.path.resolve()
        self._elsewhere: dict[str, str] = {}
        """A result stores only the names of files, so their paths are remembered while the page is open."""
        self.models, self.prevalence = ModelChoice(self._project), PrevalenceField()
        self.cohort = PathField("Validate on", "This project", Mode.Directory)
        self.cohort.browse.setText("Project…")
        table = button("Table…", partial(choose_one, self, "Features table", TABLES, self.validate_on))
        self.simulate = button("Simulate a second study", lambda: None)
        self.subgroups = SubgroupFields(session, _USUAL_VARIABLES)
        self.keep_flagged = keep_flagged_box()
        lesions = panel(row(self.cohort, table, self.simulate, grow=self.cohort))
        self.simulate.setVisible(session.project.study.simulated)
        fields = titled_fields(
            ("Model", self.models, "The built-in model, or one that was saved."),
            ("Validate on", lesions, "The result is kept in this project, wherever the lesions are."),
            (
                "Prevalence",
                self.prevalence,
                "Probabilities and predictive values hold at this share of cancers.",
            ),
            grow=[lesions],
        )
        last = row(self.subgroups, self.keep_flagged, grow=self.subgroups)
        last.setAlignment(self.keep_flagged, Qt.AlignmentFlag.AlignBottom)
        self.setLayout(column(fields, last))

    def validate_on(self, path: Path) -> None:
        self.cohort.edit.setText(str(path))

    def settings(self) -> Settings:
        cohort = (self.cohort.path or self._project).resolve()
        self._elsewhere |= {Path(name).name: name for name in (self.models.name, str(cohort))}
        return Settings(
            model=self.models.name,
            cohort="" if cohort == self._project else str(cohort),
            prevalence=self.prevalence.prevalence,
            where=self.subgroups.where,
            by=self.subgroups.by,
            keep_flagged=self.keep_flagged.isChecked(),
        )

    def located(self, settings: Settings) -> Settings:
        """Find a result's files where they were last chosen, among the recent projects, or beside this."""
        beside = settings.beside(self._project)
        known = {path.name: str(path) for path in reversed(preferences.recent_projects())} | self._elsewhere
        cohort = beside.cohort
        if cohort and (settings.cohort in self._elsewhere or not Path(cohort).exists()):
            cohort = known.get(settings.cohort, cohort)
        return replace(beside, model=self._elsewhere.get(settings.model, beside.model), cohort=cohort)

    def restore(self, settings: Settings) -> None:
        settings = self.located(settings)
        self.models.select(settings.model)
        self.cohort.edit.setText(settings.cohort)
        self.prevalence.show_prevalence(settings.prevalence)
        self.subgroups.restore(settings.where, settings.by)
        self.keep_flagged.setChecked(settings.keep_flagged)


class ValidationPage(AnalysisPage[Settings, Validated]):
    form: ValidationForm
    view: ValidationView

    def __init__(self, session: Session) -> None:
        form = ValidationForm(session)
        view = ValidationView(session, form.located)
        super().__init__(session, VALIDATION, form, view, _INTRO, "another project or a table above")
        self._wanted_model = ""
        form.simulate.clicked.connect(self._simulate)
        self.shown.connect(self._offer_wanted_model)

    def take_model(self, name: str) -> None:
        self._wanted_model = name
        self._offer_wanted_model()

    def _offer_wanted_model(self) -> None:
        """A page that has just been opened goes on to show its latest result, with that result's settings."""
        if self._wanted_model:
            self.form.models.select(self._wanted_model)
            self.unfold.setChecked(True)
        if self.result:
            self._wanted_model = ""

    def start_run(self, job: Job[Result[Settings, Validated]]) -> None:
        self._wanted_model = ""
        super().start_run(job)

    def _simulate(self) -> None:
        project = self.session.project
        if not self.session.jobs.busy:
            job = second_demo(project.path.resolve(), len(project.study.lesions))
            self.session.jobs.start(job, self._simulated, self.explain, owner=self)

    def _simulated(self, path: Path) -> None:
        self.form.validate_on(path)
        self.start.click()
