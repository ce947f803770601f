"""Validation takes part in the shared mechanism through this class."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sonocadx.engine.core.jobs import Job
from sonocadx.engine.render.outcome import Input, Outcome
from sonocadx.engine.results.analysis import Options, Source
from sonocadx.engine.results.filed import FiledAnalysis
from sonocadx.engine.study.frozen import check_prevalence


@dataclass(frozen=True)
class Settings:
    model: str
    """The path of its file."""
    cohort: str = ""
    """A project or table to score in place of the source, which then only keeps the result."""
    prevalence: float | None = None

    def __post_init__(self) -> None:
        check_prevalence(self.prevalence)


class Validation(FiledAnalysis[Settings, Outcome]):
    kind = "validation"
    title = "Validation"
    compiled = True
    settings_type = Settings

    def inputs(self, settings: Settings) -> Iterable[Input]:
        return () if settings.cohort else (Input.OUTLINES, Input.PATHOLOGY)

    def compute(self, source: Source, settings: Settings, options: Options) -> Job[Outcome]:
        from sonocadx.engine.frozen_model.validate import analyse

        return analyse(source, settings, options.n_jobs)

    def describe(self, found: Outcome) -> Outcome:
        return found

    def about(self, settings: Settings) -> str:
        return Path(settings.model).name


VALIDATION = Validation()
