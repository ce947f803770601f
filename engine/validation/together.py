"""This module sets several stored validations side by side, from their JSON keys and scores."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sonocadx.engine.core.wording import count_of, listed
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone, tone
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.table import TextTable, interval, percent_interval, whole
from sonocadx.engine.results.aucs import roc_panel, roc_series
from sonocadx.engine.stats.delong import roc_curve
from sonocadx.engine.stats.measure import Measure

Document = Mapping[str, Any]
_MEASURES = (
    *("Lesions", "Malignant", "AUC", "Sensitivity", "Specificity"),
    *("Calibration intercept", "Calibration slope", "Brier score", "Unstable decisions"),
)


def validations_together(outcomes: Mapping[str, Outcome]) -> Outcome:
    by_data_set: dict[str, dict[str, Document]] = {}
    for name, outcome in outcomes.items():
        # Release 0.1.0 did not store which data set it was.
        data_set = outcome.document.get("data_set", {}).get("name", f"the lesions of {name}")
        documents = by_data_set.setdefault(data_set, {})
        if all(document["cases"] != outcome.document["cases"] for document in documents.values()):
            documents[name] = outcome.document  # A second breakdown of the same scores adds nothing here.
    return Outcome(
        title="Validations",
        summary=" ".join(_finding(data_set, documents) for data_set, documents in by_data_set.items()),
        methods="",
        tables=[_table(by_data_set)],
        charts=[_chart(data_set, documents) for data_set, documents in by_data_set.items()],
        document={},
        simulated=any(outcome.simulated for outcome in outcomes.values()),
    )


def _label(name: str, document: Document) -> str:
    """A name that the user gave says more than the model's title, and a number says less."""
    title = document["model"].get("title")
    return f"{name} ({title[0].lower()}{title[1:]})" if title and name.startswith("Validation ") else name


def _finding(data_set: str, documents: Mapping[str, Document]) -> str:
    aucs = [
        f"{interval(Measure.from_json(document['auc']), 2)} for {_label(name, document)}"
        for name, document in documents.items()
    ]
    sizes = sorted({document["lesions"] for document in documents.values()})
    lesions = (
        count_of(sizes[-1], "lesion")
        if len(sizes) == 1
        else f"{sizes[0]:,} to {count_of(sizes[-1], 'lesion')}"
    )
    return f"On {data_set} ({lesions}), the AUC was {listed(aucs)}."


def _table(by_data_set: Mapping[str, Mapping[str, Document]]) -> TextTable:
    columns = {
        f"{_label(name, document)} on {data_set}": _cells(document)
        for data_set, documents in by_data_set.items()
        for name, document in documents.items()
    }
    note = (
        "Brackets hold 95 % intervals. Sensitivity and specificity are at the threshold that each model's "
        "training set for its target sensitivity. Perfect calibration has an intercept of 0 and a slope of 1."
    )
    if any(
        document["model"].get("builtin")
        for documents in by_data_set.values()
        for document in documents.values()
    ):
        note += " The built-in model's unstable decisions are of its few networks, and not comparable."
    rows = [list(row) for row in zip(_MEASURES, *columns.values(), strict=True)]
    return TextTable("Accuracy and calibration of each model", ["Measure", *columns], rows, note)


def _cells(document: Document) -> list[str]:
    point, calibration, measure = document["at_sensitivity"], document["calibration"], Measure.from_json
    unstable = document.get("intervals", {}).get("unstable_share")
    return [
        whole(document["lesions"]),
        whole(document["malignant"]),
        interval(measure(document["auc"])),
        percent_interval(measure(point["sensitivity"])),
        percent_interval(measure(point["specificity"])),
        interval(measure(calibration["intercept"]), 2),
        interval(measure(calibration["slope"]), 2),
        interval(measure(calibration["brier"])),
        percent_interval(measure(unstable)) if unstable else "",
    ]


def _chart(data_set: str, documents: Mapping[str, Document]) -> Chart:
    curves, calibrations = [], [Series(Kind.DASHED, (0, 1), (0, 1), tone=Tone.MUTED)]
    for place, (name, document) in enumerate(documents.items()):
        risks = np.array([case["probability"]["value"] for case in document["cases"]])
        malignant = np.array([case["label"] == "malignant" for case in document["cases"]])
        if 0 < malignant.sum() < len(malignant):
            curve = roc_curve(risks, malignant)
            curves.append(
                roc_series(curve.false_positive_rate, curve.sensitivity, _label(name, document), place)
            )
        groups = document["calibration"]["groups"]
        observed = [Measure.from_json(group["observed"]) for group in groups]
        points = Series(
            kind=Kind.POINTS,
            x=[group["predicted"] for group in groups],
            y=[share.value for share in observed],
            tone=tone(place),
            low=[share.low for share in observed],
            high=[share.high for share in observed],
        )
        calibrations.append(points)
    labels = "Predicted probability", "Share that were cancers"
    panels = [
        roc_panel("ROC curves", curves),
        Panel("Calibration", *labels, calibrations, (0, 1), (0, 1), square=True),
    ]
    caption = (
        "For calibration, the lesions are grouped by their predicted probability; bars are 95 % intervals, "
        "and the dashed diagonal is perfect calibration."
    )
    return Chart(f"The models on {data_set}", caption, panels)
