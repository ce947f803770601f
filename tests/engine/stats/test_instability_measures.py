import statistics

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from sonocadx.engine.stats import instability as stats


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.booleans())
def test_each_measure_is_that_of_a_plain_loop(seed, with_original):
    random = np.random.default_rng(seed)
    scores = random.integers(0, 11, (12, 9)) / 10
    scores[2:][random.random((10, 9)) < 0.5] = np.nan
    original = random.integers(0, 11, 9) / 10 if with_original else None
    found = stats.case_instability(scores, 0.5, original)
    for case in range(9):
        own = [score for score in scores[:, case] if not np.isnan(score)]
        reference = original[case] if with_original else statistics.median(own)
        assert found.runs[case] == len(own)
        assert found.mean[case] == pytest.approx(statistics.mean(own))
        assert found.sigma[case] == pytest.approx(statistics.stdev(own))
        assert found.mape[case] == pytest.approx(statistics.mean(abs(score - reference) for score in own))
        crossed = [(score >= 0.5) != (reference >= 0.5) for score in own]
        assert found.crossing[case] == pytest.approx(sum(crossed) / len(own))
        assert [found.low[case], found.high[case]] == pytest.approx(np.percentile(own, [2.5, 97.5]))


def test_exactly_five_in_a_hundred_is_stable_and_a_case_never_scored_counts_for_nothing():
    scores = np.zeros((100, 4))
    scores[:5, 0], scores[:6, 1], scores[:, 3] = 1, 1, np.nan
    cases = stats.case_instability(scores, 0.5)
    assert stats.instability(cases, [""] * 4).unstable_share.value == pytest.approx(1 / 3)
    assert cases.ranking.tolist() == [1, 0, 2, 3]


def test_a_large_sigma_far_from_the_threshold_ranks_after_a_changed_decision():
    scores = np.array([[0.5, 0.09], [0.99, 0.11], [0.7, 0.12]])
    assert stats.case_instability(scores, 0.1).ranking.tolist() == [1, 0]


def test_the_interval_resamples_patients_so_copies_of_a_lesion_add_nothing():
    values = np.random.default_rng(1).normal(size=400)
    single = stats.patient_mean(values, np.arange(400))
    assert single.se == pytest.approx(values.std(ddof=1) / 20, rel=0.06)
    assert single.high - single.low == pytest.approx(2 * 1.96 * single.se, rel=0.06)
    copied = stats.patient_mean(np.repeat(values, 3), np.repeat(np.arange(400), 3))
    assert copied[:4] == pytest.approx(single[:4])
    assert stats.patient_mean(values[::-1], np.arange(400))[:4] == pytest.approx(single[:4])


def test_with_very_many_patients_the_interval_is_the_normal_one():
    values = np.random.default_rng(1).normal(size=4000)
    found = stats.patient_mean(np.repeat(values, 2), np.repeat(np.arange(4000), 2))
    assert found.high - found.value == pytest.approx(1.96 * values.std() / np.sqrt(4000), rel=1e-3)


def test_net_benefit_and_calibration_of_a_run_by_hand():
    risks = np.array([0.1, 0.2, 0.2, 0.8, 0.9, np.nan])
    malignant = np.array([False, True, False, False, True, True])
    benefit = stats.net_benefit(risks, malignant, np.array([0.2, 0.5]))
    assert benefit == pytest.approx([2 / 5 - 2 / 5 * 0.25, 1 / 5 - 1 / 5])
    predicted, observed = stats.calibration_curve(risks, malignant)
    assert predicted == pytest.approx([0.5 / 3, 0.85])
    assert observed == pytest.approx([1 / 3, 1 / 2])


def test_the_area_under_a_runs_curve_is_its_auc():
    random = np.random.default_rng(2)
    malignant = random.random(200) < 0.4
    scores = np.round(random.normal(size=200) + malignant, 1)
    rates = np.linspace(0, 1, 20001)
    assert stats.sensitivities_at(scores[None], malignant, rates).mean() == pytest.approx(
        roc_auc_score(malignant, scores), abs=1e-3
    )


def test_each_run_has_the_curves_of_the_cases_that_it_scored():
    malignant = np.array([True, False, True, False])
    runs = np.array([[0.9, 0.5, 0.5, 0.1], [0.2, 0.6, np.nan, 0.1], [0.4, np.nan, 0.7, np.nan]])
    heights = stats.sensitivities_at(runs, malignant, np.array([0, 0.25, 0.75]))
    np.testing.assert_allclose(heights, [[0.5, 0.75, 1], [0, 0, 1], [np.nan] * 3])
    benefits = stats.net_benefit(runs, malignant, np.array([0.2, 0.5]))
    np.testing.assert_allclose(benefits, [[1.75 / 4, 1 / 4], [0.75 / 3, -1 / 3], [1, 1 / 2]])
