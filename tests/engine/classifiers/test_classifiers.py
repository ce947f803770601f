import json

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score
from support import plain_bnn

from sonocadx.engine.classifiers import bnn, lda, network
from sonocadx.engine.classifiers.lda import Lda
from sonocadx.engine.classifiers.model import Sample
from sonocadx.engine.core.simd import SINGLES, load, store
from sonocadx.engine.stats.resampling import iteration_keys
from sonocadx.engine.study.features import FeatureTable, Measured
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.features import read_features

KEY = iteration_keys("test", 1)


def random_table(seed, features=3, cases=24):
    random = np.random.default_rng(seed)
    labels = [Pathology.BENIGN, Pathology.MALIGNANT]
    views = [1000 + random.normal(case % 2, 1, (random.integers(1, 4), features)) for case in range(cases)]
    lesions = [Measured(str(case), "", labels[case % 2], list(views[case])) for case in range(cases)]
    return FeatureTable.of(map(str, range(features)), lesions)


@pytest.mark.parametrize("place", range(3))
def test_lda_matches_the_reference(reference, place):
    expected = json.loads((reference / "lda.json").read_text())["results"][place]
    table = read_features(reference / expected["file"])
    (scores,) = Lda(table).outputs(np.ones((1, len(table.cases)), np.int32), KEY)
    assert (len(table.cases), table.malignant.sum()) == (expected["cases"], expected["malignant"])
    np.testing.assert_allclose(scores, expected["case_score"], atol=1e-7)
    assert roc_auc_score(table.malignant, scores) == pytest.approx(expected["auc"], abs=1e-9)


@given(st.integers(0, 1000), st.integers(1, 5))
def test_lda_on_multiplicities_is_lda_on_copies(seed, features):
    table = random_table(seed, features)
    counts = np.r_[[1] * 12, np.random.default_rng(seed).integers(-1, 4, 12)].astype(np.int32)
    views = np.diff(table.starts)
    rows = np.repeat(np.arange(len(table.values)), np.repeat(counts.clip(0), views))
    labels = np.repeat(table.malignant, views)[rows]
    peer = LinearDiscriminantAnalysis(solver="lsqr").fit(table.values[rows] - 1000, labels)
    ratio = peer.decision_function(table.values - 1000) - np.log(labels.mean() / (1 - labels.mean()))
    expected = np.add.reduceat(ratio, table.starts[:-1]) / views * (len(rows) - 2) / len(rows)
    np.testing.assert_allclose(Lda(table).outputs(counts[None], KEY)[0], expected, atol=1e-7)


def test_a_singular_training_set_gives_no_output_and_spoils_no_other():
    table = random_table(0)
    table.values[: table.starts[12], 1] = 5
    outputs = Lda(table).outputs(np.array([[1] * 12 + [0] * 12, [1] * 24], np.int32), KEY)
    assert np.isnan(outputs[0]).all()
    assert np.isfinite(outputs[1]).all()


@numba.njit
def series(values):
    found = np.empty((2, SINGLES), np.float32)
    store(found, (0, 0), network._tanh(load(values, (0,))))
    store(found, (1, 0), network._minus_log(load(values, (0,))))
    return found


def test_the_networks_series_match_the_library_functions():
    for x in np.linspace(-12, 12, 8 * SINGLES, dtype=np.float32).reshape(8, -1):
        np.testing.assert_allclose(series(x)[0], np.tanh(x), atol=1e-6)
    q = np.linspace(0.5, 1, SINGLES, dtype=np.float32)
    np.testing.assert_allclose(series(q)[1], -np.log(q), atol=2e-7)


@pytest.mark.parametrize("features", [1, 4, 11])
def test_the_network_ends_at_the_optimum_of_its_definition_and_the_evidence(features):
    table, random = random_table(1, features, cases=400), np.random.default_rng(0)
    counts = random.integers(-1, 4, (1, 400)).astype(np.int32)
    (fit,) = fits = bnn.Bnn(table).fit(counts, KEY)
    weights = fit[2 * features :]
    everything, inputs, labels = plain_bnn.training_rows(table, counts[0])
    slopes = plain_bnn.objective(weights, inputs, labels, 0)[1]
    alpha = -slopes @ weights / (weights @ weights)
    gradient, hessian = slopes + alpha * weights, plain_bnn.gauss_newton(weights, inputs)
    nats_left = gradient @ np.linalg.solve(hessian + alpha * np.eye(len(weights)), gradient) / 2
    assert nats_left < 0.01  # A draw from the posterior is half a nat away for each weight.
    curvature = np.linalg.eigvalsh(hessian)
    assert np.sum(curvature / (curvature + alpha)) / (weights @ weights) == pytest.approx(alpha, rel=0.06)
    expected = plain_bnn.expit(plain_bnn.forward(weights, everything)[1])
    np.testing.assert_allclose(bnn.score_views(fits, table.values)[0], expected, atol=1e-5)


@pytest.mark.parametrize(("module", "model"), [(lda, Lda), (bnn, bnn.Bnn)])
def test_a_feature_that_is_not_chosen_has_no_say(module, model):
    table, changed, counts = random_table(3), random_table(3), np.ones((1, 24), np.int32)
    changed.values[:, 1] = np.arange(len(changed.values))
    mask = np.array([[True, False, True]])
    outputs = model(table).outputs(counts, KEY, mask)
    np.testing.assert_allclose(model(changed).outputs(counts, KEY, mask), outputs, atol=1e-12)
    assert np.ptp(outputs) > 0.1
    views = module.score_views(model(table).fit(counts, KEY, mask), changed.values)[0]
    np.testing.assert_allclose(np.add.reduceat(views, table.starts[:-1]) / np.diff(table.starts), outputs[0])


def test_lda_on_chosen_features_is_lda_on_a_table_of_those():
    table, counts = random_table(4), np.ones((1, 24), np.int32)
    narrow = Sample(table.values[:, [0, 2]], table.starts, table.malignant)
    masked = Lda(table).outputs(counts, KEY, np.array([[True, False, True]]))
    np.testing.assert_allclose(masked, Lda(narrow).outputs(counts, KEY), atol=1e-10)


@pytest.mark.parametrize("model", [Lda, bnn.Bnn])
def test_a_fit_does_not_depend_on_its_place_in_a_batch(model):
    fitted, keys = model(random_table(5, cases=900)), iteration_keys("batch", 7)
    counts = np.random.default_rng(0).integers(0, 3, (7, 900)).astype(np.int32)
    alone = [fitted.outputs(counts[[row]], keys[[row]])[0] for row in range(7)]
    np.testing.assert_array_equal(fitted.outputs(counts, keys), alone)


def test_the_network_gives_the_auc_and_sigma_of_a_plain_converged_one(reference):
    (auc, sigma), (plain_auc, plain_sigma) = plain_bnn.both(reference / "features_small.csv", 80)
    assert auc == pytest.approx(plain_auc, abs=0.005)
    assert sigma == pytest.approx(plain_sigma, rel=0.05)


def test_the_network_learns_nothing_from_its_test_cases():
    counts = np.array([[1] * 20 + [0] * 4], np.int32)
    table, changed = random_table(2), random_table(2)
    changed.values[table.starts[23] :] *= 50
    before, after = (bnn.Bnn(views).outputs(counts, KEY)[0] for views in (table, changed))
    np.testing.assert_array_equal(before[:23], after[:23])
