import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm
from sklearn.naive_bayes import CategoricalNB
from sklearn.utils.estimator_checks import parametrize_with_checks

from sonocadx.engine.classifiers.estimators import BayesianNetwork, LinearDiscriminant, NaiveBayes


@parametrize_with_checks([LinearDiscriminant(), BayesianNetwork(), NaiveBayes()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture
def views():
    random = np.random.default_rng(1)
    labels = np.arange(200) % 4 == 0
    return random.normal(size=(200, 3)) * [1, 5, 0.1] + labels[:, None], labels


def test_lda_is_the_log_likelihood_ratio_of_two_normals(views):
    values, labels = views
    groups = values[labels], values[~labels]
    pooled = sum((len(group) - 1) * np.cov(group.T) for group in groups) / (len(values) - 2)
    malignant, benign = (multivariate_normal(group.mean(axis=0), pooled).logpdf(values) for group in groups)
    model = LinearDiscriminant().fit(values, np.where(labels, "malignant", "benign"))
    assert model.decision_function(values) == pytest.approx(malignant - benign, abs=1e-9)
    padded = np.c_[values, values[:, 0] - values[:, 1], np.ones(len(values))]
    model.fit(padded, labels)
    assert model.decision_function(padded) == pytest.approx(malignant - benign, abs=1e-9)


def test_the_network_learns_a_known_curved_posterior():
    random = np.random.default_rng(2)
    values, grid = random.uniform(-2, 2, (3000, 1)), np.linspace(-1.8, 1.8, 19)[:, None]

    def posterior(x):
        return 1 / (1 + np.exp(2 - 1.5 * x[:, 0] ** 2))

    model = BayesianNetwork(random_state=0).fit(values, random.random(len(values)) < posterior(values))
    assert model.predict_proba(grid)[:, 1] == pytest.approx(posterior(grid), abs=0.06)


def test_naive_bayes_on_answers_and_an_age(views):
    labels, random = views[1], np.random.default_rng(3)
    answers, age = random.integers(0, 2, (200, 2)) + labels[:, None], random.normal(50 + 8 * labels, 10)
    theirs = CategoricalNB(min_categories=[3, 4]).fit(answers, labels).predict_log_proba(answers)
    by_age = [
        norm(age[members].mean(), age[members].std(ddof=1)).logpdf(age) for members in (labels, ~labels)
    ]
    model = NaiveBayes([3, 4, None]).fit(np.c_[answers, age], labels)
    for ages, evidence in ((age, by_age[0] - by_age[1]), (age * np.nan, 0)):
        ours = np.log(model.predict_proba(np.c_[answers, ages]))
        assert np.diff(ours)[:, 0] == pytest.approx(np.diff(theirs)[:, 0] + evidence)
    with pytest.raises(ValueError, match="not a code from 0 to 2"):
        model.predict([[3, 0, 50]])
