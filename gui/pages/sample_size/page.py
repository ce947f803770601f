"""This page says how many lesions a repeatability takes."""

from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QSpinBox

from sonocadx.engine.sample_size import settings as plans
from sonocadx.engine.sample_size.analysis import SAMPLE_SIZE
from sonocadx.engine.sample_size.settings import AIMS, SWEEPS, Settings, Sweep
from sonocadx.gui.analysis.bootstrap_form import StudyForm, choice
from sonocadx.gui.analysis.outcome_view import OutcomeView
from sonocadx.gui.analysis.page import AnalysisPage
from sonocadx.gui.core.controls import column, label, row
from sonocadx.gui.core.session import Session

_INTRO = (
    "How many lesions do you need?\n\nSet a target and press Run. The repeatability study is run on "
    "fewer and fewer of your lesions,\nand the trend tells how many would meet the target."
)
_TARGET_TIP = (
    "The spread is the SD of a lesion's score when the model is trained again, as a share of the scores' "
    "range. An interval's width is its upper end minus its lower: 0.1 is 10 points."
)


class PlanForm(StudyForm[Settings]):
    def __init__(self) -> None:
        super().__init__()
        usual = Settings()
        self.sweep = choice("What to vary", "the number of lesions", "the training prevalence")
        self.measure = choice("Measure", *(aim.words for aim in AIMS.values()))
        self.target = QDoubleSpinBox(
            decimals=3, minimum=0.001, maximum=0.999, singleStep=0.005, value=usual.limit
        )
        self.target.setAccessibleName("Target")
        for field in (self.measure, self.target):
            field.setToolTip(_TARGET_TIP)
        self.sizes = QLineEdit(placeholderText="automatic, or such as 50, 100, 200")
        self.prevalences = QLineEdit(placeholderText="10 % to 70 %, or such as 0.2, 0.5")
        self.iterations = QSpinBox(minimum=plans.LEAST_ITERATIONS, maximum=100_000, value=usual.iterations)
        self.subsets = QSpinBox(minimum=2, maximum=plans.MAX_SUBSETS, value=usual.subsets)
        self.validation_width = QDoubleSpinBox(
            minimum=0.01, maximum=0.5, singleStep=0.01, value=usual.validation_width
        )
        self.validation_prevalence = QSpinBox(maximum=99, suffix=" %")
        self.validation_prevalence.setSpecialValueText("as here")
        self.where = QLineEdit(placeholderText="all, or such as site=A and size>=20")
        self._fill_more()
        words = [label(text, wrap=False) for text in ("Vary", "to bring the", "down to")]
        fields = (self.sweep, self.measure, self.target)
        sentence = [part for pair in zip(words, fields, strict=True) for part in pair]
        top = row(*sentence, None, self.more.opener)
        self.setLayout(column(top, row(*self.classifiers.values(), None), self.more.changes))
        self.measure.activated.connect(self._measure_chosen)
        self.sweep.currentIndexChanged.connect(self._sweep_chosen)
        self._sweep_chosen(0)

    def _fill_more(self) -> None:
        more = self.more
        more.add_heading("The sweep")
        more.add("Sizes", self.sizes, "By default six, from an eighth of the lesions to all.")
        more.add("Prevalences", self.prevalences, "The malignant share of the training sets.")
        more.add("Subsets", self.subsets, "How many random subsets are studied at each size.")
        more.add("Iterations", self.iterations, "Of the bootstrap, in each study.")
        more.add("Target sensitivity", self.sensitivity, "Sets the threshold of the sensitivity interval.")
        more.add_heading("Validation at another hospital")
        more.add(
            "Width of its intervals",
            self.validation_width,
            "For the AUC and the sensitivity: 0.1 is ± 5 points.",
        )
        more.add(
            "Its share of cancers",
            self.validation_prevalence,
            "The fewer cancers, the more lesions it takes.",
        )
        more.add_heading("Data and training sets")
        more.form.addRow("Data", self.data)
        more.watch("Data", self.source)
        more.watch("Image features", self.feature_set)
        for box in self.inputs.values():
            more.watch("", box)
        more.add("Only these lesions", self.where, "Such as site=A,B and size>=20.")
        self.add_sampling()
        self.add_cluster()

    def _measure_chosen(self, place: int) -> None:
        self.target.setValue(list(AIMS.values())[place].usual_target)

    def _sweep_chosen(self, of_prevalence: int) -> None:
        for field in (self.sizes, self.subsets, self.prevalences):
            field.setEnabled((field is self.prevalences) == bool(of_prevalence))
        self.more.summarise()

    def settings(self) -> Settings:
        return Settings(
            sweep=SWEEPS[self.sweep.currentIndex()],
            sizes=plans.parse_sizes(self.sizes.text() if self.sizes.isEnabled() else ""),
            prevalences=plans.parse_prevalences(
                self.prevalences.text() if self.prevalences.isEnabled() else ""
            ),
            measure=list(AIMS)[self.measure.currentIndex()],
            target=self.target.value(),
            iterations=self.iterations.value(),
            subsets=self.subsets.value(),
            validation_width=self.validation_width.value(),
            validation_prevalence=self.validation_prevalence.value() / 100 or None,
            where=self.where.text().strip(),
            **self.shared_fields(),
        )

    def restore(self, settings: Settings) -> None:
        self.sweep.setCurrentIndex(SWEEPS.index(settings.sweep))
        self.measure.setCurrentIndex(list(AIMS).index(settings.measure))
        self.target.setValue(settings.limit)
        for field, steps in ((self.sizes, settings.sizes), (self.prevalences, settings.prevalences)):
            field.setText(", ".join(map(str, steps)))
        self.iterations.setValue(settings.iterations)
        self.subsets.setValue(settings.subsets)
        self.validation_width.setValue(settings.validation_width)
        self.validation_prevalence.setValue(round(100 * (settings.validation_prevalence or 0)))
        self.where.setText(settings.where)
        self.restore_shared(settings)


class PlannerPage(AnalysisPage[Settings, Sweep]):
    def __init__(self, session: Session) -> None:
        hint = "a features table under Advanced"
        super().__init__(session, SAMPLE_SIZE, PlanForm(), OutcomeView(), _INTRO, hint)
