"""This module draws a validation's ROC, calibration and decision curves."""

from collections.abc import Sequence

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone
from sonocadx.engine.render.probability import stated
from sonocadx.engine.results.aucs import roc_panel
from sonocadx.engine.stats.delong import roc_curve
from sonocadx.engine.stats.instability import net_benefit
from sonocadx.engine.validation.results import Validated

CALIBRATION_CAPTION = (
    "For calibration, the lesions are grouped by their predicted probability; bars are 95 % intervals, and "
    "the dashed diagonal is perfect calibration."
)
NET_BENEFIT_CAPTION = (
    "Net benefit is the share of lesions that are cancers found, less needless biopsies weighted by the odds "
    "of the threshold."
)
_DIAGONAL = Series(Kind.DASHED, (0, 1), (0, 1), tone=Tone.MUTED)
_RISK_THRESHOLDS = np.linspace(0.01, 0.8, 80)


def performance_chart(found: Validated) -> Chart:
    panels, caption = [calibration_panel([_calibration_points(found)])], CALIBRATION_CAPTION
    if found.has_both_classes:
        panels = [_roc_panel(found), *panels, decision_panel(found.risks, found.malignant)]
        caption = f"The ROC curve shows the model's two fixed thresholds. {caption} {NET_BENEFIT_CAPTION}"
    return Chart(found.title, caption, panels)


def _roc_panel(found: Validated) -> Panel:
    _, false, true = roc_curve(found.scores[:, 0], found.malignant)
    sensitivity, specificity = found.model.targets
    points = {
        f"Set for {stated(sensitivity)} sensitivity": (found.overall.at_sensitivity, Tone.THIRD),
        f"Set for {stated(specificity)} specificity": (found.overall.at_specificity, Tone.FOURTH),
    }
    series = [Series(Kind.LINE, false, true)]
    for label, (point, tone) in points.items():
        series.append(
            Series(Kind.POINTS, [1 - point.specificity.value], [point.sensitivity.value], label, tone)
        )
    return roc_panel("ROC curve", series)


def _calibration_points(found: Validated) -> Series:
    groups = found.overall.calibration.groups
    return Series(
        kind=Kind.POINTS,
        x=[group.predicted for group in groups],
        y=[group.observed.value for group in groups],
        low=[group.observed.low for group in groups],
        high=[group.observed.high for group in groups],
    )


def calibration_panel(points: Sequence[Series]) -> Panel:
    labels = "Predicted probability", "Share that were cancers"
    return Panel("Calibration", *labels, [_DIAGONAL, *points], (0, 1), (0, 1), square=True)


def decision_panel(
    risks: Floats, malignant: Flags, label: str = "The model", tone: Tone = Tone.FIRST
) -> Panel:
    """Draw the model's curve, and then the two that need no model."""
    by_model = net_benefit(risks, malignant, _RISK_THRESHOLDS)
    biopsy_all = net_benefit(np.ones(len(malignant)), malignant, _RISK_THRESHOLDS)
    series = [
        Series(Kind.LINE, _RISK_THRESHOLDS, by_model, label, tone),
        Series(Kind.DASHED, _RISK_THRESHOLDS, biopsy_all, "Biopsy all", Tone.MUTED),
        Series(Kind.LINE, _RISK_THRESHOLDS[[0, -1]], [0, 0], "Biopsy none", Tone.MUTED),
    ]
    limits = (0, float(_RISK_THRESHOLDS[-1])), (-0.05, 1.25 * float(malignant.mean()))
    return Panel(
        "Decision curve", "Risk at which one would biopsy", "Net benefit", series, *limits, square=True
    )
