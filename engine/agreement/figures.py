"""These are the observer study's figures."""

from collections.abc import Sequence

import numpy as np

from sonocadx.engine.agreement.bayes import AGES, Scored
from sonocadx.engine.agreement.diagnosis_tables import COMPUTERS, READERS, ages, score_rows
from sonocadx.engine.agreement.kappa_tables import KINDS, kappa_of, map_lines, mean_lines
from sonocadx.engine.agreement.results import Agreement, Pair
from sonocadx.engine.instability.figures import case_dots
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone, tone
from sonocadx.engine.results.aucs import roc_panel
from sonocadx.engine.stats.delong import roc_curve
from sonocadx.engine.stats.icc import Limits
from sonocadx.engine.stats.measure import Measure

MOST_CURVES = 6
_MOST_ROC_CHARTS = 3
_BAND_LIMITS = (0.2, 0.4, 0.6, 0.8)


def all_charts(results: Agreement) -> list[Chart]:
    """Draw those that these readings allow."""
    charts = [mean_chart(results)] if results.means else []
    if is_dated(results):
        charts.append(time_chart(results))
    charts += [size_chart(results, pair) for pair in results.measured_pairs[:1]]
    charts += [*roc_charts(results, own=False), *roc_charts(results, own=True)]
    compared = [pair for pair in results.pairs if pair.flips]
    return charts + [difference_chart(results, pair) for pair in compared[:1]]


def is_dated(results: Agreement) -> bool:
    return bool(results.answers.questions) and not np.isnan([pair.kappa.days for pair in results.pairs]).all()


def mean_chart(results: Agreement) -> Chart:
    """A point's key is its row."""
    lines, series = mean_lines(results), [Series(Kind.UPRIGHT, _BAND_LIMITS, tone=Tone.MUTED)]
    rows = np.arange(len(lines))
    for place, (kind, means) in enumerate(results.means.items()):
        kappas = [means[line.key].kappa if line.key in means else Measure() for line in lines]
        series.append(
            Series(
                kind=Kind.POINTS,
                x=[kappa.value for kappa in kappas],
                y=np.asarray(-rows + 0.3 * ((len(results.means) - 1) / 2 - place), np.float64),
                label=KINDS[kind],
                tone=tone(list(KINDS).index(kind)),
                low=[kappa.low for kappa in kappas],
                high=[kappa.high for kappa in kappas],
                keys=rows,
            )
        )
    least = float(np.nanmin([0, *(low for points in series for low in points.low)]))
    panel = Panel(
        "", "κ: 0 is chance, 1 is perfect", "", series, (least, 1), y_names=[line.title for line in lines]
    )
    caption = (
        "Mean κ over pairs of readings, with its 95 % interval. The dashed lines "
        "part slight, fair, moderate, "
        "substantial and almost perfect agreement."
    )
    return Chart("How far the readers agree", caption, [panel])


def time_chart(results: Agreement, column: int = 0) -> Chart:
    """`column` is a place in `map_lines`. A point's key is the place of its pair."""
    pairs, line = results.listed_pairs, map_lines(results.answers)[column]
    kappas = [kappa_of(pair, line) for pair in pairs]
    value, low, high = np.array([(kappa.value, kappa.low, kappa.high) for kappa in kappas]).reshape(-1, 3).T
    days, same = np.array([pair.kappa.days for pair in pairs]), np.array([pair.same_reader for pair in pairs])
    series = [
        Series(
            kind=Kind.POINTS,
            x=days[at],
            y=value[at],
            label=label,
            tone=look,
            low=low[at],
            high=high[at],
            keys=at,
        )
        for label, look, chosen in (
            ("One reader twice", Tone.FIRST, same),
            ("Two readers", Tone.SECOND, ~same),
        )
        if (at := np.flatnonzero(chosen)).size
    ]
    spans = (0, 1.03 * np.nanmax([1, *days])), (np.nanmin([0, *low]), 1)
    caption = "A point for each pair of readings, with its 95 % interval."
    if undated := int(np.isnan(days).sum()):
        caption += f" {undated} of {len(pairs)} pairs are left out for want of dates."
    panel = Panel("", "Days between the readings", f"{line.title} κ", series, *spans)
    return Chart("κ against the time between readings", caption, [panel])


def roc_charts(results: Agreement, own: bool) -> list[Chart]:
    """Draw the first readings' curves, of the classifier or of the readers' own judgement."""
    readings = range(len(results.diagnoses))[: MOST_CURVES * _MOST_ROC_CHARTS]
    groups = [readings[at : at + MOST_CURVES] for at in readings[::MOST_CURVES]]
    charts = [roc_chart(results, group, own) for group in groups]
    if len(groups) > 1:
        charts = [
            chart._replace(title=f"{chart.title}, readings {group[0] + 1} to {group[-1] + 1}")
            for chart, group in zip(charts, groups, strict=True)
        ]
    return [chart for chart in charts if chart.panels]


def roc_chart(results: Agreement, readings: Sequence[int], own: bool) -> Chart:
    """Draw a panel for each kind of score that there is. `roc_corner` reads a point's key."""
    answers = results.answers
    curves: dict[str, list[Series]] = {name: [] for name in (READERS.values() if own else COMPUTERS.values())}
    tones = len(readings) if len(readings) < MOST_CURVES else -(-len(readings) // 2)
    for row, (reading, name, scored, _) in enumerate(score_rows(results)):
        if name in curves and reading in readings and not scored.auc.reason:
            _, x, y = roc_curve(scored.values, answers.malignant)
            dashed, place = divmod(readings.index(reading), tones)
            keys = row * len(answers.cases) + np.maximum(np.arange(len(x)) - 1, 0)
            label = str(answers.readings[reading])
            curves[name].append(
                Series(Kind.DASHED if dashed else Kind.LINE, x, y, label, tone(place), keys=keys)
            )
    caption = "A curve for each reading, on the lesions whose pathology is known."
    if not own:
        caption += " Each lesion is scored by a classifier that was trained without it."
    whose = "readers' own judgement" if own else "naive Bayes classifier"
    return Chart(
        f"ROC curves of the {whose}",
        caption,
        [roc_panel(name, series) for name, series in curves.items() if series],
    )


def roc_corner(results: Agreement, key: int) -> tuple[int, Scored, float]:
    """Give a point's reading, scores and threshold."""
    place, corner = divmod(key, len(results.answers.cases))
    row = score_rows(results)[place]
    curve = roc_curve(row.scored.values, results.answers.malignant)
    return row.reading, row.scored, float(curve.thresholds[corner + 1])


def difference_chart(results: Agreement, pair: Pair, case: int | None = None) -> Chart:
    """Draw a panel without age, and one with. A point's key is its case."""
    panels = []
    for age in ages(results):
        first, second = (results.diagnoses[at].bayes[age].values for at in (pair.first, pair.second))
        dots = case_dots((first + second) / 2, first - second, results.answers.malignant, case)
        titles = AGES[age].capitalize(), "Mean of the two probabilities", "First minus second"
        panels.append(Panel(*titles, [*dots, _limits(pair.contrasts[age].limits)], (0, 1), (-1, 1)))
    caption = "The computer's probability of malignancy from the two readings: a point for each lesion."
    return Chart(f"Bland–Altman plots, {pair.title}", caption, panels)


def size_chart(results: Agreement, pair: Pair, case: int | None = None) -> Chart:
    """A point's key is its case."""
    answers = results.answers
    first, second = answers.size_mm[[pair.first, pair.second]]
    series = case_dots(
        (first + second) / 2, first - second, answers.malignant if answers.verified.all() else None, case
    )
    if pair.size:
        series.append(_limits(pair.size.limits))
    panel = Panel("", "Mean of the two sizes (mm)", "First minus second (mm)", series)
    return Chart(
        f"Measured sizes, {pair.title}", "A Bland–Altman plot, with a point for each lesion.", [panel]
    )


def _limits(limits: Limits) -> Series:
    return Series(Kind.LEVEL, y=limits, label="Mean and 95 % limits", tone=Tone.MUTED)
