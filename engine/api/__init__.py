"""This is sonocadx from Python. What `__all__` names keeps working in later releases."""

from sonocadx.engine.api.agreement import mrmc, roc
from sonocadx.engine.api.any_model import repeatability
from sonocadx.engine.api.models import Opinions, describe_model, freeze, recalibrate, score, validate
from sonocadx.engine.api.observer import answers
from sonocadx.engine.api.planning import plan
from sonocadx.engine.api.result import Result
from sonocadx.engine.api.study import Study, open_project
from sonocadx.engine.classifiers.estimators import BayesianNetwork, LinearDiscriminant, NaiveBayes
from sonocadx.engine.core.errors import InputError

__all__ = [
    "BayesianNetwork",
    "InputError",
    "LinearDiscriminant",
    "NaiveBayes",
    "Opinions",
    "Result",
    "Study",
    "answers",
    "describe_model",
    "freeze",
    "mrmc",
    "open_project",
    "plan",
    "recalibrate",
    "repeatability",
    "roc",
    "score",
    "validate",
]
