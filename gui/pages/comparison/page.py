"""This page compares two stored results, or one of them and the radiologists' category."""

from contextlib import suppress

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox

from sonocadx.engine.cohort.variables import AGE, BIRADS, SCANNER, SITE, SIZE
from sonocadx.engine.comparison.results import Compared
from sonocadx.engine.comparison.settings import Settings
from sonocadx.engine.comparison.sides import sides_of
from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.project.stored_results import COMPARISON
from sonocadx.engine.results.listing import list_results
from sonocadx.gui.analysis.outcome_view import OutcomeView
from sonocadx.gui.analysis.page import AnalysisPage
from sonocadx.gui.analysis.parts import SettingsForm
from sonocadx.gui.analysis.subgroup_fields import SubgroupFields
from sonocadx.gui.core.controls import column, titled_fields
from sonocadx.gui.core.session import Session

_INTRO = (
    "Which does better on the same lesions?\n\nChoose two results, or one and the radiologists' category, "
    "and press Run.\nThe results come from Repeatability, Validation and Readers' performance."
)
_RADIOLOGISTS = "The radiologists' BI-RADS category"


class ComparisonForm(SettingsForm[Settings]):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._models: dict[str, dict[str, str]] = {}
        """Each result's models by reference. Opening a result takes time, and its models never change."""
        self._restored: Settings | None = None
        self.first, self.second = QComboBox(), QComboBox()
        for box in (self.first, self.second):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.prevalence = QDoubleSpinBox(decimals=1, maximum=99.9, suffix=" %")
        self.prevalence.setSpecialValueText("As found")
        self.subgroups = SubgroupFields(session, (SITE, SCANNER, SIZE, AGE))
        fields = titled_fields(
            ("Compare", self.first, "A model or a reader, as stored in a result."),
            ("With", self.second, "Another one, or the category that came with the lesions."),
            ("Prevalence", self.prevalence, "The share of cancers at which PPV and NPV are given."),
            grow=[self.first, self.second],
        )
        self.setLayout(column(fields, self.subgroups))

    def showEvent(self, event: QShowEvent) -> None:
        session = self._session
        session.jobs.start(self._choices(), self._offer, session.fail, owner=self)

    def _choices(self) -> Job[dict[str, str]]:
        project, choices = self._session.project, {}
        results = [result for analysis in COMPARISON.analyses for result in list_results(project, analysis)]
        for result in results:
            if result.id not in self._models:
                yield Progress("Looking through the results", 0, 0)
                with suppress(DamagedError):  # Its own page names the damage.
                    self._models[result.id] = {
                        side.reference: side.scores.name for side in sides_of(project, result)
                    }
            for reference, model in self._models.get(result.id, {}).items():
                choices[reference] = f"{result.name} ({model})  —  {result.about}"
        return choices | {BIRADS: _RADIOLOGISTS}

    def _offer(self, choices: dict[str, str]) -> None:
        restored = self._restored
        wanted = (
            (restored.first, restored.second)
            if restored
            else (self.first.currentData(), self.second.currentData())
        )
        self._restored = None
        for place, (box, reference) in enumerate(zip((self.first, self.second), wanted, strict=True)):
            box.clear()
            for key, title in choices.items():
                box.addItem(title, key)
            box.setCurrentIndex(
                box.findData(reference) if reference in choices else min(place, box.count() - 1)
            )

    def settings(self) -> Settings:
        if self.first.count() < 2:
            raise InputError("There is no result to compare yet. Run Repeatability or Validation first.")
        prevalence = self.prevalence.value() / 100 or None
        return Settings(
            self.first.currentData(),
            self.second.currentData(),
            prevalence,
            self.subgroups.where,
            self.subgroups.by,
        )

    def restore(self, settings: Settings) -> None:
        self._restored = settings
        self._offer({self.first.itemData(row): self.first.itemText(row) for row in range(self.first.count())})
        if self.first.currentData() != settings.first:  # The choices have not been listed yet.
            self._restored = settings
        self.prevalence.setValue(100 * (settings.prevalence or 0))
        self.subgroups.restore(settings.where, settings.by)


class ComparisonPage(AnalysisPage[Settings, Compared]):
    def __init__(self, session: Session) -> None:
        super().__init__(session, COMPARISON, ComparisonForm(session), view := OutcomeView(), _INTRO)
        view.picked.connect(self._show_lesion)

    def _show_lesion(self, place: int) -> None:
        if self.result:
            case = self.result.outcome.document["cases"][place]["case"]
            if self.result.settings.own_lesions and case in self.session.project.study.lesions:
                self.session.lesion_wanted.emit(case)
