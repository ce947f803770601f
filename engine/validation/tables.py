"""This module sets out a validation's tables."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from sonocadx.engine.cohort.levels import MISSING, MOST_LEVELS, levels
from sonocadx.engine.cohort.variables import AGE, BIRADS, HISTOLOGY, SCANNER, SITE, SIZE, TITLES, Variable
from sonocadx.engine.core.arrays import Flags
from sonocadx.engine.frozen_model.category import UPPER_LIMITS, category_of
from sonocadx.engine.render.probability import chance, stated
from sonocadx.engine.render.table import (
    TextTable,
    count_and_share,
    interval,
    number,
    percent_interval,
    whole,
)
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import among, patient_numbers
from sonocadx.engine.stats.proportions import proportion
from sonocadx.engine.validation.results import DataSet, Validated

_MOST_DIAGNOSES = 6


def estimate_cell(measure: Measure, digits: int = 3) -> str:
    return f"undefined ({measure.reason})" if measure.reason else interval(measure[:3], digits)


def share_cell(measure: Measure) -> str:
    return estimate_cell(measure) if measure.reason else percent_interval(measure[:3])


def level_finding(intercept: Measure) -> str:
    """Say what the calibration intercept shows, and not what it might have shown."""
    if intercept.reason:
        return ""
    if intercept.low > 0:
        return "more cancers than predicted"
    if intercept.high < 0:
        return "fewer cancers than predicted"
    return "no clear difference from the predicted number of cancers"


def spread_finding(slope: Measure) -> str:
    if slope.reason:
        return ""
    if slope.high < 1:
        return "the probabilities are too extreme"
    if slope.low > 1:
        return "the probabilities are too cautious"
    return "no clear sign that the probabilities are too extreme or too cautious"


def performance_table(found: Validated) -> TextTable:
    overall, share = found.overall, float(found.malignant.mean())
    calibration, point = overall.calibration, overall.at_sensitivity
    threshold = f"at {chance(found.thresholds[0])}, set for {stated(found.model.targets[0])} sensitivity"
    predictive = f"at a prevalence of {stated(point.prevalence)}"
    rows = [
        ["AUC", estimate_cell(overall.auc), ""],
        ["Sensitivity", share_cell(point.sensitivity), threshold],
        ["Specificity", share_cell(point.specificity), "at the same threshold"],
        ["Positive predictive value", share_cell(point.ppv), predictive],
        ["Negative predictive value", share_cell(point.npv), predictive],
        [
            "Calibration intercept",
            estimate_cell(calibration.intercept, 2),
            level_finding(calibration.intercept),
        ],
        ["Calibration slope", estimate_cell(calibration.slope, 2), spread_finding(calibration.slope)],
        [
            "Brier score",
            estimate_cell(calibration.brier),
            f"{share * (1 - share):.3f} from the prevalence alone",
        ],
        ["Unstable decisions", share_cell(overall.instability.unstable_share), "change with retraining"],
    ]
    note = (
        f"Probabilities hold at a prevalence of {stated(found.prevalence)}; "
        f"these lesions' is {stated(share)}."
    )
    return TextTable(found.title, ["Measure", "Value (95 % CI)", "Comment"], rows, note)


def two_by_two_table(found: Validated) -> TextTable:
    points = found.overall.at_sensitivity, found.overall.at_specificity
    sensitivity, specificity = found.model.targets
    rows = [
        ["Threshold", *map(chance, found.thresholds)],
        ["Cancers called positive", *(whole(point.true_positives) for point in points)],
        ["Cancers called negative", *(whole(point.false_negatives) for point in points)],
        ["Benign lesions called positive", *(whole(point.false_positives) for point in points)],
        ["Benign lesions called negative", *(whole(point.true_negatives) for point in points)],
        ["Sensitivity", *(share_cell(point.sensitivity) for point in points)],
        ["Specificity", *(share_cell(point.specificity) for point in points)],
        ["Positive predictive value", *(share_cell(point.ppv) for point in points)],
        ["Negative predictive value", *(share_cell(point.npv) for point in points)],
    ]
    header = [
        "Measure",
        f"Set for {stated(sensitivity)} sensitivity",
        f"Set for {stated(specificity)} specificity",
    ]
    note = f"Intervals are 95 %. Predictive values hold at a prevalence of {stated(points[0].prevalence)}."
    return TextTable(
        "The computer's calls against the pathology, at its fixed thresholds", header, rows, note
    )


def category_table(found: Validated) -> TextTable:
    categories = np.array([category_of(risk) for risk in found.risks.tolist()])
    patients = patient_numbers(found.data.patients)
    rows = []
    for category in UPPER_LIMITS:
        if (chosen := categories == category).any():
            malignant = found.malignant[chosen]
            share = proportion(malignant, among(patients, chosen))
            rows.append([category, whole(int(chosen.sum())), whole(int(malignant.sum())), share_cell(share)])
    note = "Category 3 is a probability up to 2 %, 4a to 10 %, 4b to 50 %, 4c under 95 %, and 5 the rest."
    header = ["Category", "Lesions", "Malignant", "Share malignant (95 % CI)"]
    return TextTable("Cancers in each of the computer's BI-RADS categories", header, rows, note)


def cohort_table(found: Validated) -> TextTable:
    data = found.data
    classes = np.ones(len(data.cases), bool), ~found.malignant, found.malignant
    rows: list[list[str]] = [
        ["Patients", *(whole(data.patient_count(chosen)) for chosen in classes)],
        ["Lesions", *(whole(int(chosen.sum())) for chosen in classes)],
        ["Views", *(whole(int(np.sum(data.views, where=chosen))) for chosen in classes)],
    ]
    for name, title in ((AGE, "Age, years"), (SIZE, "Longest diameter, mm")):
        if name in data.variables:
            rows.append([title, *(_quartiles(found, name, chosen) for chosen in classes)])
            if (unknown := np.array([value is None for value in data.variables[name]])).any():
                rows.append(
                    [f"{TITLES[name]}: {MISSING}", *(count_and_share(unknown, chosen) for chosen in classes)]
                )
    for title, members in _described(data):
        rows.append([title, *(count_and_share(members, chosen) for chosen in classes)])
    notes = [f"{credit}." for credit in data.credits]
    if data.variables.keys() & {AGE, SIZE}:
        notes.insert(0, "Age and size are medians with their quartiles. Size is measured on the outline.")
    return TextTable(
        f"The lesions of {data.name}", ["Item", "All", "Benign", "Malignant"], rows, " ".join(notes)
    )


def _described(data: DataSet) -> Iterator[tuple[str, Flags]]:
    """Give a row for each site, scanner and category, and for the commonest diagnoses."""
    for name in (SITE, SCANNER, BIRADS):
        if 0 < len(set(data.variables.get(name, ())) - {None}) <= MOST_LEVELS:
            for level in levels(Variable.of(name, data.facts[name]), data.cases):
                yield f"{TITLES[name]}: {level.name}", level.members
    diagnoses = np.array([str(value or MISSING) for value in data.variables.get(HISTOLOGY, ())])
    common = [text for text, _ in Counter(diagnoses.tolist()).most_common(_MOST_DIAGNOSES)]
    for text in common:
        yield f"{TITLES[HISTOLOGY]}: {text}", diagnoses == text
    if (others := ~np.isin(diagnoses, common)).any():
        yield f"{TITLES[HISTOLOGY]}: all others", others


def _quartiles(found: Validated, name: str, chosen: Flags) -> str:
    values = np.array(found.data.variables[name], float)[chosen]
    known = values[~np.isnan(values)]
    return interval(np.percentile(known, [50, 25, 75]).tolist(), 0) if len(known) else number(np.nan)
