"""This page leaves out one site at a time, and tests there what was trained on the others."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox

from sonocadx.engine.cohort.variables import SCANNER, SITE, variables
from sonocadx.engine.sites.analysis import SITES
from sonocadx.engine.sites.settings import CLASSIFIERS, Settings, Sites
from sonocadx.engine.study.features import SET_NAMES
from sonocadx.engine.study.runs import classifier_title
from sonocadx.gui.analysis.bootstrap_form import choice, feature_set_choice, keep_flagged_box, share
from sonocadx.gui.analysis.more_settings import MoreSettings
from sonocadx.gui.analysis.outcome_view import OutcomeView
from sonocadx.gui.analysis.page import AnalysisPage
from sonocadx.gui.analysis.parts import SettingsForm
from sonocadx.gui.core.controls import seed_field, titled_fields
from sonocadx.gui.core.session import Session

_INTRO = (
    "Would the computer do as well at another hospital?\n\nPress Run. Each site is left out in turn: the "
    "classifier is trained on the others, its threshold is set there,\nand it is then tested on the site "
    "that it has never seen."
)


class SitesForm(SettingsForm[Settings]):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, usual = session, Settings()
        self.variable, self.feature_set = choice("Leave out each", SITE), feature_set_choice()
        self.variable.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.classifier = choice("Classifier", *map(classifier_title, CLASSIFIERS))
        self.filter = QLineEdit(placeholderText="All, or such as size>=20", clearButtonEnabled=True)
        self.iterations = QSpinBox(minimum=2, maximum=100_000, value=usual.iterations)
        self.select = QSpinBox(maximum=999)
        self.select.setSpecialValueText("all")
        self.sensitivity, self.seed, self.keep_flagged = (
            share(1, 90),
            seed_field(),
            keep_flagged_box(),
        )
        self.more = more = MoreSettings(self)
        more.add("Target sensitivity", self.sensitivity, "It sets the threshold, at the other sites.")
        more.add("Retrainings", self.iterations, "For each site that is left out.")
        more.add("Features to keep", self.select, "Chosen afresh inside each training set.")
        more.add("Seed", self.seed, "The same seed gives the same results.")
        more.add("", self.keep_flagged, self.keep_flagged.toolTip())
        fields = titled_fields(
            ("Leave out each", self.variable, "Sites are set in the case table, or on import."),
            ("Features", self.feature_set, "What is measured of each lesion."),
            ("Classifier", self.classifier, "LDA is a weighted sum of the features."),
            ("Only these lesions", self.filter, "Such as size>=20, birads>=4a or age<50."),
            grow=[self.filter],
        )
        self.setLayout(more.beside(fields))

    def showEvent(self, event: QShowEvent) -> None:
        session = self._session
        session.lane.call(self._divisions, self._offer, session.fail, owner=self)

    def _divisions(self) -> list[str]:
        found = variables(self._session.project)
        return [variable.name for variable in found if len(set(variable.values.values())) > 1]

    def _offer(self, names: list[str]) -> None:
        """A project from one site starts on its scanners."""
        chosen = self.variable.currentText()
        self.variable.clear()
        self.variable.addItems(names if SCANNER in names or SITE in names else [SITE, *names])
        self.variable.setCurrentText(chosen)

    def settings(self) -> Settings:
        return Settings(
            by=self.variable.currentText(),
            where=self.filter.text().strip(),
            classifier=CLASSIFIERS[self.classifier.currentIndex()],
            feature_set=SET_NAMES[self.feature_set.currentIndex()],
            select=self.select.value() or None,
            iterations=self.iterations.value(),
            sensitivity=self.sensitivity.value() / 100,
            keep_flagged=self.keep_flagged.isChecked(),
            seed=int(self.seed.text() or 0),
        )

    def restore(self, settings: Settings) -> None:
        if self.variable.findText(settings.by) < 0:
            self.variable.addItem(settings.by)
        self.variable.setCurrentText(settings.by)
        self.filter.setText(settings.where)
        self.classifier.setCurrentIndex(CLASSIFIERS.index(settings.classifier))
        self.feature_set.setCurrentIndex(SET_NAMES.index(settings.feature_set))
        self.select.setValue(settings.select or 0)
        self.iterations.setValue(settings.iterations)
        self.sensitivity.setValue(100 * settings.sensitivity)
        self.keep_flagged.setChecked(settings.keep_flagged)
        self.seed.setText(str(settings.seed))
        self.more.summarise()


class SitesPage(AnalysisPage[Settings, Sites]):
    def __init__(self, session: Session) -> None:
        super().__init__(session, SITES, SitesForm(session), OutcomeView(), _INTRO)
