"""This module draws a comparison."""

import numpy as np

from sonocadx.engine.comparison.results import Assessed, Compared
from sonocadx.engine.comparison.tables import which_is_which
from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.instability.figures import case_dots
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone, tone
from sonocadx.engine.results.subgroups import forest_plot
from sonocadx.engine.stats.delong import roc_curve
from sonocadx.engine.stats.instability import net_benefit
from sonocadx.engine.tables.categories import RANKS

_DIAGONAL = Series(Kind.DASHED, (0, 1), (0, 1), tone=Tone.MUTED)
_RISK_THRESHOLDS = np.linspace(0.01, 0.8, 80)


def all_charts(found: Compared) -> list[Chart]:
    charts = [_roc_chart(found)]
    if found.breakdown:
        forest = forest_plot(found.breakdown)
        charts.append(forest._replace(caption=f"{which_is_which(found)} {forest.caption}"))
    return [*charts, _lesions_chart(found), _usefulness_chart(found)]


def _roc_chart(found: Compared) -> Chart:
    series = [_DIAGONAL]
    for place, side in enumerate(found.sides):
        curve = roc_curve(side.values, found.malignant)
        decision = [1 - side.accuracy.specificity.value], [side.accuracy.sensitivity.value]
        series += [
            Series(Kind.LINE, curve.false_positive_rate, curve.sensitivity, side.name, tone(place)),
            Series(Kind.POINTS, *decision, tone=tone(place)),
        ]
    panel = Panel("", "1 − specificity", "Sensitivity", series, (0, 1), (0, 1), square=True)
    return Chart("ROC curves on the shared lesions", "Each point marks a decision threshold.", [panel])


def _lesions_chart(found: Compared) -> Chart:
    first, second = found.sides
    series = [
        Series(Kind.UPRIGHT, [_border(first)], label="Decision threshold", tone=Tone.MUTED),
        Series(Kind.LEVEL, y=[_border(second)], tone=Tone.MUTED),
        *case_dots(_spread_out(first), _spread_out(second), found.malignant, None),
    ]
    caption = "They part on the lesions in the upper left and lower right."
    if first.is_category or second.is_category:
        caption += " Categories 4a, 4b and 4c lie between 4 and 5, and are spread a little to be seen."
    return Chart("Each lesion's two scores", caption, [Panel("", first.name, second.name, series)])


def _border(side: Assessed) -> float:
    return (RANKS["3"] + RANKS["4"]) / 2 if side.is_category else side.threshold


def _spread_out(side: Assessed) -> Floats:
    if not side.is_category:
        return side.values
    return side.values + np.random.default_rng(0).uniform(-0.08, 0.08, len(side.values))


def _usefulness_chart(found: Compared) -> Chart:
    everyone = net_benefit(np.ones(len(found.cases)), found.malignant, _RISK_THRESHOLDS)
    benefits = [
        Series(Kind.DASHED, _RISK_THRESHOLDS, everyone, "Biopsy all", Tone.THIRD),
        Series(Kind.LEVEL, y=[0], label="Biopsy none", tone=Tone.MUTED),
    ]
    calibrations = []
    for place, side in enumerate(found.sides):
        risks = side.values if side.calibration else side.positive.astype(float)
        benefit = net_benefit(risks, found.malignant, _RISK_THRESHOLDS)
        benefits.append(Series(Kind.LINE, _RISK_THRESHOLDS, benefit, side.name, tone(place)))
        if side.calibration:
            groups = side.calibration.groups
            points = Series(
                kind=Kind.POINTS,
                x=[group.predicted for group in groups],
                y=[group.observed.value for group in groups],
                tone=tone(place),
                low=[group.observed.low for group in groups],
                high=[group.observed.high for group in groups],
            )
            calibrations.append(points)
    limits = (0, _RISK_THRESHOLDS[-1]), (-0.05, 1.25 * float(found.malignant.mean()))
    panels = [Panel("Decision curves", "Risk at which one would biopsy", "Net benefit", benefits, *limits)]
    caption = (
        "Net benefit is the cancers found, less the needless biopsies weighted by the odds of the threshold, "
        "at these lesions' own prevalence. A score that is no probability keeps its one decision throughout."
    )
    if not calibrations:
        return Chart("Net benefit", caption, panels)
    labels = "Predicted risk", "Share that were cancers"
    panels.append(Panel("Calibration", *labels, [_DIAGONAL, *calibrations], (0, 1), (0, 1), square=True))
    return Chart("Net benefit and calibration", caption, panels)
