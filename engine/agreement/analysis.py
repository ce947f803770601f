"""The agreement analysis as a stored result, so that it can go stale, be repeated and be reported as set."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sonocadx.engine.agreement.figures import all_charts
from sonocadx.engine.agreement.json import agreement_document, all_tables
from sonocadx.engine.agreement.kappa_tables import headline, notes
from sonocadx.engine.agreement.results import Agreement
from sonocadx.engine.agreement.run import study_agreement
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.render.json_values import spread
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.results.analysis import Options, Rows, Source
from sonocadx.engine.results.filed import FiledAnalysis


@dataclass(frozen=True)
class Settings:
    truth: str = ""
    """The path of a table that overrules the project's pathology."""
    lexicon: str | None = None
    seed: int = 0
    threshold: float | None = None

    @classmethod
    def of(cls, truth: Path | None, lexicon: str | None, seed: int, threshold: float | None) -> "Settings":
        """With full paths, so that they hold in another folder."""
        if lexicon and Path(lexicon).is_file():
            lexicon = str(Path(lexicon).resolve())
        return cls(str(truth.resolve()) if truth else "", lexicon, seed, threshold)


class ReaderAgreement(FiledAnalysis[Settings, Agreement]):
    kind = "agreement"
    title = "Agreement"
    settings_type = Settings

    def inputs(self, settings: Settings) -> Iterable[Input]:
        return Input.READINGS, Input.PATHOLOGY, Input.AGE

    def compute(self, source: Source, settings: Settings, options: Options) -> Job[Agreement]:
        truth = Path(settings.truth) if settings.truth else None
        return study_agreement(source, truth, settings.lexicon, settings.seed, settings.threshold)

    def describe(self, found: Agreement) -> Outcome:
        document = agreement_document(found)
        return Outcome(
            title=self.title,
            summary=headline(found),
            methods="",
            tables=all_tables(found),
            charts=all_charts(found),
            document=document,
            simulated=document["simulated"],
            notes=notes(found),
        )

    def about(self, settings: Settings) -> str:
        return f"seed {settings.seed}"

    def json(self, outcome: Outcome) -> dict[str, Any]:
        return dict(outcome.document)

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
