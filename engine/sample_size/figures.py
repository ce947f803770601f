"""This module draws the planner's figure."""

from collections.abc import Iterator, Mapping

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone, tone
from sonocadx.engine.sample_size.results import Need, means
from sonocadx.engine.sample_size.settings import Sweep
from sonocadx.engine.study.runs import classifier_title

_POINTS = 60
_BEYOND = 1.15
_APART = 0.008


def plan_chart(sweep: Sweep, needs: Mapping[str, Need]) -> Chart:
    """Draw the sweep. `needs` is empty for a sweep of the prevalence."""
    settings = sweep.settings
    x_label = "Lesions" if needs else "Training prevalence, %"
    widths = f"Sensitivity at the threshold for {100 * settings.sensitivity:g} %"
    scatter = {
        "sigma": ("Repeatability", "Spread, as a share of the range"),
        "sensitivity_width": (widths, "Width of the 95 % interval"),
    }
    if settings.measure == "auc":
        scatter["auc_width"] = ("Width of the AUC's interval", "Width of the 95 % interval")
    panels = [
        Panel(title, x_label, y_label, [*_scatter(sweep, key, needs)])
        for key, (title, y_label) in scatter.items()
    ]
    panels.insert(1, Panel("AUC and its 95 % interval", x_label, ".632+ AUC", [*_aucs(sweep)]))
    if not needs:
        caption = (
            "Each point is a bootstrap study of all the cases. A class that is drawn more often than it "
            "occurs is left out for testing less often, which widens the intervals."
        )
        return Chart("Repeatability against the training prevalence", caption, panels)
    caption = (
        f"Points: the mean of {settings.subsets} random subsets, and at the largest size all the cases. "
        "The curve is fitted to them. Where dashed and shaded, it is extrapolated, not measured."
    )
    return Chart("Repeatability against the number of lesions", caption, panels)


def _places(sweep: Sweep) -> Floats:
    return np.array([step.at * (1 if sweep.settings.sweep == "n" else 100) for step in sweep.steps])


def _scatter(sweep: Sweep, key: str, needs: Mapping[str, Need]) -> Iterator[Series]:
    x, aimed = _places(sweep), key == sweep.settings.aim.key
    wanted = [need.lesions for need in needs.values() if need.lesions and need.extrapolated]
    outside = [(x[-1], _BEYOND * max(wanted))] if aimed and wanted else []
    for span in outside:
        yield Series(Kind.SPAN, span, label="Extrapolated", tone=Tone.MUTED)
    for place, name in enumerate(sweep.settings.classifiers):
        y, own = means(sweep, name, key), tone(place)
        yield Series(Kind.POINTS, x, y, classifier_title(name) if aimed else "", own)
        if not (aimed and needs and (law := needs[name].law)):
            yield Series(Kind.LINE, x, y, tone=own)
            continue
        for kind, span in ((Kind.LINE, (x[0], x[-1])), *((Kind.DASHED, span) for span in outside)):
            sizes = np.geomspace(*span, _POINTS)
            yield Series(kind, sizes, law.at(sizes), tone=own)
        if (lesions := needs[name].lesions) and not needs[name].reason:
            yield Series(Kind.UPRIGHT, [lesions], tone=own)
    if aimed:
        yield Series(Kind.LEVEL, y=[sweep.settings.limit], label="Target", tone=Tone.MUTED)


def _aucs(sweep: Sweep) -> Iterator[Series]:
    x, names = _places(sweep), sweep.settings.classifiers
    for place, name in enumerate(names):
        shifted = x + (2 * place + 1 - len(names)) * _APART * np.ptp(x)  # Or one bar would hide another.
        auc, low, high = (means(sweep, name, key) for key in ("auc", "auc_low", "auc_high"))
        yield Series(Kind.POINTS, shifted, auc, tone=tone(place), low=low, high=high)
