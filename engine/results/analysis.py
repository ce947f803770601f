"""Every analysis is an `Analysis`, so all are run, stored, marked stale, repeated and shown in one way."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from sonocadx.engine.core.jobs import Job
from sonocadx.engine.render.outcome import Outcome, Scores
from sonocadx.engine.render.spreadsheets import table_records
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Stamp

SettingsT = TypeVar("SettingsT")
FoundT = TypeVar("FoundT")

Source = Project | Path
"""The source of an analysis is an open project, or the path of a table."""
Rows = Sequence[Mapping[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Options:
    """Options say how an analysis is carried out. Unlike its settings, they change no number."""

    n_jobs: int | None = None
    scheduler: str | None = None
    """This is the address of a cluster."""
    author: str = ""
    live: bool = False
    """This says whether progress should carry what has been found so far."""
    keep_in: Project | None = None
    """This project keeps the result of a table. A project keeps its own results anyway."""

    def keeper(self, source: Source) -> Project | None:
        return source if isinstance(source, Project) else self.keep_in


USUAL = Options()


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(Generic[SettingsT, FoundT]):
    """A result is one run of an analysis, just made or opened from a project."""

    id: str
    """It is empty if the result is not stored."""
    stamp: Stamp
    settings: SettingsT
    outcome: Outcome
    found: FoundT | None
    """These are the numbers behind the outcome. An opened result has them only if they were stored."""


class Heading(NamedTuple):
    """A heading tells a stored result from the others, without opening it."""

    stamp: Stamp
    about: str
    """This is one line on its features, classifiers and data."""


class Verdict(NamedTuple):
    """A verdict says whether a repeated result came out the same."""

    same: bool
    sentence: str


class Analysis(ABC, Generic[SettingsT, FoundT]):
    """The window, the commands, Python and the report know an analysis through these methods alone.

    A new analysis subclasses `FiledAnalysis`, which has all that concerns storage.
    """

    kind: ClassVar[str]
    """It is stored in projects and printed in JSON, so it never changes."""
    title: ClassVar[str]
    compiled: ClassVar[bool] = False
    """This says whether it calls compiled kernels, which the window prepares in another process."""

    @abstractmethod
    def run(
        self, source: Source, settings: SettingsT, options: Options = USUAL
    ) -> Job[Result[SettingsT, FoundT]]:
        """Compute the result, and store it in the project if there is one that can be written."""

    @abstractmethod
    def describe(self, found: FoundT) -> Outcome:
        """Word and draw what was found."""

    @abstractmethod
    def ids(self, project: Project) -> list[str]:
        """List the stored results, the newest first."""

    @abstractmethod
    def heading(self, project: Project, id_: str) -> Heading:
        """Say who made a stored result, and of what."""

    @abstractmethod
    def open(self, project: Project, id_: str) -> Result[SettingsT, FoundT]:
        """Read a stored result, without running the analysis again."""

    @abstractmethod
    def why_stale(self, project: Project, id_: str, options: Options = USUAL) -> Job[str]:
        """Say which inputs have changed since a result was made. The string is empty if none has."""

    @abstractmethod
    def repeat(self, project: Project, id_: str, options: Options = USUAL) -> Job[Verdict]:
        """Make a result again from its recorded settings, and compare the two. Nothing is stored."""

    def latest(self, project: Project) -> Result[SettingsT, FoundT] | None:
        ids = self.ids(project)
        return self.open(project, ids[0]) if ids else None

    def together(self, outcomes: Mapping[str, Outcome]) -> Outcome | None:
        """Set several results side by side for a manuscript, by name. With None they follow each other.

        The summary's first paragraph goes in the abstract. Any methods stand in for the results' own.
        """
        return None

    def model_label(self, outcome: Outcome, scores: Scores) -> str:
        """Name one of a result's models so that it can stand beside those of other results."""
        return scores.name

    def json(self, outcome: Outcome) -> dict[str, Any]:
        """Give what the command prints with `--json`."""
        return {"simulated": outcome.simulated, "notes": list(outcome.notes), **outcome.document}

    def full_json(self, result: Result[SettingsT, FoundT]) -> dict[str, Any]:
        """Add what is too long to store. A long list may be an iterator, to be printed as it comes."""
        return self.json(result.outcome)

    def summary_rows(self, outcome: Outcome) -> Rows:
        """Give the headline figures for a data frame: by default, those of the first table."""
        return table_records(outcome.tables[0])

    def case_rows(self, outcome: Outcome) -> Rows:
        """Give each lesion's figures for a data frame: by default, its scores."""
        rows = []
        for scores in outcome.scores:
            for place, case in enumerate(scores.cases):
                row = {"model": scores.name, "case": case, "patient": scores.patients[place]}
                row["label"] = "malignant" if scores.malignant[place] else "benign"
                sigma = scores.sigma[place] if len(scores.sigma) else None
                rows.append({**row, "score": scores.values[place], "sigma": sigma})
        return rows
