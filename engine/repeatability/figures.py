"""This module draws a repeatability run. Each figure has a panel for each classifier."""

from collections.abc import Iterator

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.instability.figures import case_dots, instability_charts, roc_chart
from sonocadx.engine.render.chart import Chart, Kind, Numbers, Panel, Series, Tone, tone
from sonocadx.engine.render.table import number, percent
from sonocadx.engine.repeatability.results import ClassifierResults, ProtocolResults, Results, Target
from sonocadx.engine.repeatability.retrainings import retrainings
from sonocadx.engine.repeatability.subgroups import breakdown, subgroup_chart
from sonocadx.engine.repeatability.tables import targets
from sonocadx.engine.results.aucs import roc_panel as roc_panel
from sonocadx.engine.stats.repeatability import defined
from sonocadx.engine.study.runs import classifier_title

_BINS = 36
_GOLDEN = 0.618034
_SETTLING = 10
_MOST_TRACE_POINTS = 300


def all_charts(results: Results) -> list[Chart]:
    """List the ROC curve first, and the figure on decisions second."""
    models, by_subgroup = list(retrainings(results.main).values()), breakdown(results)
    decisions, *further = instability_charts(models)
    return [
        roc_chart(models),
        decisions,
        *([subgroup_chart(by_subgroup, [model.model for model in models[:2]])] if by_subgroup else []),
        *further,
        output_chart(results.main, models[0].least_stable),
        *(chart(results.main) for chart in (sigma_chart, profile_chart, operating_chart)),
        convergence_chart(results),
    ]


def output_chart(protocol: ProtocolResults, case: int) -> Chart:
    table, panels = protocol.run.table, []
    look = Tone.MALIGNANT if table.malignant[case] else Tone.BENIGN
    for (title, found), name in zip(_each(protocol), protocol.classifiers, strict=True):
        sigma = found.sigma[case]
        detail = f"mean {number(found.mean[case], 2)}, σ {number(sigma)}, {_of_the_range(found, sigma)}"
        bars = _histogram(
            protocol.outputs_of(name, case), [*found.output_limits, found.decision_threshold], look
        )
        threshold = Series(
            Kind.UPRIGHT, [found.decision_threshold], label="Decision threshold", tone=Tone.MUTED
        )
        title += f": {'tested fewer than twice' if np.isnan(sigma) else detail}"
        panels.append(Panel(title, "Output", "Tests", [bars, threshold]))
    caption = (
        f"The outputs of case {table.cases[case]} ({table.label(case)}) whenever it was in the test set, "
        f"{protocol.protocol}. σ is their SD, and r the width of the central 95 % of all cases' mean outputs."
    )
    if protocol.run.tallies:
        caption += " This run was too large to keep each output, so the bars are approximate."
    return Chart("Test outputs of one lesion", caption, panels)


def sigma_chart(protocol: ProtocolResults, case: int | None = None) -> Chart:
    malignant, panels = protocol.run.table.malignant, []
    # Evenly scattered in two rows, so that one mark seldom hides another.
    heights = 0.08 + 0.5 * malignant + 0.34 * (np.arange(len(malignant)) * _GOLDEN % 1)
    for title, found in _each(protocol):
        sigma, unit, raw = _scaled(found, found.sigma)
        bars = _histogram(sigma, [0], Tone.MUTED)
        span = _span(sigma, [0])
        title += f": mean σ is {_of_the_range(found, found.mean_sigma)}"
        panels += [
            Panel(title, "", "Cases", [bars], span, top_axis=raw),
            Panel(
                "",
                unit,
                "",
                case_dots(sigma, heights, malignant, case),
                x_range=span,
                y_range=(0, 1),
                strip=True,
            ),
        ]
    caption = (
        f"The SD σ of each case's test outputs, {protocol.protocol}: below relative to the range r of the "
        "outputs, above in raw units. Under the bars is a mark for each case."
    )
    return Chart("How much the outputs vary", caption, panels)


def profile_chart(protocol: ProtocolResults, case: int | None = None) -> Chart:
    panels = []
    for title, found in _each(protocol):
        low, high, level, sd, share = np.array([block[1:] for block in found.profile]).reshape(-1, 5).T
        middle, width, span = (low + high) / 2, high - low, _span(found.mean)
        (level, sd), unit, raw = _scaled(found, np.array([level, np.nan_to_num(sd)]))
        series = [
            layer
            for aim, look, target in _targets(protocol, found)
            for layer in (
                Series(Kind.SPAN, target.threshold[1:], label=f"Threshold for {aim}", tone=look),
                Series(Kind.UPRIGHT, target.threshold[:1], tone=look),
            )
        ]
        series += case_dots(found.mean, _scaled(found, found.sigma)[0], protocol.run.table.malignant, case)
        ends = {"low": level - sd, "high": level + sd, "width": width}
        series.append(Series(Kind.STEPS, middle, level, "Block: mean σ ± SD", Tone.MUTED, **ends))
        shares = [
            Series(Kind.BARS, middle, share, tone=Tone.MALIGNANT, width=width),
            Series(Kind.BARS, middle, np.ones_like(share), tone=Tone.BENIGN, low=share, width=width),
        ]
        top = _span([0], _scaled(found, found.sigma)[0], level + sd)
        panels += [
            Panel(title, "", unit, series, x_range=span, y_range=top, right_axis=raw),
            Panel("", "Mean output", "Cancer", shares, x_range=span, y_range=(0, 1), strip=True),
        ]
    caption = (
        "Each case's σ, relative to the range of the outputs, against its mean output, "
        f"{protocol.protocol}. Blocks are of cases with neighbouring means, without the outer 2.5 % at each "
        "end; the strip gives each block's malignant share. Dashed and shaded: the median and 95 % "
        "interval of each threshold."
    )
    return Chart("Repeatability profile: where the outputs vary", caption, panels)


def operating_chart(protocol: ProtocolResults) -> Chart:
    panels = []
    for title, found in _each(protocol):
        series = []
        for aim, look, target in _targets(protocol, found):
            points = 1 - target.held.specificities + 1j * target.held.sensitivities
            distinct = np.unique(points[~np.isnan(points)])
            closed = points[np.r_[target.envelope, target.envelope[:1]]]
            series += [
                Series(Kind.DOTS, distinct.real, distinct.imag, f"Threshold for {aim}", look),
                Series(Kind.LINE, closed.real, closed.imag, tone=look),
            ]
        panels.append(roc_panel(title, series))
    caption = (
        f"What the median threshold gives in each iteration's test set, {protocol.protocol}. "
        "An envelope holds the 95 % of points nearest its target."
    )
    return Chart("Operating points at a constant threshold", caption, panels)


def convergence_chart(results: Results) -> Chart:
    panels, longest = [], max(protocol.protocol.iterations for protocol in results.protocols)
    for name in results.run.settings.classifiers:
        series, settled = [], []
        for place, protocol in enumerate(results.protocols):
            trace = protocol.classifiers[name].running_auc
            at = np.unique(np.linspace(0, len(trace) - 1, _MOST_TRACE_POINTS).astype(int))
            kind = Kind.DASHED if place // 5 % 2 else Kind.LINE
            series.append(Series(kind, at + 1.0, trace[at], str(protocol.protocol), tone(place)))
            # The first few means swing so far that they would flatten the rest.
            settled += [trace[min(_SETTLING, len(trace) // 3) :] + margin for margin in (-0.005, 0.005)]
        title = classifier_title(name)
        panels.append(Panel(title, "Iteration", "AUC", series, (0, longest), _span(*settled)))
    return Chart("Convergence of the AUC", "The running mean of the AUC. A flat end has converged.", panels)


def _each(protocol: ProtocolResults) -> Iterator[tuple[str, ClassifierResults]]:
    return ((classifier_title(name), found) for name, found in protocol.classifiers.items())


def _targets(protocol: ProtocolResults, found: ClassifierResults) -> Iterator[tuple[str, Tone, Target]]:
    return zip(
        targets(protocol),
        (Tone.THIRD, Tone.FOURTH),
        (found.at_sensitivity, found.at_specificity),
        strict=True,
    )


def _of_the_range(found: ClassifierResults, sigma: float) -> str:
    return f"{percent(float(found.in_range_units(sigma)), 1)} of the range"


def _scaled(found: ClassifierResults, sigma: Floats) -> tuple[Floats, str, tuple[str, float] | None]:
    """Give the values in units of r, if there is an r, with their axis's title and the second axis."""
    return (
        (found.in_range_units(sigma), "Relative σ", ("σ", found.output_range))
        if found.output_range > 0
        else (sigma, "σ", None)
    )


def _span(*parts: Numbers) -> tuple[float, float]:
    """Give the least and greatest value, which are never equal."""
    known = defined(np.concatenate(parts, dtype=float))
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
    return low, max(high, low + 1e-6 * (1 + abs(low)))


def _histogram(values: Floats, include: Numbers, look: Tone) -> Series:
    counts, edges = np.histogram(defined(values), _BINS, _span(values, include))
    return Series(Kind.BARS, (edges[:-1] + edges[1:]) / 2, counts * 1.0, tone=look, width=edges[1] - edges[0])
