"""The planner also says how many lesions another hospital would need to validate each classifier."""

from typing import NamedTuple

from sonocadx.engine.sample_size.settings import Sweep
from sonocadx.engine.stats import validation_size

CALIBRATION_WIDTH = 0.3
_USEFUL_AUCS = (0.55, 0.995)
"""Outside these, the sizes would mean nothing."""


class ValidationNeed(NamedTuple):
    """These are the lesions that each measure takes. They are None if the classifier's AUC is of no use."""

    auc: float
    prevalence: float
    for_auc: int | None = None
    for_sensitivity: int | None = None
    for_observed_over_expected: int | None = None
    for_calibration_slope: int | None = None


def validation_need(sweep: Sweep, classifier: str) -> ValidationNeed:
    """Expect the AUC that all the lesions gave. The sweep must be over sizes."""
    settings, auc = sweep.settings, float(sweep.steps[-1].values(classifier, "auc")[0])
    prevalence = settings.validation_prevalence or float(sweep.table.malignant.mean())
    if not _USEFUL_AUCS[0] <= auc <= _USEFUL_AUCS[1]:
        return ValidationNeed(auc, prevalence)
    width = settings.validation_width
    return ValidationNeed(
        auc=auc,
        prevalence=prevalence,
        for_auc=validation_size.for_auc(auc, prevalence, width),
        for_sensitivity=validation_size.for_sensitivity(settings.sensitivity, prevalence, width) or None,
        for_observed_over_expected=validation_size.for_observed_over_expected(prevalence, CALIBRATION_WIDTH),
        for_calibration_slope=validation_size.for_calibration_slope(auc, prevalence, CALIBRATION_WIDTH),
    )
