"""This module sets several stored validations side by side, from their JSON keys."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from sonocadx.engine.core.wording import count_of, listed, uncapitalised
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, tone
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.probability import chance, stated
from sonocadx.engine.render.table import TextTable, interval, percent, percent_interval, whole
from sonocadx.engine.results.aucs import roc_panel, roc_series
from sonocadx.engine.results.labels import labels_of, opening_sentence, within_sentence
from sonocadx.engine.stats.delong import roc_curve
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.validation.figures import (
    CALIBRATION_CAPTION,
    NET_BENEFIT_CAPTION,
    calibration_panel,
    decision_panel,
)
from sonocadx.engine.validation.tables import level_finding, spread_finding

Document = Mapping[str, Any]
Models = Mapping[str, Document]
"""These are the validations on one data set, by their labels."""


def validations_together(outcomes: Mapping[str, Outcome]) -> Outcome:
    by_data_set = _by_data_set(outcomes)
    findings = [_finding(data_set, models) for data_set, models in by_data_set.items()]
    details = [" ".join(_details(data_set, models)) for data_set, models in by_data_set.items()]
    return Outcome(
        title="Validations",
        summary="\n\n".join([" ".join(findings), *details]),
        methods="",
        tables=[_table(by_data_set)],
        charts=[_chart(by_data_set)],
        document={},
        simulated=any(outcome.simulated for outcome in outcomes.values()),
    )


def _by_data_set(outcomes: Mapping[str, Outcome]) -> dict[str, Models]:
    named: dict[str, dict[str, Document]] = {}
    for name, outcome in outcomes.items():
        # Release 0.1.0 did not store which data set it was.
        data_set = outcome.document.get("data_set", {}).get("name", f"the lesions of {name}")
        documents = named.setdefault(data_set, {})
        if all(document["cases"] != outcome.document["cases"] for document in documents.values()):
            documents[name] = outcome.document  # A second breakdown of the same scores adds nothing here.
    labelled: dict[str, Models] = {}
    for data_set, documents in named.items():
        called = [(name, document["model"].get("title", "")) for name, document in documents.items()]
        labelled[data_set] = dict(zip(labels_of(called), documents.values(), strict=True))
    return labelled


def _finding(data_set: str, models: Models) -> str:
    aucs = [
        f"{interval(Measure.from_json(document['auc']), 2)} for {within_sentence(label)}"
        for label, document in models.items()
    ]
    *fewer, most = sorted({document["lesions"] for document in models.values()})
    lesions = f"{fewer[0]:,} to {count_of(most, 'lesion')}" if fewer else count_of(most, "lesion")
    return f"On {data_set} ({lesions}), the AUC was {listed(aucs)}."


def _details(data_set: str, models: Models) -> Iterator[str]:
    """Say what each model's threshold and probabilities came to."""
    for place, (label, document) in enumerate(models.items()):
        point, calibration = document["at_sensitivity"], document["calibration"]
        sensitivity, specificity = (
            percent(Measure.from_json(point[name]).value) for name in ("sensitivity", "specificity")
        )
        subject = opening_sentence(label) if place else f"On {data_set}, {within_sentence(label)}"
        sentence = f"{subject} had a sensitivity of {sensitivity} and a specificity of {specificity}"
        if (unstable := document.get("unstable_share")) is not None and not document["model"].get("builtin"):
            sentence += f", and retraining changed {percent(unstable)} of its decisions"
        intercept, slope = (Measure.from_json(calibration[name]) for name in ("intercept", "slope"))
        faults = []
        if intercept.low > 0 or intercept.high < 0:
            faults.append(f"there were {level_finding(intercept)}")
        if slope.low > 1 or slope.high < 1:
            faults.append(spread_finding(slope).replace(" are ", " were "))
        yield f"{sentence}; {listed(faults)}." if faults else f"{sentence}."


def _table(by_data_set: Mapping[str, Models]) -> TextTable:
    documents = {
        f"{label}, on {data_set}" if len(by_data_set) > 1 else label: document
        for data_set, models in by_data_set.items()
        for label, document in models.items()
    }
    columns = list(map(_cells, documents.values()))
    rows = [[measure, *(column[measure] for column in columns)] for measure in columns[0]]
    note = (
        "Brackets hold 95 % intervals. Each threshold was set in training. Perfect calibration has an "
        "intercept of 0 and a slope of 1. A lesion of the training set was scored only by members that had "
        "not seen it."
    )
    if any(document["model"].get("builtin") for document in documents.values()):
        note += " The built-in model's unstable decisions are of its few networks, and not comparable."
    title = "Accuracy and calibration of each model"
    if len(by_data_set) == 1:
        title += f" on {next(iter(by_data_set))}"
    return TextTable(title, ["Measure", *documents], rows, note)


def _cells(document: Document) -> dict[str, str]:
    """Release 0.1.0 stored no predictive values and no instability."""
    point, calibration, measure = document["at_sensitivity"], document["calibration"], Measure.from_json
    unstable = document.get("intervals", {}).get("unstable_share")
    return {
        "Lesions": whole(document["lesions"]),
        "Malignant": whole(document["malignant"]),
        "Of the training set": whole(document["in_training_set"]),
        "AUC": interval(measure(document["auc"])),
        "Threshold": chance(point["threshold"]),
        "Its target sensitivity": stated(document["model"]["settings"]["sensitivity"]),
        "Sensitivity": percent_interval(measure(point["sensitivity"])),
        "Specificity": percent_interval(measure(point["specificity"])),
        "PPV": percent_interval(measure(point["ppv"])) if "ppv" in point else "",
        "NPV": percent_interval(measure(point["npv"])) if "npv" in point else "",
        "Prevalence for these two": stated(point["prevalence"]) if "prevalence" in point else "",
        "Calibration intercept": interval(measure(calibration["intercept"]), 2),
        "Calibration slope": interval(measure(calibration["slope"]), 2),
        "Brier score": interval(measure(calibration["brier"])),
        "Unstable decisions": percent_interval(measure(unstable)) if unstable else "",
    }


def _chart(by_data_set: Mapping[str, Models]) -> Chart:
    """Draw a row of panels for each data set. A model has one look in them all."""
    labels = dict.fromkeys(label for models in by_data_set.values() for label in models)
    places = {label: place for place, label in enumerate(labels)}
    panels = [
        panel._replace(title=f"{data_set}: {uncapitalised(panel.title)}")
        for data_set, models in by_data_set.items()
        for panel in _panels(models, places)
    ]
    caption = f"{CALIBRATION_CAPTION} {NET_BENEFIT_CAPTION}"
    return Chart("Discrimination, calibration and net benefit of each model", caption, panels)


def _panels(models: Models, places: Mapping[str, int]) -> list[Panel]:
    curves, calibrations, decisions = [], [], []
    for label, document in models.items():
        risks = np.array([case["probability"]["value"] for case in document["cases"]])
        malignant = np.array([case["label"] == "malignant" for case in document["cases"]])
        if 0 < malignant.sum() < len(malignant):
            _, false, true = roc_curve(risks, malignant)
            curves.append(roc_series(false, true, label, places[label]))
        decisions.append(decision_panel(risks, malignant, label, tone(places[label])))
        groups = document["calibration"]["groups"]
        observed = [Measure.from_json(group["observed"]) for group in groups]
        points = Series(
            kind=Kind.POINTS,
            x=[group["predicted"] for group in groups],
            y=[share.value for share in observed],
            tone=tone(places[label]),
            low=[share.low for share in observed],
            high=[share.high for share in observed],
        )
        calibrations.append(points)
    first, *others = decisions
    benefits = first._replace(series=[*first.series, *(panel.series[0] for panel in others)])
    return [roc_panel("ROC curves", curves), calibration_panel(calibrations), benefits]
