"""The repeatability study of any scikit-learn classifier, from Python."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.repeatability.results import Results
from sonocadx.engine.repeatability.run import analyse_table
from sonocadx.engine.study.runs import Protocol, Settings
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
    """
    if n_jobs is not None and n_jobs != -1 and _whole("n_jobs", n_jobs) < 1:
        raise InputError("n_jobs must be 1 or more, or -1 for all cores.")
    named = dict(estimator) if isinstance(estimator, Mapping) else {_name(estimator): estimator}
    table, columns = table_of(features, labels, cases, patients)
    sizes = [len(table.cases)] if n is None else np.ravel(n).tolist()
    settings = Settings(
        classifiers=tuple(map(str, named)),
        protocols=tuple(Protocol(_whole("n", size), _whole("iterations", iterations)) for size in sizes),
        seed=_whole("seed", seed),
        sensitivity=sensitivity,
        specificity=specificity,
        by_patient=patients is not None,
        training_prevalence=training_prevalence,
    )
    estimators = {str(name): _prepared(one, columns) for name, one in named.items()}
    return finish(analyse_table(table, settings, None if n_jobs == -1 else n_jobs, scheduler, estimators))


def _name(estimator: Any) -> str:
    return _name(estimator[-1]) if isinstance(estimator, Pipeline) else type(estimator).__name__


def _whole(argument: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise InputError(f"{argument} must be a whole number, not {value!r}.") from None


def _prepared(estimator: Any, columns: Columns | None) -> Any:
    """An unfitted copy, so that nothing it learned elsewhere travels. It is fed a frame if we were."""
    try:
        copy = clone(estimator)
    except TypeError:
        raise InputError(f"{estimator!r} is not a scikit-learn estimator, such as SVC().") from None
    if not hasattr(copy, "predict_proba") and not hasattr(copy, "decision_function"):
        raise InputError(
            f"{_name(copy)} has neither predict_proba nor decision_function, so it gives no score."
        )
    return make_pipeline(FunctionTransformer(columns.frame), copy) if columns else copy
