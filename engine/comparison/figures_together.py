"""This module draws every side of several comparisons in one figure."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, tone
from sonocadx.engine.results.aucs import roc_panel, roc_series
from sonocadx.engine.results.subgroups import row_name, too_few
from sonocadx.engine.stats.delong import roc_curve
from sonocadx.engine.stats.measure import Measure

_ROW_SHARE = 0.7
"""The points of a subgroup are spread over this much of its row."""


class Rated(NamedTuple):
    """This is one side of a stored comparison."""

    lesions: str
    label: str
    side: str
    """This is its key in the document: first or second."""
    document: Mapping[str, Any]

    @property
    def is_variable(self) -> bool:
        return not self.document[self.side]["result"]


def roc_chart(rated: Sequence[Rated]) -> Chart:
    """Draw a panel for each data set."""
    places, panels = _places(rated), []
    for lesions in dict.fromkeys(side.lesions for side in rated):
        by_size = sorted(rated, key=lambda side: side.document["lesions"])
        largest = {side.label: side for side in by_size if side.lesions == lesions}
        series = []
        for label in (label for label in places if label in largest):
            _, _, side, document = largest[label]
            scores = np.array([case[side] for case in document["cases"]])
            curve = roc_curve(scores, np.array([case["label"] == "malignant" for case in document["cases"]]))
            series.append(roc_series(curve.false_positive_rate, curve.sensitivity, label, places[label]))
        panels.append(roc_panel(lesions, series))
    caption = "The curves are empirical, each on the lesions of the largest comparison that it was in."
    return Chart("ROC curves of all that were compared", caption, panels)


def subgroups_chart(rated: Sequence[Rated]) -> Chart | None:
    """Draw a panel for each breakdown. Sides share one if their subgroups are the same."""
    breakdowns: dict[tuple[str, ...], dict[str, Rated]] = {}
    for side in rated:
        if subgroups := side.document.get("subgroups"):
            title = f"{side.lesions}, by {subgroups[0]['variable']}"
            names = (row_name(group["level"], group["malignant"], group["lesions"]) for group in subgroups)
            breakdowns.setdefault((title, *names), {}).setdefault(side.label, side)
    if not breakdowns:
        return None
    places, panels = _places(rated), []
    for (title, *rows), sides in breakdowns.items():
        labels = [label for label in places if label in sides]
        shifts = _ROW_SHARE * ((np.arange(len(labels)) + 0.5) / len(labels) - 0.5)
        series = [
            _points(sides[label], shift, places[label]) for label, shift in zip(labels, shifts, strict=True)
        ]
        panels.append(Panel(title, "AUC", "", series, y_names=[*rows, "All"]))
    caption = (
        "Bars are 95 % intervals. In brackets are each subgroup's cancers and lesions, and a row is empty if "
        "they are too few."
    )
    return Chart("AUC in each subgroup", caption, panels)


def _places(rated: Sequence[Rated]) -> dict[str, int]:
    """Number the sides, so that each has one look in every panel. Models come first, as in a validation."""
    labels = dict.fromkeys(side.label for side in sorted(rated, key=lambda side: side.is_variable))
    return {label: place for place, label in enumerate(labels)}


def _points(rated: Rated, shift: float, place: int) -> Series:
    groups = [*rated.document["subgroups"], rated.document]
    aucs = [
        Measure()
        if too_few(group["lesions"], group["malignant"], "AUC")
        else Measure.from_json(group[rated.side]["auc"])
        for group in groups
    ]
    return Series(
        kind=Kind.POINTS,
        x=[auc.value for auc in aucs],
        y=[-row - shift for row in range(len(aucs))],
        label=rated.label,
        tone=tone(place),
        low=[auc.low for auc in aucs],
        high=[auc.high for auc in aucs],
    )
