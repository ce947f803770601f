"""These functions study the repeatability of our models, any estimator, or a model trained elsewhere."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from sonocadx.engine.api.base import FilePath, StudyBase, full_path, names, workers
from sonocadx.engine.api.result import Result
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.repeatability import elsewhere, run_estimator
from sonocadx.engine.repeatability.analysis import REPEATABILITY
from sonocadx.engine.repeatability.results import Results
from sonocadx.engine.repeatability.run import study_repeatability
from sonocadx.engine.results import analysis as mechanism
from sonocadx.engine.sites import settings as across
from sonocadx.engine.sites.analysis import SITES
from sonocadx.engine.storage.access import project_or_table
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Stamp
from sonocadx.engine.study.runs import DEFAULT_CLASSIFIERS, Protocol, Settings

Tabular = FilePath | pd.DataFrame


class RepeatabilityMethods(StudyBase):
    def repeatability(
        self,
        classifiers: Any = DEFAULT_CLASSIFIERS,
        protocols: Iterable[tuple[int, int]] = (),
        *,
        features: Tabular | None = None,
        resamples: Tabular | None = None,
        inputs: Sequence[str] = ("image",),
        n_jobs: int | None = None,
        scheduler: str | None = None,
        **settings: Any,
    ) -> Result:
        """Run `sonocadx repeatability`, and store the result.

        classifiers: names such as 'lda', or a scikit-learn estimator, or a dict of estimators by name.
        protocols: pairs of (n, iterations). By default (N, 1000), (N, 500), (N/2, 1000) and (N/5, 2500).
        features: your own, as a file or a data frame with the column `case`, in place of ours.
        resamples: the training sets, as `resamples` gives them.

        The other settings mean what the command's flags do: `seed`, `feature_set`, `select`, `by_patient`,
        `keep_flagged`, `where`, `by`, `sensitivity`, `specificity`, `training_prevalence`, `block_size`,
        and `thresholds`, a dict by classifier.
        """
        is_named = isinstance(classifiers, str) or (
            isinstance(classifiers, Iterable)
            and not isinstance(classifiers, Mapping)
            and not hasattr(classifiers, "fit")
        )
        brought = {} if is_named else run_estimator.by_name(classifiers)
        estimators = {name: run_estimator.prepared(estimator) for name, estimator in brought.items()}
        with (
            self._opened() as project,
            _file(features, "features") as own,
            _file(resamples, "resamples") as draws,
        ):
            chosen = Settings(
                classifiers=names(classifiers) if is_named else tuple(estimators),
                protocols=tuple(Protocol.parse(f"{n}:{iterations}") for n, iterations in protocols),
                inputs=names(inputs),
                features=str(own or ""),
                **settings,
            )
            job = study_repeatability(
                chosen,
                project,
                resamples=draws,
                n_jobs=workers(n_jobs),
                scheduler=scheduler,
                estimators=estimators,
            )
            return _result(finish(job), project)

    def resamples(self, iterations: int = 1000, **settings: Any) -> pd.DataFrame:
        """Give our bootstrap draws of the project's lesions. The arguments are those of `resamples`."""
        return resamples(self.path, iterations, **settings)

    def instability(self, predictions: Tabular, **settings: Any) -> Result:
        """Analyse and store the predictions of your own model. The arguments are those of `instability`."""
        return instability(predictions, project=self.path, **settings)

    def sites(self, by: str = "site", **settings: Any) -> Result:
        """Leave out one site at a time, and store the result. The arguments are those of `sites`."""
        return sites(self.path, by, **settings)


def repeatability(estimator: Any, features: Any, labels: Any, cases: Any = None, **options: Any) -> Result:
    if isinstance(options.get("project"), StudyBase):
        options["project"] = options["project"].path
    found = run_estimator.repeatability(estimator, features, labels, cases, **options)
    if options.get("project") is None:
        return _result(found, None)
    with project_or_table(full_path(options["project"])) as project:
        return _result(found, project if isinstance(project, Project) else None)


repeatability.__doc__ = run_estimator.repeatability.__doc__


def resamples(
    source: Tabular,
    iterations: int = 1000,
    *,
    seed: int = 0,
    by_patient: bool = False,
    keep_flagged: bool = False,
    where: str = "",
    features: Tabular | None = None,
) -> pd.DataFrame:
    """Give our bootstrap draws of a project or a features table, to retrain a model on elsewhere.

    A row says how often a `case` is in the training set of an `iteration`. A `count` of 0 marks a test case.
    `attrs["notes"]` says which lesions were left out.
    """
    with (
        _file(source, "features") as path,
        _file(features, "features") as own,
        project_or_table(Path(path or "")) as opened,
    ):
        settings = Settings(
            seed=seed, by_patient=by_patient, keep_flagged=keep_flagged, where=where, features=str(own or "")
        )
        drawn = finish(elsewhere.draw_resamples(opened, settings, iterations))
    frame = pd.DataFrame(drawn.rows(), columns=elsewhere.RESAMPLES_HEADER)
    frame.attrs.update(simulated=drawn.table.simulated, notes=drawn.notes)
    return frame


def instability(
    predictions: Tabular,
    *,
    threshold: float | None = None,
    sensitivity: float = 0.9,
    project: FilePath | None = None,
    where: str = "",
    by: str = "",
) -> Result:
    """Measure the repeatability of a model that was retrained elsewhere.

    predictions: a file or data frame of `case`, `run` and `score`, and optionally `label`, `patient` and
        `in_training`. A run named 'original' is the reference.
    threshold: the least positive score. By default it gives the `sensitivity`, or is 0.5 without labels.
    project: the path of a project that gives the pathology, and stores the result beside its images.
    """
    with (
        _file(predictions, "predictions") as path,
        closing(Project(full_path(project))) if project else nullcontext() as keeper,
    ):
        settings = elsewhere.prediction_settings(Path(path or ""), threshold, sensitivity, where, by)
        found = finish(elsewhere.study_predictions(settings, keeper))
        if isinstance(found, Results):
            return _result(found, keeper)
    unstored: mechanism.Result[Any, Any] = mechanism.Result(
        id="", stamp=Stamp.now(), settings=settings, outcome=found, found=None
    )
    return Result(REPEATABILITY, unstored)


def sites(source: Tabular, by: str = "site", *, n_jobs: int | None = None, **settings: Any) -> Result:
    """Train without each site of a project or a features table in turn, and test there.

    `by` is the variable that is left out, such as 'scanner'. The settings mean what the flags of
    `sonocadx sites` do: `classifier`, `feature_set`, `select`, `iterations`, `sensitivity`, `keep_flagged`,
    `where` and `seed`.
    """
    with _file(source, "features") as path, project_or_table(Path(path or "")) as opened:
        options = mechanism.Options(n_jobs=workers(n_jobs))
        return Result(SITES, finish(SITES.run(opened, across.Settings(by=by, **settings), options)))


def _result(found: Results, project: Project | None) -> Result:
    stored = bool(project and found.run.info.id in project.run_ids())
    return Result(REPEATABILITY, REPEATABILITY.result(found, stored))


@contextmanager
def _file(given: Tabular | None, name: str) -> Iterator[Path | None]:
    """A data frame is written out, so that it is read by the same rules as a file."""
    if not isinstance(given, pd.DataFrame):
        yield None if given is None else full_path(given)
        return
    with TemporaryDirectory() as folder:
        given.to_csv(path := Path(folder) / f"{name}.csv", index=any(given.index.names))
        yield path
