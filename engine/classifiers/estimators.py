"""These are our classifiers as scikit-learn estimators, on the studies' kernels. Each takes two classes."""
# ruff: noqa: N803
# scikit-learn calls the features X, and its checks insist on it.

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import qr
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from sonocadx.engine.classifiers import bnn, lda, naive_bayes, ridge
from sonocadx.engine.classifiers.model import Sample
from sonocadx.engine.classifiers.width import is_wide
from sonocadx.engine.core.arrays import Flags, Floats

_DEPENDENT = 1e-9
_NO_KEY = np.zeros(1, np.uint64)


class _Binary(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The second of `classes_` is the positive one, as 'malignant' is after 'benign'."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _checked(self, features: ArrayLike, *labels: Any, reset: bool) -> Any:
        finite = "allow-nan" if self.__sklearn_tags__().input_tags.allow_nan else True
        return validate_data(
            self, features, *labels, reset=reset, dtype=np.float64, order="C", ensure_all_finite=finite
        )

    def _training(self, features: ArrayLike, labels: ArrayLike) -> tuple[Floats, Flags]:
        values, labels = self._checked(features, labels, reset=True)
        check_classification_targets(labels)
        if type_of_target(labels) != "binary":
            raise ValueError("Only binary classification is supported. Give two classes.")
        self.classes_, places = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("There is only one class. Give two.")
        return values.copy(), places == 1

    def _views(self, features: ArrayLike) -> Floats:
        check_is_fitted(self)
        return np.array(self._checked(features, reset=False))


class _Probable(_Binary):
    def _probability(self, views: Floats) -> Floats:
        raise NotImplementedError

    def predict_proba(self, X: ArrayLike) -> Floats:
        positive = self._probability(self._views(X))
        return np.column_stack([1 - positive, positive])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likelier = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likelier])


def _each_once(values: Floats, positive: Flags) -> tuple[Sample, NDArray[np.int32]]:
    return Sample(values, np.arange(len(values) + 1), positive), np.ones((1, len(values)), np.int32)


def _independent(values: Floats, positive: Flags) -> Flags:
    """Find the features that vary within the classes, and that do not follow from each other."""
    varies = np.ptp(values, axis=0) > 0
    residuals = (values - values[0]) / np.where(varies, values.std(axis=0), 1)
    for group in (positive, ~positive):
        residuals[group] -= residuals[group].mean(axis=0)
    triangle, order = qr(residuals, mode="economic", pivoting=True)[1:]
    rank = np.count_nonzero(np.diag(triangle) ** 2 / len(values) > _DEPENDENT)
    return np.isin(np.arange(values.shape[1]), order[:rank])


class LinearDiscriminant(_Binary):
    """This is LDA. `decision_function` is the log-likelihood ratio, and `predict` its sign.

    Of up to 64 features, one that is constant or follows from the others is left out. With more, the
    covariance is shrunk (Ledoit–Wolf) where there are too few samples for it.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, positive = self._training(X, y)
        sample, once = _each_once(values, positive)
        if is_wide(sample):
            self.used_ = np.ones(values.shape[1], bool)
            self.weights_ = lda.lda_for(sample).fit(once, _NO_KEY)
            return self
        self.used_ = _independent(values, positive)
        if not self.used_.any():
            raise ValueError(f"No feature varies within a class, in these {len(values)} samples.")
        model = lda.Lda(sample._replace(values=values[:, self.used_]))
        self.weights_ = model.fit(once, _NO_KEY)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        views = self._views(X)
        return np.asarray(lda.score_views(self.weights_, views[:, self.used_])[0])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[positive.astype(np.intp)])


class BayesianNetwork(_Probable):
    """This is the Bayesian neural network. Its probability holds at the training prevalence."""

    def __init__(self, random_state: int | np.random.RandomState | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        sample, once = _each_once(*self._training(X, y))
        start = check_random_state(self.random_state).randint(2**64, size=1, dtype=np.uint64)
        self.weights_ = bnn.Bnn(sample).fit(once, start)
        return self

    def _probability(self, views: Floats) -> Floats:
        return np.asarray(bnn.score_views(self.weights_, views)[0])


class RidgeLogistic(_Probable):
    """This is logistic regression on standardised features, with a ridge penalty of features / 4."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        sample, once = _each_once(*self._training(X, y))
        self.weights_ = ridge.Ridge(sample).fit(once, _NO_KEY)
        return self

    def _probability(self, views: Floats) -> Floats:
        return np.asarray(ridge.score_views(self.weights_, views)[0])


class NaiveBayes(_Probable):
    """This is the reader study's naive Bayes. NaN is a missing answer, which says nothing.

    `categories` has an entry for each column: how many categories it has, coded from 0, or None for a
    measurement, which is taken as normal in each class. By default all are measurements.
    """

    def __init__(self, categories: Sequence[int | None] | None = None) -> None:
        self.categories = categories

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.values_, self.positive_ = self._training(X, y)
        self.categories_ = [None] * self.n_features_in_ if self.categories is None else list(self.categories)
        if len(self.categories_) != self.n_features_in_:
            raise ValueError(f"categories needs an entry for each of the {self.n_features_in_} columns.")
        self._check_codes(self.values_)
        return self

    def _check_codes(self, values: Floats) -> None:
        for place, (column, count) in enumerate(zip(values.T, self.categories_, strict=True)):
            if count and not (np.isnan(column) | np.isin(column, range(count))).all():
                raise ValueError(f"Column {place} has a value that is not a code from 0 to {count - 1}.")

    def _probability(self, views: Floats) -> Floats:
        """The views are appended as cases of neither class, so nothing is left out in scoring them."""
        self._check_codes(views)
        new, unknown = slice(len(self.values_), None), np.zeros(len(views), bool)
        classes = np.r_[self.positive_, unknown], np.r_[~self.positive_, unknown]
        log_odds = np.full(len(views), np.log(self.positive_.sum() / (~self.positive_).sum()))
        for column, count in zip(np.vstack([self.values_, views]).T, self.categories_, strict=True):
            if count:
                codes = np.nan_to_num(column, nan=-1).astype(np.int64)
                by_answer = naive_bayes.evidence_table(codes, count, classes)
                log_odds += by_answer[np.arange(len(codes)), codes][new]
            elif (evidence := naive_bayes.gaussian_evidence(column, classes)) is not None:
                log_odds += evidence[new]
        return np.asarray(expit(log_odds))
