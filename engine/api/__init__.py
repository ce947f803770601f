"""This is sonocadx from Python. What `__all__` names keeps working in later releases."""

from sonocadx.engine.api.agreement import agreement, mrmc, performance, roc
from sonocadx.engine.api.any_model import instability, repeatability, resamples, sites
from sonocadx.engine.api.cases import segment
from sonocadx.engine.api.models import Opinions, describe_model, freeze, recalibrate, score, validate
from sonocadx.engine.api.observer import answers
from sonocadx.engine.api.planning import plan
from sonocadx.engine.api.result import Result
from sonocadx.engine.api.safekeeping import restore
from sonocadx.engine.api.study import Study, create_project, demo, open_project
from sonocadx.engine.classifiers.estimators import (
    BayesianNetwork,
    LinearDiscriminant,
    NaiveBayes,
    RidgeLogistic,
)
from sonocadx.engine.core.errors import InputError

__all__ = [
    "BayesianNetwork",
    "InputError",
    "LinearDiscriminant",
    "NaiveBayes",
    "Opinions",
    "Result",
    "RidgeLogistic",
    "Study",
    "agreement",
    "answers",
    "create_project",
    "demo",
    "describe_model",
    "freeze",
    "instability",
    "mrmc",
    "open_project",
    "performance",
    "plan",
    "recalibrate",
    "repeatability",
    "resamples",
    "restore",
    "roc",
    "score",
    "segment",
    "sites",
    "validate",
]
