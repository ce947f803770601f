"""This module draws the variance of the output by source."""

from collections.abc import Mapping, Sequence

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone, tone
from sonocadx.engine.results.subgroups import forest_plot
from sonocadx.engine.stats.components import Pooled
from sonocadx.engine.variability.clicks import Overlay
from sonocadx.engine.variability.hard_cases import trouble_chart
from sonocadx.engine.variability.results import SOURCES, Sources
from sonocadx.engine.variability.settings import Settings
from sonocadx.engine.variability.tables import OUTPUTS, clicks_in_words

_BARS, _CORNERS = 60, 150


def all_charts(found: Sources) -> list[Chart]:
    charts = [
        _sources_chart(
            found.settings, found.pooled, np.array([lesion.components for lesion in found.lesions])
        )
    ]
    if found.has_readers:
        sigma = np.array([lesion.sigma for lesion in found.lesions])
        malignant = np.array([lesion.label == "malignant" for lesion in found.lesions])
        charts.append(trouble_chart(sigma, malignant, found.troubles, found.correlations))
    charts.append(_outlines_chart(found.overlays))
    return [*charts, forest_plot(found.breakdown)] if found.breakdown else charts


def _sources_chart(settings: Settings, pooled: Sequence[Pooled], components: Floats) -> Chart:
    shares = []
    for place, source in enumerate(pooled):
        value, low, high = 100 * np.array(source.share[:3])
        shares.append(Series(Kind.BARS, [place], [value], tone=tone(place), width=0.6))
        shares.append(Series(Kind.LINE, [place, place], [low, high], tone=Tone.MUTED))
    tops = np.cumsum(np.nan_to_num(components).clip(0), axis=1)
    tops = tops[np.argsort(-tops[:, -1], kind="stable")[:_BARS]]
    bottoms, ranks = np.column_stack([np.zeros(len(tops)), tops[:, :-1]]), range(1, len(tops) + 1)
    stacks = [
        Series(Kind.BARS, ranks, tops[:, at], name, tone(at), bottoms[:, at])
        for at, name in enumerate(SOURCES)
    ]
    each = "Each lesion" if len(components) <= _BARS else f"The {_BARS} most variable lesions"
    return Chart(
        "Where the variability comes from",
        f"Variance of the {OUTPUTS[settings.classifier]} for one view, from {clicks_in_words(settings)}. "
        "Lines are 95 % intervals over lesions.",
        [
            Panel("Overall", "", "Share of the variance (%)", shares, x_names=SOURCES),
            Panel(each, "Lesions, most variable first", "Variance", stacks),
        ],
    )


def _outlines_chart(overlays: Mapping[str, Overlay]) -> Chart:
    panels = []
    for name, (_, scan, clicks, outlines) in overlays.items():
        middle = np.mean([click.point for click in clicks], axis=0)
        # Up is towards the skin, as in the scan.
        scale = np.multiply(scan.spacing_at(clicks[0].point), (-1, 1))
        series = []
        for place, (click, curves) in enumerate(zip(clicks, outlines, strict=True)):
            for curve in curves:
                corners = np.vstack([curve[:: 1 + len(curve) // _CORNERS], curve[:1]])
                up, across = ((corners - middle) * scale).round(2).T
                series.append(Series(Kind.LINE, across, up, tone=tone(place)))
            up, across = ((np.array([click.point]) - middle) * scale).T
            series.append(Series(Kind.POINTS, across, up, tone=tone(place)))
        panels.append(Panel(name, "Across (mm)", "Towards the skin (mm)", series, square=True))
    caption = "The lesions whose output depends most on the click: each click, with its outline, in one view."
    return Chart("Outlines from each click", caption, panels)
