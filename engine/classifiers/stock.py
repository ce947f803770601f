"""The window and the command line offer these classifiers of scikit-learn, with its defaults.

Each is imported only where it is fitted, which is never the window's process.
"""

from collections.abc import Callable
from typing import Any


def _standardised(classifier: Any) -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), classifier)


def _logistic() -> Any:
    from sklearn.linear_model import LogisticRegression

    return _standardised(LogisticRegression(max_iter=1000))


def _svm() -> Any:
    from sklearn.svm import SVC

    return _standardised(SVC())


def _forest() -> Any:
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier()


def stock_estimator(name: str) -> Callable[[], Any]:
    """Give a function that makes it."""
    return {"logistic": _logistic, "svm": _svm, "forest": _forest}[name]
