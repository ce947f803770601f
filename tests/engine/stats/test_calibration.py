import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from sonocadx.engine.stats.calibration import calibrate


def test_calibration_matches_r():
    scores, malignant = np.array([-3, -2, -1.5, -1, 0, 0.5, 1, 2.5]), np.array([0, 0, 1, 0, 0, 1, 1, 1], bool)
    found = calibrate(scores, malignant)
    # glm(y ~ s, binomial) and glm(y ~ offset(s), binomial)
    assert (found.slope.value, found.slope.se) == pytest.approx((1.16227, 0.787157), rel=1e-4)
    assert (found.intercept.value, found.intercept.se) == pytest.approx((0.477728, 0.885146), rel=1e-4)
    assert "do not overlap" in calibrate(scores, scores > 0).slope.reason
    assert "one class" in calibrate(scores, scores > 9).intercept.reason


@given(st.integers(0, 999), st.sampled_from([0.01, 1, 30, 1e4]), st.sampled_from([0, -40, 900]))
def test_calibration_gives_a_value_or_a_reason(seed, spread, shift):
    random = np.random.default_rng(seed)
    found = calibrate(random.normal(shift, spread, 12), random.random(12) < 0.5)
    assert all(np.isfinite(measure.value) != bool(measure.reason) for measure in found[:3])


def test_the_slopes_error_by_patient_is_that_of_leaving_out_each_patient():
    random = np.random.default_rng(0)
    patients = np.repeat(np.arange(200), 3)
    truth = random.normal(size=200)[patients]
    scores, malignant = truth + random.normal(0, 0.3, 600), truth + random.logistic(size=200)[patients] > 0
    fit = LogisticRegression(C=1e12, solver="newton-cholesky").fit
    slopes = [
        fit(scores[patients != out, None], malignant[patients != out]).coef_[0, 0] for out in range(200)
    ]
    jackknife = np.sqrt(199 * np.var(slopes))
    assert calibrate(scores, malignant, patients).slope.se == pytest.approx(jackknife, rel=0.04)
    assert calibrate(scores, malignant).slope.se < 0.7 * jackknife
