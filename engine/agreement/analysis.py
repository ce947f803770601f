"""The analysis of agreement takes part in the shared mechanism through this class."""

from collections.abc import Iterable
from typing import Any

from sonocadx.engine.agreement.json import in_full
from sonocadx.engine.agreement.outcome import agreement_outcome
from sonocadx.engine.agreement.results import AgreementStudy, pack, unpack
from sonocadx.engine.agreement.run import Settings, study_agreement
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.render.json_values import spread
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.results.analysis import Options, Result, Rows, Source
from sonocadx.engine.results.filed import FiledAnalysis
from sonocadx.engine.storage.hdf5 import Tree


class ReaderAgreement(FiledAnalysis[Settings, AgreementStudy]):
    kind = "agreement"
    title = "Agreement"
    settings_type = Settings
    no_longer_stored = frozenset({"changes", "confusion"})

    def inputs(self, settings: Settings) -> Iterable[Input]:
        return Input.READINGS, Input.PATHOLOGY, Input.AGE

    def compute(self, source: Source, settings: Settings, options: Options) -> Job[AgreementStudy]:
        return study_agreement(source, settings)

    def describe(self, found: AgreementStudy) -> Outcome:
        return agreement_outcome(found)

    def about(self, settings: Settings) -> str:
        words = settings.in_words()
        if settings.threshold is not None:
            words.append(f"threshold {settings.threshold:g}")
        if settings.seed:
            words.append(f"seed {settings.seed}")
        return " · ".join(words) or "all readings"

    def pack(self, found: AgreementStudy) -> Tree:
        """The subgroups are whole in the outcome."""
        return pack(found.overall)

    def unpack(self, details: Tree) -> AgreementStudy:
        return AgreementStudy(unpack(details))

    def full_json(self, result: Result[Settings, AgreementStudy]) -> dict[str, Any]:
        document = self.json(result.outcome)
        return in_full(document, result.found.overall) if result.found else document

    def summary_rows(self, outcome: Outcome) -> Rows:
        return [
            {f"{side}_{key}": value for side in ("first", "second") for key, value in pair[side].items()}
            | {"days": pair["days"], "descriptor": name, "n": pair["n"][name]}
            | spread("kappa", kappa)
            for pair in outcome.document["pairs"]
            for name, kappa in pair["kappa"].items()
        ]

    def case_rows(self, outcome: Outcome) -> Rows:
        return [
            {"reader": reading["reader"], "session": reading["session"], "case": case}
            | {key: reading[key][place] for key in ("probability", "probability_with_age")}
            for reading in outcome.document["readings"]
            for place, case in enumerate(outcome.document["cases"])
        ]


AGREEMENT = ReaderAgreement()
