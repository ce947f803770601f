import json

import numpy as np
import plain_bnn
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score

from sonocadx.engine.classifiers import bnn
from sonocadx.engine.classifiers.lda import Lda
from sonocadx.engine.stats.resampling import iteration_keys
from sonocadx.engine.study.features import FeatureTable, Measured
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.study.runs import Protocol, Settings
from sonocadx.engine.tables.features import read_features
from sonocadx.engine.workflows.bootstrap import Bootstrap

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


def test_the_networks_series_match_the_library_functions():
    for x in np.linspace(-12, 12, 481, dtype=np.float32):
        assert bnn._tanh(x) == pytest.approx(np.tanh(x), abs=1e-6)
    for q in np.linspace(0.5, 1, 51, dtype=np.float32):
        assert bnn._minus_log(q) == pytest.approx(-np.log(q), abs=2e-7)


def test_the_networks_objective_and_curvature_match_their_definitions():
    table, random = random_table(1, cases=150), np.random.default_rng(0)
    counts, weights = random.integers(-1, 4, 150).astype(np.int32), random.normal(0, 1, 26)
    scaling = bnn._scaling(table.values, table.starts, counts)
    data = bnn._training_blocks(table.values, table.starts, table.malignant, counts, *scaling)
    _, inputs, labels = plain_bnn.training_rows(table, counts)
    cost, slopes = plain_bnn.objective(weights, inputs, labels, 0.7)
    gradient = np.empty(26)
    assert bnn._objective(data, weights, 0.7, gradient) == pytest.approx(cost, rel=1e-6)
    np.testing.assert_allclose(gradient, slopes, atol=1e-3)
    inverse = np.linalg.inv(plain_bnn.gauss_newton(weights, inputs) + 0.7 * np.eye(26))
    np.testing.assert_allclose(bnn._posterior_covariance(data, weights, 0.7), inverse, atol=1e-4)


def test_the_network_gives_the_auc_and_sigma_of_a_plain_converged_one(reference):
    table, protocol = read_features(reference / "features_small.csv"), Protocol(120, 80)
    counts = Bootstrap(table, Settings(protocols=(protocol,))).draw(protocol, slice(0, 80))
    network, keys = bnn.Bnn(table), iteration_keys("starts", 80)
    plain = [
        plain_bnn.case_outputs(table, *pair)
        for pair in zip(counts, network.initial_weights(keys), strict=True)
    ]

    def auc_and_sigma(outputs):
        aucs = [
            roc_auc_score(table.malignant[c == 0], o[c == 0]) for c, o in zip(counts, outputs, strict=True)
        ]
        return np.mean(aucs), np.nanstd(np.where(counts == 0, outputs, np.nan), axis=0, ddof=1).mean()

    (auc, sigma), (plain_auc, plain_sigma) = (
        auc_and_sigma(network.outputs(counts, keys)),
        auc_and_sigma(plain),
    )
    assert auc == pytest.approx(plain_auc, abs=0.005)
    assert sigma == pytest.approx(plain_sigma, rel=0.05)


def test_the_network_learns_nothing_from_its_test_cases():
    counts = np.array([[1] * 20 + [0] * 4], np.int32)
    table, changed = random_table(2), random_table(2)
    changed.values[table.starts[23] :] *= 50
    before, after = (bnn.Bnn(one).outputs(counts, KEY)[0] for one in (table, changed))
    np.testing.assert_array_equal(before[:23], after[:23])
