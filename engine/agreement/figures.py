"""The observer study's figures."""

from collections.abc import Sequence

import numpy as np

from sonocadx.engine.agreement.bayes import Scored
from sonocadx.engine.agreement.diagnosis_tables import AGES, SCORES, scores
from sonocadx.engine.agreement.kappa_tables import kappas
from sonocadx.engine.agreement.results import Agreement, Pair
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone, tone
from sonocadx.engine.repeatability.figures import case_dots, roc_panel
from sonocadx.engine.stats.delong import roc_curve

MOST_CURVES = 6


def all_charts(results: Agreement) -> list[Chart]:
    """Those that these readings allow."""
    charts = [time_chart(results)] if is_dated(results) else []
    charts += [*roc_charts(results, own=False), *roc_charts(results, own=True)]
    compared = [pair for pair in results.pairs if pair.changes]
    return charts + [difference_chart(results, pair) for pair in compared[:1]]


def is_dated(results: Agreement) -> bool:
    return not np.isnan([pair.kappa.days for pair in results.pairs]).all()


def roc_charts(results: Agreement, own: bool) -> list[Chart]:
    """Of the classifier, or of the readers' own judgement: as many as it takes to show every reading."""
    readings = range(len(results.diagnoses))
    charts = (roc_chart(results, readings[at : at + MOST_CURVES], own) for at in readings[::MOST_CURVES])
    return [one for one in charts if one.panels]


def time_chart(results: Agreement, question: int = 0) -> Chart:
    """`question` counts from 1, and 0 is overall κ. A point's key is the place of its pair."""
    pairs, titles = results.pairs, ["Overall", *(one.title for one in results.answers.questions)]
    value, low, high = np.array([kappas(results, pair)[question][:3] for pair in pairs]).reshape(-1, 3).T
    days, same = np.array([one.kappa.days for one in pairs]), np.array([one.same_reader for one in pairs])
    series = [
        Series(Kind.POINTS, days[at], value[at], label, look, low[at], high[at], keys=at)
        for label, look, chosen in (
            ("One reader twice", Tone.FIRST, same),
            ("Two readers", Tone.SECOND, ~same),
        )
        if (at := np.flatnonzero(chosen)).size
    ]
    spans = (0, 1.03 * np.nanmax([1, *days])), (np.nanmin([0, *low]), 1)
    panel = Panel("", "Days between the readings", f"{titles[question]} κ", series, *spans)
    undated = int(np.isnan(days).sum())
    caption = "A point for each pair of readings, with its 95 % interval."
    caption += f" {undated} of {len(pairs)} pairs are left out for want of dates." * bool(undated)
    return Chart("κ against the time between readings", caption, [panel])


def roc_chart(results: Agreement, readings: Sequence[int], own: bool) -> Chart:
    """A panel for each kind of score that there is. `roc_corner` reads a point's key."""
    kinds, whose = (SCORES[2:], "readers' own judgement") if own else (SCORES[:2], "naive Bayes classifier")
    answers, curves = results.answers, {kind: list[Series]() for kind in kinds}
    tones = len(readings) if len(readings) < MOST_CURVES else -(-len(readings) // 2)
    for row, (reading, kind, scored) in enumerate(scores(results)):
        if kind in kinds and reading in readings and not scored.auc.reason:
            _, x, y = roc_curve(scored.values, answers.malignant)
            dashed, place = divmod(readings.index(reading), tones)
            keys = row * len(answers.cases) + np.maximum(np.arange(len(x)) - 1, 0)
            label = str(answers.readings[reading])
            curves[kind].append(
                Series(Kind.DASHED if dashed else Kind.LINE, x, y, label, tone(place), keys=keys)
            )
    caption = "A curve for each reading, on the lesions whose pathology is known."
    return Chart(
        f"ROC curves of the {whose}",
        caption,
        [roc_panel(kind, series) for kind, series in curves.items() if series],
    )


def roc_corner(results: Agreement, key: int) -> tuple[int, Scored, float]:
    """Its reading, scores and threshold."""
    row, corner = divmod(key, len(results.answers.cases))
    reading, _, scored = scores(results)[row]
    return reading, scored, float(roc_curve(scored.values, results.answers.malignant)[0][corner + 1])


def difference_chart(results: Agreement, pair: Pair, case: int | None = None) -> Chart:
    """Without age, and with. A point's key is its case."""
    panels = []
    for age, words in AGES.items():
        one = pair.contrasts[age]
        limits = Series(Kind.LEVEL, y=one.limits, label="Mean and 95 % limits", tone=Tone.MUTED)
        series = [*case_dots(one.means, one.differences, results.answers.malignant, case), limits]
        titles = words.capitalize(), "Mean of the two probabilities", "First minus second"
        panels.append(Panel(*titles, series, (0, 1), (-1, 1)))
    caption = "The probability of malignancy from the two readings: a point for each lesion."
    return Chart(f"Bland–Altman plots, {pair.title}", caption, panels)
