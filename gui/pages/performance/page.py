"""On this page the readers' own judgements are set against the pathology."""

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QLineEdit

from sonocadx.engine.performance.analysis import PERFORMANCE
from sonocadx.engine.performance.run import PerformanceStudy
from sonocadx.engine.performance.settings import CUTS, Settings
from sonocadx.gui.analysis.outcome_view import OutcomeView
from sonocadx.gui.analysis.page import AnalysisPage
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.agreement.form import ReadingsForm

_INTRO = (
    "How many cancers do the readers catch, and how many benign lesions do they spare a biopsy?\n\n"
    "Press Run. It takes readings with a BI-RADS category or a likelihood, and the pathology."
)


class PerformanceForm(ReadingsForm[Settings]):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cut, self.sitting = QComboBox(), QLineEdit(placeholderText="The first")
        self.cut.addItems([f"BI-RADS {cut}" for cut in CUTS])
        self.cut.setCurrentIndex(CUTS.index(Settings.cut))
        self.threshold = QDoubleSpinBox(decimals=1, maximum=100, suffix=" %")
        self.threshold.setSpecialValueText("By category")
        self.prevalence = QDoubleSpinBox(decimals=1, maximum=99.9, suffix=" %")
        self.prevalence.setSpecialValueText("The study's")
        self.threshold.valueChanged.connect(self._rule_chosen)
        add = self.more.add
        add("Biopsy from a likelihood", self.threshold, "Judge by the readers' likelihoods instead.")
        add("Prevalence", self.prevalence, "The share of cancers at which PPV and NPV are given.")
        add("Session", self.sitting, "The session that the readers' mean takes.")
        self.lay_out(("Biopsy from", self.cut, "The least category that calls for biopsy."))

    def _rule_chosen(self, threshold: float) -> None:
        self.cut.setEnabled(not threshold)

    def settings(self) -> Settings:
        return Settings(
            cut=CUTS[self.cut.currentIndex()],
            threshold=self.threshold.value() or None,
            prevalence=self.prevalence.value() / 100 or None,
            session=self.sitting.text().strip(),
            **self.which_readings(),
        )

    def restore(self, settings: Settings) -> None:
        self.cut.setCurrentIndex(CUTS.index(settings.cut))
        self.threshold.setValue(settings.threshold or 0)
        self.prevalence.setValue(100 * settings.prevalence if settings.prevalence else 0)
        self.sitting.setText(settings.session)
        self.restore_readings(settings)


class PerformancePage(AnalysisPage[Settings, PerformanceStudy]):
    def __init__(self, session: Session) -> None:
        super().__init__(
            session, PERFORMANCE, PerformanceForm(session), OutcomeView(), _INTRO, "a table under Readings"
        )
