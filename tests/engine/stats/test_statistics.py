import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare
from sklearn.metrics import roc_auc_score

from sonocadx.engine.core.arrays import NOT_DRAWN
from sonocadx.engine.stats import repeatability as stats
from sonocadx.engine.stats import roc, tally
from sonocadx.engine.stats.resampling import _words, draw_stratum, iteration_keys

scores = st.lists(st.integers(-5, 5).map(float), min_size=1, max_size=40)


def one_set(values):
    """Put the scores among a case that is not chosen and one that has no score."""
    row = np.array([[99.0, *values, np.nan]])
    return roc.sort_class(row, row != 99, np.ones(row.shape[1], bool))


@given(scores, scores)
def test_auc_counts_ties_half(malignant, benign):
    expected = roc_auc_score([1] * len(malignant) + [0] * len(benign), malignant + benign)
    assert roc.auc(one_set(malignant), one_set(benign))[0] == pytest.approx(expected)


def test_a_missing_class_is_undefined():
    assert np.isnan(roc.auc(one_set([]), one_set([1.0]))[0])
    assert np.isnan(roc.sensitivity_threshold(one_set([]), 0.9)[0])
    assert np.isnan(roc.specificity_threshold(one_set([]), 0.9)[0])


@given(scores, st.integers(1, 100))
def test_thresholds_are_the_most_extreme_that_reach_the_target(values, percent):
    values, needed = np.array(values), percent * len(values)
    high = roc.sensitivity_threshold(one_set(values), percent / 100)[0]
    assert 100 * np.sum(values >= high) >= needed > 100 * np.sum(values > high)
    low = roc.specificity_threshold(one_set(values), percent / 100)[0]
    assert 100 * np.sum(values < low) >= needed > 100 * np.sum(values < np.nextafter(low, -np.inf))


@pytest.mark.parametrize(
    ("apparent", "test", "expected"),
    [
        (1.0, 0.3, 0.5),
        (0.8, 0.9, 0.8632),
        (0.4, 0.4, 0.4632),
        (0.5, 0.5, 0.5),
        (0.9, 0.7, 0.9 - 0.2 * 0.632 / 0.816),
    ],
)
def test_632plus(apparent, test, expected):
    assert stats.auc_632plus(np.array([apparent]), np.array([test]))[0] == pytest.approx(expected)


@given(st.lists(st.lists(st.floats(-1e3, 1e3), max_size=6), min_size=1, max_size=6))
def test_case_moments(cases):
    tested = np.repeat(np.arange(len(cases)), [len(case) for case in cases])
    moments = np.zeros((len(cases), 4))
    tally.add_moments(moments, tested.astype(np.int32), np.concatenate(cases))
    tests, mean, sigma = stats.case_moments(moments)
    assert tests.tolist() == [len(case) for case in cases]
    np.testing.assert_allclose(mean, [np.mean(case) if case else np.nan for case in cases], atol=1e-9)
    np.testing.assert_allclose(sigma, [np.std(c, ddof=1) if len(c) > 1 else np.nan for c in cases], atol=1e-9)


def test_crossing_is_the_rarer_side():
    tested, outputs = np.array([0, 0, 0, 0, 1, 1, 2], np.int32), np.array([1.0, 2, 3, 0, -1, -2, np.nan])
    held, above, malignant = np.empty((1, 2, 4), np.int32), np.zeros(3, np.int32), np.array([1, 0, 0], bool)
    tally.count_positives(held, above, np.array([7]), tested, outputs, malignant, np.array([-1.0, 2, 9, 1]))
    assert held[0].tolist() == [[2, 1, 0, 0], [4, 4, 2, 0]]
    shares = stats.crossing_share(above, np.array([4, 2, 0]))
    np.testing.assert_array_equal(shares, [0.25, 0, np.nan])


def test_profile_has_the_papers_blocks():
    mean = np.random.default_rng(0).permutation(1251).astype(float)
    blocks = stats.profile(mean, mean / 10, mean >= 61, stats.default_block_size(1251))
    assert [len(block.cases) for block in blocks] == [60] * 19 + [49]
    assert blocks[0][1:] == pytest.approx((31, 90, 6.05, np.std(np.arange(60), ddof=1) / 10, 0.5))
    assert blocks[-1].high == 1219


def test_envelope_leaves_out_the_points_far_from_the_target():
    corners = [(0.85, 0.4), (0.95, 0.4), (0.95, 0.6), (0.85, 0.6)]
    points = np.array([*corners, *[(0.9, 0.5)] * 15, (0.2, 0.5)])
    assert sorted(stats.envelope(*points.T, 0.9)) == [0, 1, 2, 3]


def test_envelope_of_points_on_a_line_is_its_ends():
    assert sorted(stats.envelope(np.ones(4), np.array([0.3, 0.1, 0.9, 0.5]), 0.9)) == [1, 2]


def test_random_words_are_splitmix64():
    assert _words(np.uint64(0), 2, 0).tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


@given(st.integers(1, 30), st.integers(0, 30), st.integers(1, 40))
def test_a_draw_has_the_sizes_asked_for(subset, spare, training):
    counts = np.full((5, subset + spare + 1), NOT_DRAWN, np.int32)
    counts[:, -1] = 77
    draw_stratum(counts, iteration_keys("sizes", 5), np.arange(subset + spare), subset, training)
    assert (counts[:, -1] == 77).all()
    assert (np.sum(counts[:, :-1] >= 0, axis=1) == subset).all()
    assert (counts[:, :-1].clip(0).sum(axis=1) == training).all()


def test_draws_favour_no_case():
    counts = np.full((20_000, 50), NOT_DRAWN, np.int32)
    draw_stratum(counts, iteration_keys("fair", len(counts)), np.arange(50), 20, 20)
    assert chisquare(np.sum(counts == 0, axis=0)).pvalue > 0.01
    assert np.mean(counts == 0) == pytest.approx(0.4 * 0.95**20, abs=0.002)
