"""The agreement analysis as a stored result, so that it can go stale, be repeated and be reported as set."""

from dataclasses import dataclass
from pathlib import Path

from sonocadx.engine.agreement.json import agreement_document, all_tables
from sonocadx.engine.agreement.kappa_tables import headline, notes
from sonocadx.engine.agreement.results import Agreement
from sonocadx.engine.agreement.run import study_agreement
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.results.store import latest_analysis, stored
from sonocadx.engine.storage.project import Project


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

    def run(self, source: Project | Path) -> Job[Agreement]:
        truth = Path(self.truth) if self.truth else None
        return study_agreement(source, truth, self.lexicon, self.seed, self.threshold)


def inputs(settings: Settings) -> tuple[Input, ...]:
    return Input.READINGS, Input.PATHOLOGY, Input.AGE


def analyse(source: Project | Path, settings: Settings, n_jobs: int | None = None) -> Job[Outcome]:
    return agreement_outcome((yield from settings.run(source)))


def run_agreement(source: Project | Path, settings: Settings, author: str = "") -> Job[Agreement]:
    """The result for a project is stored in it."""
    return stored("agreement", source, settings, settings.run(source), agreement_outcome, author)


def last_settings(project: Project) -> Settings:
    latest = latest_analysis(project, "agreement")
    return Settings(**latest.settings) if latest else Settings()


def agreement_outcome(results: Agreement) -> Outcome:
    tables, document = all_tables(results), agreement_document(results)
    return Outcome(
        "Agreement", headline(results), "", tables, [], document, document["simulated"], notes(results)
    )
