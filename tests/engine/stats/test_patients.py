"""Intervals that take patients as the unit are checked against plain second computations."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from sonocadx.engine.stats.delong import auc_measure, compare_aucs
from sonocadx.engine.stats.mrmc import jackknifed_aucs, jackknifed_shares
from sonocadx.engine.stats.patients import bootstrap, bootstrap_mean, patient_numbers
from sonocadx.engine.stats.proportions import accuracy, proportion

quick = settings(max_examples=25, deadline=None, derandomize=True)


def clustered(seed, lesions=40):
    rng = np.random.default_rng(seed)
    patients = patient_numbers([f"p{number}" for number in rng.integers(0, lesions // 2, lesions)])
    malignant = np.arange(lesions) % 3 == 0
    scores = (rng.normal(size=(2, lesions)) + malignant + rng.normal(size=lesions)[patients]).round()
    return scores, malignant, patients


def wins(scores, malignant):
    return (np.sign(scores[malignant, None] - scores[~malignant]) + 1) / 2


def obuchowski_variance(table, of_cancers, of_benign):
    """This follows the paper's S10, S01 and S11, a patient at a time."""
    area, (cancers, benign) = table.mean(), table.shape
    everyone = sorted({*of_cancers, *of_benign})
    v10 = np.array([(table[of_cancers == patient].mean(axis=1) - area).sum() for patient in everyone])
    v01 = np.array([(table.T[of_benign == patient].mean(axis=1) - area).sum() for patient in everyone])
    i10, i01, total = len(set(of_cancers)), len(set(of_benign)), len(everyone)
    s10, s01 = i10 / ((i10 - 1) * cancers) * (v10**2).sum(), i01 / ((i01 - 1) * benign) * (v01**2).sum()
    return s10 / cancers + s01 / benign + 2 * total / (total - 1) * (v10 * v01).sum() / (cancers * benign)


def test_a_lesion_with_no_patient_named_is_a_patient_of_its_own():
    assert patient_numbers(["a", "", "a", "", "1"]).tolist() == [0, 1, 0, 2, 3]
    assert patient_numbers(["a", "", "", "1"]) is None


@quick
@given(st.integers(0, 10**6))
def test_the_clustered_auc_and_its_paired_test_are_obuchowskis(seed):
    (first, second), malignant, patients = clustered(seed)
    sides = patients[malignant], patients[~malignant]
    assert auc_measure(first, malignant, patients).se ** 2 == pytest.approx(
        obuchowski_variance(wins(first, malignant), *sides)
    )
    assert compare_aucs(first, second, malignant, patients).difference.se ** 2 == pytest.approx(
        obuchowski_variance(wins(first, malignant) - wins(second, malignant), *sides)
    )


@quick
@given(st.integers(0, 10**6))
def test_copies_of_each_patients_lesion_narrow_no_interval(seed):
    (scores, _), malignant, _ = clustered(seed)
    copies = np.repeat(np.arange(len(scores)), 3)
    assert auc_measure(scores[copies], malignant[copies], copies)[:4] == pytest.approx(
        auc_measure(scores, malignant)[:4]
    )
    for flags in (scores > 0, scores > 99):
        assert proportion(flags[copies], copies)[:3] == pytest.approx(proportion(flags)[:3])
    assert bootstrap_mean(scores[copies], copies)[:4] == pytest.approx(bootstrap_mean(scores)[:4])


@quick
@given(st.integers(0, 10**6))
def test_the_readers_covariance_is_that_of_leaving_each_patient_out(seed):
    scores, malignant, patients = clustered(seed)
    rests = [patients != patient for patient in set(patients)]
    aucs = [[wins(reader[rest], malignant[rest]).mean() for rest in rests] for reader in scores]
    shares = [[(reader > 0)[rest & malignant].mean() for rest in rests] for reader in scores]
    for found, left_out in (
        (jackknifed_aucs(scores, malignant, patients), aucs),
        (jackknifed_shares(scores > 0, malignant, patients), shares),
    ):
        assert found.moves @ found.moves.T == pytest.approx(np.cov(left_out, bias=True) * (len(rests) - 1))


def test_any_statistic_is_bootstrapped_from_the_same_draws():
    (scores, _), _, patients = clustered(1)
    found = bootstrap(lambda drawn: scores[drawn].mean(), len(scores), patients, seed=3)
    assert found[:4] == pytest.approx(bootstrap_mean(scores, patients, seed=3)[:4])


def calls(true_positives, false_negatives, false_positives, true_negatives):
    cells = [true_positives, false_negatives, false_positives, true_negatives]
    return np.repeat([True, False, True, False], cells), np.repeat([True, True, False, False], cells)


def test_a_two_by_two_table_has_binomial_intervals():
    found = accuracy(*calls(45, 5, 30, 120))
    for measure, hits, tries in (
        (found.sensitivity, 45, 50),
        (found.specificity, 120, 150),
        (found.ppv, 45, 75),
        (found.npv, 120, 125),
    ):
        assert measure[:3] == pytest.approx((hits / tries, *stats.binomtest(hits, tries).proportion_ci()))


def test_predictive_values_at_a_stated_prevalence_follow_bayes_rule_and_cover_the_truth():
    found = accuracy(*calls(45, 5, 30, 120), prevalence=0.1)
    assert (found.ppv.value, found.npv.value) == pytest.approx((0.09 / 0.27, 0.72 / 0.73))
    rng = np.random.default_rng(0)
    samples = [
        accuracy(*calls(caught, 50 - caught, alarms, 150 - alarms), prevalence=0.1)
        for caught, alarms in zip(rng.binomial(50, 0.9, 400), rng.binomial(150, 0.2, 400), strict=True)
    ]
    assert 0.93 < np.mean([sample.ppv.low < found.ppv.value < sample.ppv.high for sample in samples]) < 0.995
    assert 0.93 < np.mean([sample.npv.low < found.npv.value < sample.npv.high for sample in samples]) < 0.995


def test_a_perfect_reader_has_predictive_values_with_room_below():
    found = accuracy(*calls(20, 0, 0, 40), prevalence=0.1)
    assert (found.ppv.value, found.ppv.high, found.npv.value, found.npv.high) == (1, 1, 1, 1)
    assert 0.4 < found.ppv.low < 0.7
    assert accuracy(*calls(0, 20, 0, 40), prevalence=0.1).ppv.reason == "no lesion was called positive"
