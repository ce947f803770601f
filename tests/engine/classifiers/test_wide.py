import numpy as np
import pytest
from sklearn.covariance import ledoit_wolf
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sonocadx.engine.classifiers import lda, ridge
from sonocadx.engine.classifiers.lda import Lda, lda_for
from sonocadx.engine.classifiers.model import Sample
from sonocadx.engine.classifiers.ridge import Ridge
from sonocadx.engine.classifiers.wide_lda import WideLda

KEY = np.zeros(1, np.uint64)


def sample(cases, features, most_views=2):
    random = np.random.default_rng(features)
    starts = np.r_[0, np.cumsum(random.integers(1, most_views + 1, cases))]
    malignant = np.arange(cases) % 3 == 0
    values = random.normal(size=(starts[-1], features))
    values += random.normal(size=(starts[-1], 3)) @ random.normal(size=(3, features))
    values[np.repeat(malignant, np.diff(starts)), :3] += 1
    return Sample(100 + values * random.uniform(0.01, 50, features), starts, malignant)


def copies(table, counts):
    views = np.diff(table.starts)
    rows = np.repeat(np.arange(len(table.values)), np.repeat(counts.clip(0), views))
    return table.values[rows], np.repeat(table.malignant, views)[rows]


def case_means(table, outputs):
    return np.add.reduceat(outputs, table.starts[:-1]) / np.diff(table.starts)


def drawn(cases, rows=1):
    return np.random.default_rng(0).integers(0, 4, (rows, cases)).astype(np.int32)


def test_with_enough_cases_a_wide_table_gets_plain_lda():
    table, counts = sample(300, 80), drawn(300)
    values, labels = copies(table, counts[0])
    peer = LinearDiscriminantAnalysis().fit(values, labels)
    ratio = peer.decision_function(table.values) - np.log(labels.mean() / (1 - labels.mean()))
    found = lda_for(table).outputs(counts, KEY)[0]
    assert np.ptp(found / case_means(table, ratio)) < 1e-7
    np.testing.assert_allclose(found, Lda(table).outputs(counts, KEY)[0], atol=1e-7)


@pytest.mark.parametrize("apart", [1, 1e-1, 1e-2, 3e-3, 1e-3, 1e-4])
def test_wide_lda_keeps_double_precision_however_alike_two_features_are(apart):
    table, counts = sample(300, 80), drawn(300)
    table.values[:, 1] = table.values[:, 0] + apart * table.values[:, 1]
    values, labels = copies(table, counts[0])
    means = np.array([values[labels == label].mean(axis=0) for label in (False, True)])
    inverse = np.linalg.pinv(values - means[labels.astype(int)])
    slopes = (len(values) - 2) * inverse @ (inverse.T @ (means[1] - means[0]))
    expected = case_means(table, (table.values - means.mean(axis=0)) @ slopes)
    found = WideLda(table, shrinks_below=0).outputs(counts, KEY)[0]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9 + 1e-13 / apart**2)


def test_a_training_set_in_which_a_feature_repeats_another_gives_no_wide_lda():
    table, counts = sample(300, 80, most_views=1), drawn(300, 2)
    table.values[1:, 1] = table.values[1:, 0]
    counts[:, 0] = 0, 1
    without, with_the_odd_case = WideLda(table, shrinks_below=0).outputs(counts, KEY)
    assert np.isnan(without).all()
    assert np.isfinite(with_the_odd_case).all()


@pytest.mark.parametrize(("cases", "features"), [(30, 40), (90, 70), (60, 300)])
def test_with_too_few_cases_lda_shrinks_as_scikit_learns_ledoit_wolf_does(cases, features):
    table = sample(cases, features, most_views=1)
    labels = table.malignant
    means = np.array([table.values[labels == label].mean(axis=0) for label in (False, True)])
    residuals = table.values - means[labels.astype(int)]
    correlations, share = ledoit_wolf(residuals / residuals.std(axis=0), assume_centered=True)
    sd = residuals.std(axis=0, ddof=2)
    slopes = np.linalg.solve(correlations * np.outer(sd, sd), means[1] - means[0])
    assert 0.01 < share < 1
    model = lda_for(table)
    weights = model.fit(np.ones((1, cases), np.int32), KEY)
    np.testing.assert_allclose(
        lda.score_views(weights, table.values)[0], (table.values - means.mean(axis=0)) @ slopes, atol=1e-7
    )


@pytest.mark.parametrize("features", [1, 4, 200])
def test_ridge_is_scikit_learns_regression_on_copies(features):
    table, counts = sample(90, features), drawn(90, 3)
    weights = Ridge(table).fit(counts, KEY)
    for row, found in enumerate(Ridge(table).score(weights, counts)):
        peer = make_pipeline(
            StandardScaler(), LogisticRegression(C=4 / features, solver="newton-cg", tol=1e-11)
        )
        expected = peer.fit(*copies(table, counts[row])).predict_proba(table.values)[:, 1]
        np.testing.assert_allclose(found, case_means(table, expected), atol=1e-6)
        np.testing.assert_allclose(ridge.score_views(weights, table.values)[row], expected, atol=1e-6)


@pytest.mark.parametrize("model", [lda_for, Ridge])
def test_a_wide_model_learns_nothing_from_a_test_case_and_bears_idle_features(model):
    table, changed, counts = sample(40, 100), sample(40, 100), drawn(40)
    counts[0, -1] = 0
    for each in (table, changed):
        each.values[:, 5], each.values[:, 6] = 7, each.values[:, 4]
    changed.values[table.starts[-2] :] *= 3
    before, after = (model(each).outputs(counts, KEY)[0] for each in (table, changed))
    np.testing.assert_allclose(before[:-1], after[:-1], atol=1e-6, equal_nan=False)


def test_chosen_features_of_a_wide_table_give_the_fit_of_those_alone():
    table, counts = sample(60, 100), drawn(60)
    mask = np.arange(100)[None] < 3
    narrow = table._replace(values=table.values[:, :3])
    for wide_model, narrow_model in (
        (lda_for(table, selects=True), Lda(narrow)),
        (Ridge(table), Ridge(narrow)),
    ):
        expected = narrow_model.outputs(counts, KEY)
        np.testing.assert_allclose(wide_model.outputs(counts, KEY, mask), expected, atol=1e-7)
