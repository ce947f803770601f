"""The observer study's statistics are checked against their definitions, written out slowly."""

from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from sonocadx.engine.classifiers.naive_bayes import evidence_table, gaussian_evidence, leave_pair_out
from sonocadx.engine.stats import kappa, kappa_bootstrap
from sonocadx.engine.stats.delong import auc_measure, compare_aucs, roc_curve
from sonocadx.engine.stats.icc import intraclass
from sonocadx.engine.stats.many_readings import fleiss_kappa, krippendorff_alpha, tally
from sonocadx.engine.stats.patients import bootstrap
from sonocadx.engine.stats.welch import welch_test


def columns(*cells, least=1):
    rows = st.lists(st.tuples(*cells), min_size=least, max_size=25)
    return rows.map(lambda rows: [np.array(column) for column in zip(*rows, strict=True)])


ANSWER = st.integers(-1, 3)


def cohen_kappa(counts, weights=None):
    return kappa.cohen_kappas(counts[None], weights)[0]


def pooled_kappa(first, second, seed):
    draws, pair = kappa_bootstrap.draw_samples(len(first), None, seed), np.array([[0], [1]])
    questions = [
        kappa_bootstrap.ResampledQuestion(codes, 4, draws) for codes in np.stack([first.T, second.T], 1)
    ]
    parts = [question.disagreements(*pair)[0] for question in questions]
    return kappa_bootstrap.percentile_intervals(kappa_bootstrap.pooled_kappa(parts))[0]


@given(columns(ANSWER, ANSWER))
def test_kappa_is_symmetric_and_pooling_one_descriptor_gives_its_kappa(readings):
    a, b = readings
    plain, other = cohen_kappa(kappa.confusion(a, b, 4)), cohen_kappa(kappa.confusion(b, a, 4))
    pooled = pooled_kappa(a[:, None], b[:, None], seed=0)
    assert plain[:4] == pytest.approx(other[:4], nan_ok=True, abs=1e-9)
    assert pooled.value == pytest.approx(plain.value, nan_ok=True, abs=1e-9)
    assert bool(plain.reason) == np.isnan(pooled.value) == np.isnan(plain.value)


@given(columns(*[st.integers(0, 3)] * 3))
def test_with_nothing_missing_alpha_is_fleiss_kappa_corrected_for_the_sample(readings):
    counts = tally(np.array(readings), 4)
    fleiss = fleiss_kappa(counts, 3).value
    assert krippendorff_alpha(counts).value == pytest.approx(
        fleiss + (1 - fleiss) / counts.sum(), nan_ok=True
    )


def test_weights_span_the_declared_scale():
    counts = kappa.confusion(np.array([0, 0, 1, 1, 4, 4]), np.array([0, 1, 1, 0, 4, 4]), 5)
    assert cohen_kappa(counts, kappa.scale_weights(5, 1)).value == pytest.approx(0.8125)


def test_a_band_includes_its_upper_limit():
    found = map(kappa.band, (0, 0.01, 0.4, 0.6000000000000001, 0.8, 0.81, np.nan))
    assert list(found) == ["poor", "slight", "fair", "moderate", "substantial", "almost perfect", ""]


def test_the_pooled_interval_resamples_whole_cases():
    rng = np.random.default_rng(0)
    a = rng.integers(3, size=(200, 1))
    b = np.where(rng.random(a.shape) < 0.7, a, rng.integers(3, size=a.shape))
    once, copied = pooled_kappa(a, b, 1), pooled_kappa(np.tile(a, 6), np.tile(b, 6), 1)
    assert copied[:3] == pytest.approx(once[:3])
    assert once[:3] == pytest.approx(cohen_kappa(kappa.confusion(a[:, 0], b[:, 0], 3))[:3], abs=0.015)


@given(columns(st.integers(0, 5).map(float), st.booleans()))
def test_auc_counts_pairs_and_is_the_area_under_the_curve(table):
    scores, malignant = table
    auc = auc_measure(scores, malignant)
    wins = [(m > b) + (m == b) / 2 for m, b in product(scores[malignant], scores[~malignant])]
    assert bool(auc.reason) == (not wins)
    if wins:
        _, x, y = roc_curve(scores, malignant)
        assert auc.value == pytest.approx(np.mean(wins)) == np.trapezoid(y, x)
        assert compare_aucs(scores, -scores, malignant).difference.value == pytest.approx(2 * auc.value - 1)


@given(columns(ANSWER, ANSWER, st.booleans()))
def test_evidence_is_that_of_a_classifier_refitted_without_the_case(table):
    taught, scored, malignant = table
    found = evidence_table(taught, 4, (malignant, ~malignant))[np.arange(len(scored)), scored]
    for case, answer in enumerate(scored):
        others = (np.arange(len(taught)) != case) & (taught >= 0)
        m, b = (
            ((taught[others & members] == answer).sum() + 1) / ((others & members).sum() + 4)
            for members in (malignant, ~malignant)
        )
        assert found[case] == pytest.approx(np.log(m / b) if answer >= 0 else 0)


@given(st.lists(st.integers(20, 90), min_size=8, max_size=20, unique=True))
def test_age_is_a_gaussian_refitted_without_the_case(years):
    ages = np.array([*years, np.nan])
    malignant = np.arange(len(ages)) % 2 == 0
    found = gaussian_evidence(ages, (malignant, ~malignant))
    assert found[-1] == 0
    for case, age in enumerate(years):
        folds = (ages[members & (ages != age) & ~np.isnan(ages)] for members in (malignant, ~malignant))
        m, b = (stats.norm.logpdf(age, fold.mean(), fold.std(ddof=1)) for fold in folds)
        assert found[case] == pytest.approx(m - b, abs=1e-7)


def test_age_is_undefined_if_a_fold_has_no_spread():
    malignant = np.arange(6) < 3
    assert gaussian_evidence(np.array([50.0, 50, 60, 30, 40, 45]), (malignant, ~malignant)) is None


@pytest.mark.filterwarnings("error")
@given(columns(*[st.integers(0, 4).map(lambda n: n / 4)] * 2))
def test_an_icc_is_finite_or_says_why_not(readings):
    for measure in intraclass(np.column_stack(readings)).values():
        assert measure.reason or -np.inf < measure.value <= 1 + 1e-9
        assert not np.isinf(measure[:3]).any()


def test_an_offset_lowers_absolute_agreement_but_not_consistency():
    values = np.linspace(0, 0.5, 10)
    assert intraclass(np.column_stack([values, values]))["ICC(A,1)"][:3] == (1, 1, 1)
    forms = intraclass(np.column_stack([values, values + 0.3]))
    assert forms["ICC(C,1)"].value == pytest.approx(1)
    assert forms["ICC(A,1)"].value == pytest.approx(values.var(ddof=1) / (values.var(ddof=1) + 0.3**2 / 2))


@given(columns(st.integers(20, 90), st.integers(20, 90), least=4))
def test_welch_agrees_with_scipy(groups):
    first, second = groups[0] * 1.0, groups[1][1:] * 1.0
    assume(np.ptp(first) and np.ptp(second))
    theirs, ours = stats.ttest_ind(first, second, equal_var=False), welch_test(first, second)
    assert [ours.p, *ours.difference[1:3]] == pytest.approx([theirs.pvalue, *theirs.confidence_interval()])


def test_the_band_is_that_of_the_kappa_as_it_is_printed():
    assert [kappa.band(value) for value in (0.604, 0.606, 0.004, 0.8049)] == [
        "moderate",
        "substantial",
        "poor",
        "substantial",
    ]


@given(columns(ANSWER, ANSWER, least=3), st.integers(0, 9))
def test_each_resampled_kappa_is_that_of_the_drawn_lesions(readings, seed):
    draws, weights = (
        kappa_bootstrap.draw_samples(len(readings[0]), None, seed)[:, :6],
        kappa.scale_weights(4, 2),
    )
    question = kappa_bootstrap.ResampledQuestion(np.array(readings), 4, draws)
    plain, weighted = question.disagreements(np.array([0]), np.array([1]), [weights])
    tables = np.array(
        [kappa.confusion(*np.repeat(readings, counts, axis=1), 4) for counts in draws.T.astype(int)]
    )
    for found, scale in ((plain, None), (weighted, weights)):
        wanted = [measure.value for measure in kappa.cohen_kappas(tables, scale)]
        assert found.kappa[0] == pytest.approx(wanted, abs=1e-5, nan_ok=True)


@given(st.integers(0, 10**6), st.booleans())
def test_each_pair_is_compared_by_a_classifier_refitted_without_both(seed, with_age):
    rng, malignant = np.random.default_rng(seed), np.arange(11) % 2 == 0
    answers, ages = rng.integers(-1, 3, (2, 11)), rng.permutation([np.nan, *rng.normal(55, 9, 10)])

    def log_odds(case, kept):
        total = 0
        for sign, members in ((1, kept & malignant), (-1, kept & ~malignant)):
            for codes in answers[answers[:, case] >= 0]:
                total += sign * np.log(
                    ((codes[members] == codes[case]).sum() + 1) / ((codes[members] >= 0).sum() + 3)
                )
            if with_age and not np.isnan(ages[case]):
                mean, sd = np.nanmean(ages[members]), np.nanstd(ages[members], ddof=1)
                total -= sign * (np.log(sd) + ((ages[case] - mean) / sd) ** 2 / 2)
        return total

    wins = leave_pair_out(
        [(codes, 3) for codes in answers], ages if with_age else None, (malignant, ~malignant)
    )
    for cancer, benign in product(range(0, 11, 2), range(1, 11, 2)):
        kept = ~np.isin(np.arange(11), [cancer, benign])
        assert wins[cancer // 2, benign // 2] == np.sign(
            round(log_odds(cancer, kept) - log_odds(benign, kept), 9)
        )


def test_an_icc_of_patients_with_several_lesions_resamples_the_patients():
    rng = np.random.default_rng(0)
    values, copies = (
        rng.normal(size=(60, 1)) + rng.normal(0, 0.6, (60, 3)) + [0, 0.3, 0],
        np.repeat(np.arange(60), 3),
    )
    found, plain = intraclass(values[copies], copies, seed=1), intraclass(values)
    for form in ("ICC(1,1)", "ICC(A,1)", "ICC(C,1)"):
        wanted = bootstrap(
            lambda drawn, form=form: intraclass(values[copies][drawn])[form].value, 180, copies, 1, 300
        )
        assert found[form][:3] == pytest.approx(wanted[:3], abs=0.02)
        assert found[form][:3] == pytest.approx(plain[form][:3], abs=0.05)
