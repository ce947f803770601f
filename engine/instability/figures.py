"""This module draws a model's instability. Each figure has a panel for each model that it is given."""

from collections.abc import Sequence

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.instability.results import Retrainings
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone, tone
from sonocadx.engine.results.aucs import roc_panel
from sonocadx.engine.stats import instability as stats
from sonocadx.engine.stats.repeatability import defined

_BINS = 30
CROSSING_TITLE = "Whose decision changes"
_MOST_DOTS = 4000
_BAND_POINTS = 25
_CALIBRATED_RUNS = 30
_FALSE_RATES = np.linspace(0, 1, 201)
_RISK_THRESHOLDS = np.linspace(0.01, 0.8, 80)
_DIAGONAL = Series(Kind.DASHED, (0, 1), (0, 1), tone=Tone.MUTED)


def instability_charts(models: Sequence[Retrainings], case: int | None = None) -> list[Chart]:
    """Draw every instability plot that these scores allow, with a ring around `case`."""
    charts = [crossing_chart(models, case), spread_chart(models)]
    if calibrated := [model for model in models if model.risks and model.has_both_classes]:
        charts += [calibration_chart(calibrated), decision_chart(calibrated)]
    return charts


def case_dots(x: Floats, y: Floats, malignant: Flags | None, case: int | None) -> list[Series]:
    """Draw a dot for each case, whose key is its place, and a ring around the chosen one."""
    if malignant is None:
        classes = [("Lesion", Tone.FIRST, np.ones(len(x), bool))]
    else:
        classes = [("Benign", Tone.BENIGN, ~malignant), ("Malignant", Tone.MALIGNANT, malignant)]
    dots = [
        Series(Kind.DOTS, x[members], y[members], label, look, keys=np.flatnonzero(members))
        for label, look, members in classes
    ]
    return dots if case is None else [*dots, Series(Kind.RING, x[[case]], y[[case]])]


def roc_chart(models: Sequence[Retrainings]) -> Chart:
    """Draw the median ROC curve of each model's retrainings in one panel. It needs both classes."""
    series = []
    for place, model in enumerate(models):
        malignant = np.asarray(model.malignant)
        runs = _runs(model)
        curves = stats.sensitivities_at(runs, malignant, _FALSE_RATES)
        low, median, high = stats.percentiles(curves, (2.5, 50, 97.5))
        called = [
            stats.percentiles(_positive_shares(runs[:, members], model.threshold)[:, None], [50])[0]
            for members in (~malignant, malignant)
        ]
        series += [
            Series(Kind.BAND, _FALSE_RATES, tone=tone(place), low=low, high=high),
            Series(Kind.LINE, np.r_[0, _FALSE_RATES], np.r_[0, median], model.model, tone(place)),
            Series(Kind.POINTS, called[0], called[1], tone=tone(place)),
        ]
    caption = (
        "The computer's median ROC curve over its retrainings, each on lesions that it was not trained on. "
        "The band holds 95 % of them, and the point is the decision threshold."
    )
    panel = roc_panel("", series)
    return Chart("ROC curve", caption, [panel])


def crossing_chart(models: Sequence[Retrainings], case: int | None = None) -> Chart:
    panels = []
    for model in models:
        series = [
            Series(Kind.UPRIGHT, [model.threshold], label="Decision threshold", tone=Tone.MUTED),
            Series(Kind.LEVEL, y=[100 * stats.UNSTABLE_CROSSING], tone=Tone.MUTED),
            *case_dots(model.per_case.reference, 100 * model.per_case.crossing, model.malignant, case),
        ]
        x_label = f"Reference {_score(model)}"
        panels.append(Panel(model.model, x_label, "Decision reversed, %", series, _range(model)))
    caption = (
        "For each lesion, the share of retrainings that put it on the other side of the decision threshold "
        "from its reference score. Above the level line, its decision is unstable."
    )
    return Chart(CROSSING_TITLE, caption, panels)


def spread_chart(models: Sequence[Retrainings]) -> Chart:
    panels = []
    for model in models:
        reference, score = model.per_case.reference, _score(model)
        runs, cases = np.nonzero(~np.isnan(model.drawn))
        shown = slice(None, None, len(runs) // _MOST_DOTS + 1)
        x, low, high = _band(model.per_case)
        series = [
            Series(
                Kind.DOTS, reference[cases[shown]], model.drawn[runs[shown], cases[shown]], "A retraining"
            ),
            Series(
                Kind.LINE, np.r_[x, np.nan, x], np.r_[low, np.nan, high], "95 % of retrainings", Tone.SECOND
            ),
            Series(Kind.LEVEL, y=[model.threshold], label="Decision threshold", tone=Tone.MUTED),
        ]
        labels = f"Reference {score}", f"{score.capitalize()} after retraining"
        panels.append(Panel(model.model, *labels, series, _range(model), _range(model), square=True))
    caption = (
        "What the retrained models said of each lesion, against its reference score: that of the original "
        "model or, without one, the lesion's median. The wider the band, the less sure one answer is."
    )
    return Chart("How far the answer moves", caption, panels)


def answers_chart(model: Retrainings, case: int, scores: Floats | None = None) -> Chart:
    """Draw the histogram of one lesion's `scores`, by default those of the drawn runs."""
    scores = defined(model.drawn[:, case] if scores is None else scores)
    ends = defined(np.r_[scores, model.threshold, 0 if model.risks else np.nan])
    counts, edges = np.histogram(scores, _BINS, (ends.min(), ends.max()) if ends.size else None)
    look = {"malignant": Tone.MALIGNANT, "benign": Tone.BENIGN}.get(model.label(case), Tone.FIRST)
    series = [
        Series(Kind.BARS, (edges[:-1] + edges[1:]) / 2, counts * 1.0, tone=look, width=edges[1] - edges[0]),
        Series(Kind.UPRIGHT, [model.threshold], label="Decision threshold", tone=Tone.MUTED),
    ]
    caption = f"What {model.model} said of lesion {model.cases[case]} each time it was trained without it."
    panel = Panel("", _score(model).capitalize(), "Retrainings", series)
    return Chart(f"The computer's {_score(model)} after each retraining", caption, [panel])


def calibration_chart(models: Sequence[Retrainings]) -> Chart:
    panels = []
    for model in models:
        malignant = np.asarray(model.malignant)
        curves = [stats.calibration_curve(run, malignant) for run in _runs(model)[:_CALIBRATED_RUNS]]
        # A NaN after each run parts their lines.
        x, y = (
            np.concatenate([np.r_[values, np.nan] for values in axis]) for axis in zip(*curves, strict=True)
        )
        series = [
            Series(Kind.LINE, x, y, "A retraining", Tone.MUTED),
            _DIAGONAL,
            Series(Kind.LINE, *stats.calibration_curve(model.per_case.reference, malignant), "Reference"),
        ]
        labels = "Predicted risk", "Share that were cancers"
        panels.append(Panel(model.model, *labels, series, (0, 1), (0, 1), square=True))
    caption = (
        f"The calibration of up to {_CALIBRATED_RUNS} retrainings, each on lesions that it was not trained "
        "on, in groups of about equal size. On the diagonal, risks come true as often as they say."
    )
    return Chart("Calibration after retraining", caption, panels)


def decision_chart(models: Sequence[Retrainings]) -> Chart:
    panels = []
    for model in models:
        malignant = np.asarray(model.malignant)
        curves = stats.net_benefit(_runs(model), malignant, _RISK_THRESHOLDS)
        low, median, high = stats.percentiles(curves, (2.5, 50, 97.5))
        biopsy_all = stats.net_benefit(np.ones(len(malignant)), malignant, _RISK_THRESHOLDS)
        series = [
            Series(Kind.BAND, _RISK_THRESHOLDS, label="95 % of retrainings", low=low, high=high),
            Series(Kind.LINE, _RISK_THRESHOLDS, median, "Biopsy by the computer's risk"),
            Series(Kind.DASHED, _RISK_THRESHOLDS, biopsy_all, "Biopsy all", Tone.SECOND),
            Series(Kind.LEVEL, y=[0], label="Biopsy none", tone=Tone.MUTED),
        ]
        limits = (0, _RISK_THRESHOLDS[-1]), (-0.05, 1.25 * float(malignant.mean()))
        panels.append(Panel(model.model, "Risk at which one would biopsy", "Net benefit", series, *limits))
    caption = "Decision curves: cancers found, less needless biopsies weighted by the odds of the threshold."
    return Chart("Net benefit after retraining", caption, panels)


def _runs(model: Retrainings) -> Floats:
    """Where no run's scores were kept, the reference stands in."""
    return model.drawn if len(model.drawn) else model.per_case.reference[None]


def _positive_shares(runs: Floats, threshold: float) -> Floats:
    scored = (~np.isnan(runs)).sum(axis=1)
    return np.asarray((runs >= threshold).sum(axis=1) / np.where(scored, scored, np.nan))


def _band(per_case: stats.CaseInstability) -> tuple[Floats, Floats, Floats]:
    """Average the percentiles of cases with neighbouring reference scores."""
    known = per_case.of(per_case.runs > 0)
    if not len(known.runs):
        return known.reference, known.low, known.high
    groups = np.array_split(np.argsort(known.reference), min(_BAND_POINTS, len(known.runs)))
    x, low, high = (
        [values[group].mean() for group in groups] for values in (known.reference, known.low, known.high)
    )
    return np.array(x), np.array(low), np.array(high)


def _score(model: Retrainings) -> str:
    return "risk" if model.risks else "score"


def _range(model: Retrainings) -> tuple[float, ...]:
    return (0, 1) if model.risks else ()
