"""The settings of a repeatability run."""

from collections.abc import Mapping

from PySide6.QtWidgets import QGridLayout, QLineEdit, QSpinBox

from sonocadx.engine.repeatability.checks import paper_protocols
from sonocadx.engine.study.runs import Protocol, Run, Settings
from sonocadx.gui.analysis.bootstrap_form import StudyForm, choice, share
from sonocadx.gui.core.controls import column, label


class RunForm(StudyForm):
    def __init__(self) -> None:
        super().__init__()
        self.design = choice("Protocols", "The paper's four", "My own")
        self.design.setToolTip("For N cases: N:1000, N:500, N/2:1000 and N/5:2500, as cases:iterations.")
        self.protocols = QLineEdit(placeholderText="n:I, such as 100:500, 50:1000")
        self.protocols.setAccessibleName("Protocols, as cases:iterations")
        self.protocols.hide()
        self.design.currentIndexChanged.connect(self.protocols.setVisible)
        self.specificity, self.prevalence = share(1, 90), share(0, 0)
        self.prevalence.setSpecialValueText("as sampled")
        self.block_size = QSpinBox(minimum=1, maximum=100_000)
        self.block_size.setSpecialValueText("automatic")
        self._fill_more()
        classifiers = QGridLayout()
        for place, box in enumerate(self.classifiers.values()):
            classifiers.addWidget(box, *divmod(place, 2))
        self.setLayout(
            column(
                *(label("Data", "heading"), self.data),
                *(label("Classifiers", "heading"), classifiers),
                *(label("Protocols", "heading"), self.design, self.protocols),
                *(self.more.opener, self.more.changes),
            )
        )

    def _fill_more(self) -> None:
        more = self.more
        more.add_heading("Training sets")
        self.add_sampling()
        more.add("Training prevalence", self.prevalence, "The malignant share of each training set.")
        more.add_heading("Tables and figures")
        more.add("Target sensitivity", self.sensitivity, "For Tables 4 and 5, and the decision threshold.")
        more.add("Target specificity", self.specificity, "For Tables 4 and 5.")
        more.add("Block size", self.block_size, "Cases in each block of Figure 3.")
        self.add_cluster()

    def settings(self, thresholds: Mapping[str, float]) -> Settings:
        shared = self.shared_fields()
        typed = self.protocols.text().replace(";", ",").strip(", ").split(",")
        return Settings(
            protocols=tuple(map(Protocol.parse, typed)) if self.design.currentIndex() else (),
            specificity=self.specificity.value() / 100,
            training_prevalence=self.prevalence.value() / 100 or None,
            thresholds={name: value for name, value in thresholds.items() if name in shared["classifiers"]},
            block_size=self.block_size.value() if self.block_size.value() > 1 else None,
            **shared,
        )

    def restore(self, run: Run) -> None:
        """The paper's four protocols stay chosen if they were, since the cases may have changed."""
        settings = run.settings
        self.source.setCurrentIndex(run.info.source == "table")
        self.design.setCurrentIndex(settings.protocols != paper_protocols(len(run.table.cases)))
        self.specificity.setValue(100 * settings.specificity)
        self.prevalence.setValue(100 * (settings.training_prevalence or 0))
        self.block_size.setValue(settings.block_size or 1)
        self.protocols.setText(", ".join(f"{n}:{iterations}" for n, iterations in settings.protocols))
        self.restore_shared(settings)
