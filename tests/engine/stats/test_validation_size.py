"""Each planned size is simulated, and must give the precision that was asked for."""

import numpy as np
import pytest
from scipy.special import expit, ndtri
from scipy.stats import mannwhitneyu

from sonocadx.engine.stats import validation_size

AUC, PREVALENCE, STUDIES = 0.85, 0.3, 1500


def studies(n):
    """Give the pathology and a calibrated model's log odds, as studies × lesions."""
    random, separation = np.random.default_rng(1), np.sqrt(2) * ndtri(AUC)
    malignant = random.random((STUDIES, n)) < PREVALENCE
    scores = random.normal(separation * (malignant - 0.5))
    return malignant, np.log(PREVALENCE / (1 - PREVALENCE)) + separation * scores


def width(estimates):
    return 2 * 1.96 * np.std(estimates)


def test_the_auc():
    malignant, scores = studies(validation_size.for_auc(AUC, PREVALENCE, 0.1))
    aucs = [
        mannwhitneyu(score[cancer], score[~cancer]).statistic / (cancer.sum() * (~cancer).sum())
        for cancer, score in zip(malignant[:500], scores, strict=False)
    ]
    assert width(aucs) == pytest.approx(0.1, rel=0.12)


def test_the_sensitivity():
    assert validation_size.for_sensitivity(0.9, 0.25, 0.1) == 554  # 138.3 cancers, as in the textbooks.


def test_the_ratio_of_observed_to_expected():
    malignant, _ = studies(validation_size.for_observed_over_expected(PREVALENCE, 0.3))
    assert width(malignant.mean(axis=1) / PREVALENCE) == pytest.approx(0.3, rel=0.06)


def test_the_calibration_slope():
    malignant, log_odds = studies(validation_size.for_calibration_slope(AUC, PREVALENCE, 0.3))
    design = np.stack([np.ones_like(log_odds), log_odds], axis=2)
    weights = np.tile([[0.0], [1.0]], (STUDIES, 1, 1))
    for _ in range(5):
        fitted = expit(design @ weights)
        across = design.transpose(0, 2, 1)
        weights += np.linalg.solve(
            across @ (design * fitted * (1 - fitted)), across @ (malignant[..., None] - fitted)
        )
    assert width(weights[:, 1]) == pytest.approx(0.3, rel=0.06)
