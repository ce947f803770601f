"""sonocadx from Python. What `__all__` names keeps working in later releases. Other modules are internal."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, closing
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from sonocadx.engine.agreement import analysis as agreement_record
from sonocadx.engine.agreement import figures as agreement_figures
from sonocadx.engine.classifiers.estimators import BayesianNetwork, LinearDiscriminant, NaiveBayes
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.core.wording import SIMULATED
from sonocadx.engine.observer.readings import project_ratings
from sonocadx.engine.project import frames
from sonocadx.engine.render.chart_matplotlib import draw
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.repeatability import figures, run_estimator
from sonocadx.engine.repeatability import tables as words
from sonocadx.engine.repeatability.inputs import project_table
from sonocadx.engine.repeatability.json import repeatability_document
from sonocadx.engine.repeatability.results import Results
from sonocadx.engine.repeatability.run import study_repeatability
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.runs import DEFAULT_CLASSIFIERS, Protocol, Settings

__all__ = [
    "BayesianNetwork",
    "InputError",
    "LinearDiscriminant",
    "NaiveBayes",
    "Result",
    "Study",
    "open_project",
    "repeatability",
]


class Result:
    """What an analysis found.

    summary: the data frame of its headline figures.
    cases: the data frame of each case's figures.
    json: everything that the command prints with `--json`.
    """

    def __init__(self, outcome: Outcome, summary: pd.DataFrame, cases: pd.DataFrame) -> None:
        self._outcome, self.summary, self.cases, self.json = outcome, summary, cases, outcome.document

    @property
    def figures(self) -> list[str]:
        """Their titles."""
        return [chart.title for chart in self._outcome.charts]

    def figure(self, which: int | str = 0) -> Figure:
        """A matplotlib figure, by its place in `figures` or by words of its title."""
        charts = self._outcome.charts
        if isinstance(which, str):
            found = [chart for chart in charts if which.casefold() in chart.title.casefold()]
        else:
            found = list(charts[which:][:1])
        if not found:
            raise InputError(f"There is no figure {which!r}. There are: {'; '.join(self.figures) or 'none'}.")
        return draw(found[0], [SIMULATED] * self._outcome.simulated)

    def __repr__(self) -> str:
        return str(self._outcome)


class Study:
    """A project. It is locked only while a call runs, so the window can have it open too."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser().resolve()
        Project(self.path).close()

    def _opened(self) -> AbstractContextManager[Project]:
        return closing(Project(self.path))

    def lesions(self) -> pd.DataFrame:
        """A row for each lesion: case, patient, label, age, histology, verification and views."""
        with self._opened() as project:
            return frames.lesion_frame(project.study, project.truth)

    def features(self, feature_set: str = "classic", *, inputs: Sequence[str] = ("image",)) -> pd.DataFrame:
        """A row for each view that an analysis would use: case, label, patient, then the features."""
        with self._opened() as project:
            table, _ = finish(
                project_table(project, Settings(feature_set=feature_set, inputs=_names(inputs)))
            )
        return frames.feature_frame(table)

    def readings(self) -> pd.DataFrame:
        """A row for each unaided answer, with the columns of a ratings table."""
        with self._opened() as project:
            return frames.rating_frame(project_ratings(project))

    def repeatability(
        self,
        classifiers: Sequence[str] = DEFAULT_CLASSIFIERS,
        protocols: Iterable[tuple[int, int]] = (),
        *,
        seed: int = 0,
        feature_set: str = "classic",
        inputs: Sequence[str] = ("image",),
        select: int | None = None,
        by_patient: bool = False,
        n_jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Result:
        """As `sonocadx repeatability`. A protocol is (n, iterations); the default is the paper's four."""
        settings = Settings(
            _names(classifiers),
            tuple(Protocol.parse(f"{n}:{iterations}") for n, iterations in protocols),
            seed,
            by_patient=by_patient,
            feature_set=feature_set,
            inputs=_names(inputs),
            select=select,
        )
        n_jobs = None if n_jobs == -1 else n_jobs
        with self._opened() as project:
            return _of_run(finish(study_repeatability(settings, project, n_jobs=n_jobs, scheduler=scheduler)))

    def agreement(
        self, *, lexicon: str | None = None, seed: int = 0, threshold: float | None = None
    ) -> Result:
        """As `sonocadx agreement`."""
        settings = agreement_record.Settings.of(None, lexicon, seed, threshold)
        with self._opened() as project:
            found = finish(agreement_record.run_agreement(project, settings))
        outcome = agreement_record.agreement_outcome(found)._replace(
            charts=agreement_figures.all_charts(found)
        )
        return Result(outcome, *frames.agreement_frames(outcome.document))

    def __repr__(self) -> str:
        return f"open_project({str(self.path)!r})"


def open_project(path: str | PathLike[str]) -> Study:
    return Study(path)


def repeatability(estimator: Any, features: Any, labels: Any, cases: Any = None, **options: Any) -> Result:
    return _of_run(run_estimator.repeatability(estimator, features, labels, cases, **options))


repeatability.__doc__ = run_estimator.repeatability.__doc__


def _names(given: Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _of_run(results: Results) -> Result:
    document, tables, charts = (
        repeatability_document(results),
        words.all_tables(results),
        figures.all_charts(results),
    )
    simulated = results.run.table.simulated
    outcome = Outcome("Repeatability", words.headline(results), "", tables, charts, document, simulated)
    return Result(outcome, *frames.repeatability_frames(document))
