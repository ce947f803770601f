"""These are the figures of the readers' performance."""

import numpy as np

from sonocadx.engine.performance.run import Performance
from sonocadx.engine.performance.settings import ATLAS
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone
from sonocadx.engine.results.aucs import roc_panel
from sonocadx.engine.results.subgroups import forest_panel
from sonocadx.engine.stats.delong import mean_roc, roc_curve
from sonocadx.engine.study.roles import Role

_MOST_ROWS = 20
_OTHER_TONES = (Tone.SECOND, Tone.THIRD, Tone.FIFTH)


def roc_chart(found: Performance) -> Chart | None:
    """Draw the counted readers and their mean, and beside them the consensus, the computer or a sheet."""
    ranked = {at: judged for at, judged in enumerate(found.readings) if not judged.measures.auc.reason}
    readers = [judged for at, judged in ranked.items() if at in found.counted]
    others = [
        judged
        for at, judged in ranked.items()
        if at not in found.counted and judged.calls.reading.role is not Role.READER
    ]
    if not readers:
        return None
    curves = [roc_curve(judged.calls.scores, found.answers.malignant) for judged in readers]
    name = "Readers' mean" if len(readers) > 1 else str(readers[0].calls.reading)
    series = [Series(Kind.LINE, x, y, "Each reader", Tone.MUTED) for _, x, y in curves if len(readers) > 1]
    series.append(Series(Kind.LINE, *mean_roc(curves), name, Tone.FOURTH))
    for judged, look in zip(others, _OTHER_TONES, strict=False):
        _, x, y = roc_curve(judged.calls.scores, found.answers.malignant)
        series.append(Series(Kind.DASHED, x, y, str(judged.calls.reading), look))
    false_alarms = [1 - judged.measures.specificity.value for judged in readers]
    caught = [judged.measures.sensitivity.value for judged in readers]
    series.append(Series(Kind.POINTS, false_alarms, caught, "A reader's call for biopsy", Tone.FIRST))
    panels, rows = [roc_panel("", series)], [*readers, *others]
    caption = (
        "The ROC curve of each reader's own judgement, with the point at which the reader calls for biopsy."
    )
    if len(readers) > 1 and len(rows) <= _MOST_ROWS:
        names, aucs = [str(judged.calls.reading) for judged in rows], [judged.measures.auc for judged in rows]
        panels.append(forest_panel("AUC", names, aucs, found.mean.auc, name))
        caption += (
            " Beside them, the AUCs with their 95 % intervals; that of the mean allows for other readers too."
        )
    return Chart("How well the readers tell cancer from benign", caption, panels)


def rate_chart(found: Performance) -> Chart | None:
    if not found.rates:
        return None
    places = range(len(found.rates))
    least, most = np.array([ATLAS[rate.category] for rate in found.rates], float).T
    rate, low, high = 100 * np.array([(rate.value, rate.low, rate.high) for *_, rate in found.rates]).T
    series = [
        Series(
            kind=Kind.BARS, x=places, y=most, label="The atlas's range", tone=Tone.MUTED, low=least, width=0.5
        ),
        Series(kind=Kind.POINTS, x=places, y=rate, label="Found", low=low, high=high),
    ]
    names = [rate.category for rate in found.rates]
    panel = Panel("", "The readers' BI-RADS category", "Cancers (%)", series, y_range=(0, 100), x_names=names)
    caption = "The share of cancers among the lesions given each category, with its 95 % interval."
    return Chart("Cancer rate in each category, against the atlas", caption, [panel])
