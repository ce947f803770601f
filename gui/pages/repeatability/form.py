"""This form holds the settings of a repeatability run."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QSpinBox

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.repeatability.checks import paper_protocols
from sonocadx.engine.repeatability.wording import protocol_in_words
from sonocadx.engine.study.runs import JOINED, OWN_MODEL, PREDICTIONS, PROJECT, TABLE, Protocol, Run, Settings
from sonocadx.gui.analysis.bootstrap_form import StudyForm, share
from sonocadx.gui.analysis.subgroup_fields import SubgroupFields
from sonocadx.gui.core.controls import column, label, panel, row
from sonocadx.gui.core.session import Session

_SOURCES = (PROJECT, TABLE, JOINED, PREDICTIONS)
_HINTS = {
    TABLE: "CSV or XLSX: case, label and features",
    JOINED: "CSV or XLSX: case and features, or pyradiomics' output",
    PREDICTIONS: "CSV or XLSX: case, run and score",
}


class RunForm(StudyForm[Settings]):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.source.addItems(["My own features of these lesions", "Predictions of my own model"])
        self.source.currentIndexChanged.connect(self._data_chosen)
        self.by_patient.setChecked(True)
        self.thresholds: Mapping[str, float] = {}
        """Those that were typed for the result on screen. The next run keeps them."""
        self.subgroups = SubgroupFields(session)
        self.protocols = QLineEdit(
            placeholderText="all, half and a fifth of the lesions", clearButtonEnabled=True
        )
        self.specificity, self.prevalence = share(1, 90), share(0, 0)
        self.prevalence.setSpecialValueText("as sampled")
        self.block_size = QSpinBox(minimum=1, maximum=100_000)
        self.block_size.setSpecialValueText("automatic")
        self._fill_more()
        titles = [label(title, "heading", wrap=False) for title in ("Data", "Classifiers")]
        for title in titles:
            title.setMinimumWidth(titles[-1].sizeHint().width() + 8)
        self._classifiers = panel(row(titles[1], *self.classifiers.values(), None))
        data = row(titles[0], self.data, grow=self.data)
        self.setLayout(column(data, self._classifiers, self.more.beside(self.subgroups)))

    def _fill_more(self) -> None:
        more = self.more
        more.add_heading("Training sets")
        more.add("Sizes", self.protocols, "As lesions:retrainings, such as 100:500, 50:1000.")
        more.wordings[self.protocols] = _sizes_in_words
        self.add_sampling()
        more.add("Training prevalence", self.prevalence, "The malignant share of each training set.")
        more.add_heading("Tables and figures")
        more.add("Target sensitivity", self.sensitivity, "It also sets the decision threshold.")
        more.add("Target specificity", self.specificity, "For the tables of thresholds.")
        more.add("Block size", self.block_size, "Lesions in each block of the repeatability profile.")
        self.add_cluster()

    @property
    def _source(self) -> str:
        return _SOURCES[self.source.currentIndex()]

    def _data_chosen(self) -> None:
        self.table.edit.setPlaceholderText(_HINTS.get(self._source, ""))
        self._classifiers.setEnabled(self._source != PREDICTIONS)

    def chosen_table(self) -> Path | None:
        path = super().chosen_table()
        return path if self._source == TABLE else None

    def settings(self) -> Settings:
        path, where, by = str(super().chosen_table()), self.subgroups.where, self.subgroups.by
        targets = Settings(
            sensitivity=self.sensitivity.value() / 100,
            specificity=self.specificity.value() / 100,
            block_size=self.block_size.value() if self.block_size.value() > 1 else None,
            where=where,
            by=by,
        )
        if self._source == PREDICTIONS:
            return replace(targets, predictions=path, thresholds=self._thresholds_of([OWN_MODEL]))
        shared = self.shared_fields()
        shared["by_patient"] = None if self.by_patient.isChecked() else False
        return replace(
            targets,
            protocols=_protocols(self.protocols.text()),
            training_prevalence=self.prevalence.value() / 100 or None,
            features=path if self._source == JOINED else "",
            thresholds=self._thresholds_of(shared["classifiers"]),
            **shared,
        )

    def _thresholds_of(self, classifiers: Collection[str]) -> dict[str, float]:
        return {name: threshold for name, threshold in self.thresholds.items() if name in classifiers}

    def restore(self, settings: Settings) -> None:
        self.specificity.setValue(100 * settings.specificity)
        self.prevalence.setValue(100 * (settings.training_prevalence or 0))
        self.block_size.setValue(settings.block_size or 1)
        self.subgroups.restore(settings.where, settings.by)
        # A new run draws whole patients, whatever this one did, and has only classifiers of ours.
        ours = tuple(name for name in settings.classifiers if name in self.classifiers)
        by_patient = self.by_patient.isChecked()
        self.restore_shared(
            replace(settings, by_patient=by_patient, classifiers=ours or Settings().classifiers)
        )

    def restore_data(self, run: Run) -> None:
        """The usual sizes stay unstated if they were, since the lesions may have changed."""
        protocols = run.settings.protocols
        usual = run.info.source == PREDICTIONS or (
            len(protocols) > 1 and set(protocols) <= set(paper_protocols(len(run.table.cases)))
        )
        self.protocols.setText("" if usual else ", ".join(f"{n}:{iterations}" for n, iterations in protocols))
        # A run does not keep the path of its table, so only one that is still in the field can be used again.
        if run.info.source == PROJECT or self.table.path:
            self.source.setCurrentIndex(_SOURCES.index(run.info.source))
        self.more.summarise()


def _protocols(text: str) -> tuple[Protocol, ...]:
    typed = text.replace(";", ",").strip(", ")
    return tuple(map(Protocol.parse, typed.split(","))) if typed else ()


def _sizes_in_words(text: str) -> str:
    try:
        return "; ".join(map(protocol_in_words, _protocols(text)))
    except InputError:  # Run says what is wrong with it.
        return text
