"""The repeatability study's figures, numbered as in the paper. Each has a panel for each classifier."""

from collections.abc import Iterator

import numpy as np

from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.render.chart import Chart, Kind, Numbers, Panel, Series, Tone, tone
from sonocadx.engine.render.table import number
from sonocadx.engine.repeatability.results import ClassifierResults, ProtocolResults, Results, Target
from sonocadx.engine.repeatability.tables import targets
from sonocadx.engine.stats.repeatability import defined
from sonocadx.engine.study.runs import classifier_title

_BINS = 36
_GOLDEN = 0.618034
_SETTLING = 10
_MOST_TRACE_POINTS = 300


def case_dots(x: Floats, y: Floats, malignant: Flags, case: int | None) -> list[Series]:
    """A dot for each case, whose key is its place, and a ring around the chosen one."""
    classes = ("Benign", Tone.BENIGN, ~malignant), ("Malignant", Tone.MALIGNANT, malignant)
    found = [
        Series(Kind.DOTS, x[members], y[members], label, look, keys=np.flatnonzero(members))
        for label, look, members in classes
    ]
    return found if case is None else [*found, Series(Kind.RING, x[[case]], y[[case]])]


def roc_panel(title: str, series: list[Series]) -> Panel:
    chance = Series(Kind.DASHED, (0, 1), (0, 1), tone=Tone.MUTED)
    return Panel(title, "1 − specificity", "Sensitivity", [chance, *series], (0, 1), (0, 1), square=True)


def all_charts(results: Results) -> list[Chart]:
    """The paper's four, of the reference protocol and its least repeatable case, then the convergence."""
    one = results.protocols[results.reference]
    rest = (chart(results, one) for chart in (sigma_chart, profile_chart, operating_chart))
    return [output_chart(results, one, results.least_repeatable), *rest, convergence_chart(results)]


def output_chart(results: Results, one: ProtocolResults, case: int) -> Chart:
    table, panels = results.run.table, []
    look = Tone.MALIGNANT if table.malignant[case] else Tone.BENIGN
    for (title, c), name in zip(_each(one), one.classifiers, strict=True):
        sigma = c.sigma[case]
        detail = f"mean {number(c.mean[case], 2)}, σ {number(sigma)} = {_in_r(c, sigma)}"
        bars = _histogram(one.outputs_of(name, case), [*c.output_limits, c.decision_threshold], look)
        threshold = Series(Kind.UPRIGHT, [c.decision_threshold], label="Decision threshold", tone=Tone.MUTED)
        title += f": {'tested fewer than twice' if np.isnan(sigma) else detail}"
        panels.append(Panel(title, "Output", "Tests", [bars, threshold]))
    caption = (
        f"The outputs of case {table.cases[case]} ({table.label(case)}) whenever it was in the test set, "
        f"{one.protocol}. σ is their SD, and r the width of the central 95 % of all cases' mean outputs."
        + " This run was too large to keep each output, so the bars are approximate."
        * bool(results.run.tallies)
    )
    return Chart("Figure 1. Test outputs", caption, panels)


def sigma_chart(results: Results, one: ProtocolResults, case: int | None = None) -> Chart:
    malignant, panels = results.run.table.malignant, []
    # Evenly scattered in two rows, so that one mark seldom hides another.
    heights = 0.08 + 0.5 * malignant + 0.34 * (np.arange(len(malignant)) * _GOLDEN % 1)
    for title, c in _each(one):
        sigma, unit, raw = _scaled(c, c.sigma)
        bars = _histogram(sigma, [0], Tone.MUTED)
        span = _span(sigma, [0])
        title += f": mean σ = {_in_r(c, c.mean_sigma)}"
        panels += [
            Panel(title, "", "Cases", [bars], span, top_axis=raw),
            Panel("", unit, "", case_dots(sigma, heights, malignant, case), span, (0, 1), strip=True),
        ]
    caption = (
        f"The SD σ of each case's test outputs, {one.protocol}: below in units of the output range r, "
        "above in raw units. Under the bars is a mark for each case."
    )
    return Chart("Figure 2. Overall repeatability", caption, panels)


def profile_chart(results: Results, one: ProtocolResults, case: int | None = None) -> Chart:
    panels = []
    for title, c in _each(one):
        low, high, level, sd, share = np.array([block[1:] for block in c.profile]).reshape(-1, 5).T
        middle, width, span = (low + high) / 2, high - low, _span(c.mean)
        (level, sd), unit, raw = _scaled(c, np.array([level, np.nan_to_num(sd)]))
        series = [
            layer
            for aim, look, target in _targets(results, c)
            for layer in (
                Series(Kind.SPAN, target.threshold[1:], label=f"Threshold for {aim}", tone=look),
                Series(Kind.UPRIGHT, target.threshold[:1], tone=look),
            )
        ]
        series += case_dots(c.mean, _scaled(c, c.sigma)[0], results.run.table.malignant, case)
        ends = {"low": level - sd, "high": level + sd, "width": width}
        series.append(Series(Kind.STEPS, middle, level, "Block: mean σ ± SD", Tone.MUTED, **ends))
        shares = [
            Series(Kind.BARS, middle, share, tone=Tone.MALIGNANT, width=width),
            Series(Kind.BARS, middle, np.ones_like(share), tone=Tone.BENIGN, low=share, width=width),
        ]
        top = _span([0], _scaled(c, c.sigma)[0], level + sd)
        panels += [
            Panel(title, "", unit, series, span, top, right_axis=raw),
            Panel("", "Mean output", "Cancer", shares, span, (0, 1), strip=True),
        ]
    caption = (
        f"Each case's σ against its mean output, {one.protocol}. Blocks are of cases with neighbouring "
        "means, without the outer 2.5 % at each end; the strip gives each block's malignant share. "
        "Dashed and shaded: the median and 95 % interval of each threshold."
    )
    return Chart("Figure 3. Repeatability profile", caption, panels)


def operating_chart(results: Results, one: ProtocolResults) -> Chart:
    panels = []
    for title, c in _each(one):
        series = []
        for aim, look, target in _targets(results, c):
            points = 1 - target.held.specificities + 1j * target.held.sensitivities
            distinct = np.unique(points[~np.isnan(points)])
            closed = points[np.r_[target.envelope, target.envelope[:1]]]
            series += [
                Series(Kind.DOTS, distinct.real, distinct.imag, f"Threshold for {aim}", look),
                Series(Kind.LINE, closed.real, closed.imag, tone=look),
            ]
        panels.append(roc_panel(title, series))
    caption = (
        f"What the median threshold gives in each iteration's test set, {one.protocol}. "
        "An envelope holds the 95 % of points nearest its target."
    )
    return Chart("Figure 4. Operating points at a constant threshold", caption, panels)


def convergence_chart(results: Results) -> Chart:
    panels, longest = [], max(one.protocol.iterations for one in results.protocols)
    for name in results.run.settings.classifiers:
        series, settled = [], []
        for place, one in enumerate(results.protocols):
            trace = one.classifiers[name].running_auc
            at = np.unique(np.linspace(0, len(trace) - 1, _MOST_TRACE_POINTS).astype(int))
            kind = Kind.DASHED if place // 5 % 2 else Kind.LINE
            series.append(Series(kind, at + 1.0, trace[at], str(one.protocol), tone(place)))
            # The first few means swing so far that they would flatten the rest.
            settled += [trace[min(_SETTLING, len(trace) // 3) :] + margin for margin in (-0.005, 0.005)]
        title = classifier_title(name)
        panels.append(Panel(title, "Iteration", ".632+ AUC", series, (0, longest), _span(*settled)))
    return Chart("Convergence", "The running mean of the AUC. A flat end has converged.", panels)


def _each(one: ProtocolResults) -> Iterator[tuple[str, ClassifierResults]]:
    return ((classifier_title(name), c) for name, c in one.classifiers.items())


def _targets(results: Results, c: ClassifierResults) -> Iterator[tuple[str, Tone, Target]]:
    return zip(targets(results), (Tone.THIRD, Tone.FOURTH), (c.at_sensitivity, c.at_specificity), strict=True)


def _in_r(c: ClassifierResults, sigma: float) -> str:
    return f"{number(float(c.in_range_units(sigma)))} r"


def _scaled(c: ClassifierResults, sigma: Floats) -> tuple[Floats, str, tuple[str, float] | None]:
    """In units of r, if there is an r: the values, their axis's title, and the second axis."""
    return (
        (c.in_range_units(sigma), "σ / r", ("σ", c.output_range))
        if c.output_range > 0
        else (sigma, "σ", None)
    )


def _span(*parts: Numbers) -> tuple[float, float]:
    """Never empty."""
    known = defined(np.concatenate(parts, dtype=float))
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
    return low, max(high, low + 1e-6 * (1 + abs(low)))


def _histogram(values: Floats, include: Numbers, look: Tone) -> Series:
    counts, edges = np.histogram(defined(values), _BINS, _span(values, include))
    return Series(Kind.BARS, (edges[:-1] + edges[1:]) / 2, counts * 1.0, tone=look, width=edges[1] - edges[0])
