"""This module runs the repeatability study of any scikit-learn classifier, from Python."""

import operator
from collections.abc import Mapping, Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from sonocadx.engine.classifiers.refits import FRAME_STEP
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.repeatability.results import Results
from sonocadx.engine.repeatability.run import analyse_table, carry_out, planned_run
from sonocadx.engine.repeatability.sources import Loaded, lesions_table, match_cases
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.runs import JOINED, TABLE, Protocol, Settings
from sonocadx.engine.tables.arrays import Columns, table_of


def repeatability(
    estimator: Any,
    features: Any,
    labels: Any,
    cases: Any = None,
    *,
    n: int | Sequence[int] | None = None,
    iterations: int = 1000,
    seed: int = 0,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    patients: Any = None,
    sensitivity: float = 0.9,
    specificity: float = 0.9,
    training_prevalence: float | None = None,
    project: str | PathLike[str] | None = None,
) -> Results:
    """Refit a classifier on bootstrap samples of the cases, and see how far each case's output moves.

    estimator: a classifier or pipeline with `predict_proba` or `decision_function`, or a dict of them by
        name, which share the draws. Each iteration fits a copy, with every `random_state` set from `seed`.
    features: an array or data frame with a row for each view.
    labels: for each row, 'benign' or 'malignant', 0 or 1, False or True.
    cases: for each row, its lesion. Without it each row is a lesion of its own.
    n: the sample size, or several; by default all the cases.
    n_jobs: how many processes; by default one for each core. With 1, the work stays in this process.
    scheduler: the address of a Dask cluster to do the work.
    patients: for each row, its patient. If given, whole patients are drawn.
    project: the path of a project that is to store the run, so that its window and report show it. If every
        case is one of its lesions, each leads to its images.
    """
    if n_jobs is not None and n_jobs != -1 and _whole("n_jobs", n_jobs) < 1:
        raise InputError("n_jobs must be 1 or more, or -1 for all cores.")
    named = by_name(estimator)
    table, columns = table_of(features, labels, cases, patients)
    sizes = [len(table.cases)] if n is None else np.ravel(n).tolist()
    settings = Settings(
        classifiers=tuple(named),
        protocols=tuple(Protocol(_whole("n", size), _whole("iterations", iterations)) for size in sizes),
        seed=_whole("seed", seed),
        sensitivity=sensitivity,
        specificity=specificity,
        by_patient=patients is not None,
        training_prevalence=training_prevalence,
    )
    estimators = {name: prepared(given, columns) for name, given in named.items()}
    n_jobs = None if n_jobs == -1 else n_jobs
    if project is None:
        return finish(analyse_table(table, settings, n_jobs, scheduler, estimators))
    with closing(Project(Path(project).expanduser())) as keeper:
        loaded, source = _of_lesions(keeper, table)
        run = planned_run(loaded, settings, source, keeper.author, estimators)
        return finish(carry_out(run, keeper, n_jobs, False, scheduler, estimators))


def _of_lesions(project: Project, table: FeatureTable) -> tuple[Loaded, str]:
    """Join a table to the project's lesions, if it is of them."""
    lesion_of = match_cases(project, table.cases)
    if len(set(lesion_of.values())) < len(table.cases):
        return Loaded(
            table, ["Not every case is a lesion of the project, so none leads to an image."], None
        ), TABLE
    for case in table.lesions():
        if (truth := project.truth_of(lesion_of[case.name]).pathology) != case.pathology:
            raise InputError(
                f"labels: case '{case.name}' is {case.pathology} here, but {truth} in the project."
            )
    views = {lesion_of[case.name]: case.views for case in table.lesions()}
    return Loaded(lesions_table(project, table.names, views, ""), [], None), JOINED


def by_name(estimators: Any) -> dict[str, Any]:
    """Name one estimator after its class, or check the names of several. They become groups of a file."""
    named = dict(estimators) if isinstance(estimators, Mapping) else {_name(estimators): estimators}
    for name in map(str, named):
        if "/" in name or name.strip(" .") in ("", "chosen", "tested", "test_sizes"):
            raise InputError(f"A classifier cannot be called '{name}'. Choose another name, without a slash.")
    return {str(name): estimator for name, estimator in named.items()}


def _name(estimator: Any) -> str:
    return _name(estimator[-1]) if isinstance(estimator, Pipeline) else type(estimator).__name__


def _whole(argument: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise InputError(f"{argument} must be a whole number, not {value!r}.") from None


def prepared(estimator: Any, columns: Columns | None = None) -> Any:
    """Give an unfitted copy, so that nothing it learned elsewhere travels. It is fed a frame if we were."""
    try:
        copy = clone(estimator)
    except TypeError:
        raise InputError(f"{estimator!r} is not a scikit-learn estimator, such as SVC().") from None
    if not hasattr(copy, "predict_proba") and not hasattr(copy, "decision_function"):
        raise InputError(
            f"{_name(copy)} has neither predict_proba nor decision_function, so it gives no score."
        )
    return (
        Pipeline([(FRAME_STEP, FunctionTransformer(columns.frame)), ("estimator", copy)]) if columns else copy
    )
