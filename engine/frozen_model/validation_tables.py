"""How a frozen model did on lesions of known pathology."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit

from sonocadx.engine.agreement.roc import estimate
from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.frozen_model.opinion import Opinion, at_prevalence
from sonocadx.engine.frozen_model.opinion_tables import MISMATCH, model_document, model_table
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone
from sonocadx.engine.render.json_values import left_out, nan_to_null
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.probability import chance, stated
from sonocadx.engine.render.table import TextTable, interval
from sonocadx.engine.repeatability.figures import roc_panel
from sonocadx.engine.stats.calibration import Calibration, calibrate, proportion
from sonocadx.engine.stats.delong import auc_measure, roc_curve
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.frozen import FREEZABLE, FrozenModel

_REFERENCES = (
    "Cox DR. Two further applications of a model for binary regression. Biometrika 1958;45:562–565.",
    "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated receiver "
    "operating characteristic curves: a nonparametric approach. Biometrics 1988;44:837–845.",
)


class Operating(NamedTuple):
    aim: str
    threshold: float
    sensitivity: Measure
    specificity: Measure


def validation_outcome(
    model: FrozenModel, table: FeatureTable, opinions: Sequence[Opinion], notes: Sequence[str]
) -> Outcome:
    scores, malignant = np.array([one.log_ratio for one in opinions]), table.malignant
    prevalence, recipe = opinions[0].prevalence, model.recipe
    auc, calibration = auc_measure(scores, malignant), calibrate(scores + logit(prevalence), malignant)
    aims = f"{stated(recipe.sensitivity)} sensitivity", f"{stated(recipe.specificity)} specificity"
    points = [
        Operating(
            aim,
            at_prevalence(threshold, prevalence),
            proportion(scores[malignant] >= threshold, "no case is malignant"),
            proportion(scores[~malignant] < threshold, "no case is benign"),
        )
        for aim, threshold in zip(aims, model.thresholds, strict=True)
    ]
    seen, outside = sum(bool(one.seen) for one in opinions), sum(bool(one.outside) for one in opinions)
    lesions = f"{count_of(len(opinions), 'lesion')} ({malignant.sum():,} malignant)"
    summary = (
        f"On {lesions}, the frozen model's AUC was {cell(auc, 2)}. At the threshold set for {aims[0]}, "
        f"sensitivity was {_percent(points[0].sensitivity)} "
        f"and specificity {_percent(points[0].specificity)}."
    )
    if seen:
        summary += f" This is not an external validation: {seen:,} of the lesions are in the training set."
    found = {
        MISMATCH: model.simulated and not table.simulated,
        f"Lesions of the training set, kept and scored only by members that did not see them: {seen}.": seen,
        f"Lesions with a feature outside the training range, kept: {outside}.": outside,
        table.left_out_sentence(): table.left_out,
    }
    document = {
        "model": model_document(model, prevalence),
        "lesions": len(opinions),
        "malignant": int(malignant.sum()),
        "in_training_set": seen,
        "outside_range": outside,
        "left_out": left_out(table),
        "auc": estimate(auc),
        "calibration": _calibration_document(calibration),
        **{
            name: _operating_document(one) for name, one in zip(model.thresholds._fields, points, strict=True)
        },
        "cases": [_case_document(table, place, one) for place, one in enumerate(opinions)],
    }
    return Outcome(
        "Validation of a frozen model",
        summary,
        _methods(model, lesions, prevalence, seen),
        [
            _accuracy_table(auc, calibration, malignant, prevalence),
            _operating_table(points),
            model_table(model),
        ],
        [_chart(scores, malignant, points, calibration)],
        nan_to_null(document),
        model.simulated or table.simulated,
        [note for note, holds in found.items() if holds] + list(notes),
        _REFERENCES,
    )


def cell(measure: Measure, digits: int = 3) -> str:
    return f"undefined ({measure.reason})" if measure.reason else interval(measure[:3], digits)


def _percent(measure: Measure) -> str:
    return cell(measure) if measure.reason else interval(measure[:3], 0, 100).replace(" (", " % (")


def _operating_document(point: Operating) -> dict[str, Any]:
    measures = {"sensitivity": estimate(point.sensitivity), "specificity": estimate(point.specificity)}
    return {"threshold": point.threshold, **measures}


def _calibration_document(calibration: Calibration) -> dict[str, Any]:
    groups = [one._asdict() | {"observed": estimate(one.observed)} for one in calibration.groups]
    return {name: estimate(getattr(calibration, name)) for name in ("intercept", "slope", "brier")} | {
        "groups": groups
    }


def _case_document(table: FeatureTable, place: int, opinion: Opinion) -> dict[str, Any]:
    return {
        "case": table.cases[place],
        "label": table.label(place),
        "probability": {"value": opinion.probability, "low": opinion.low, "high": opinion.high},
        "in_training_set": bool(opinion.seen),
    }


def _accuracy_table(auc: Measure, calibration: Calibration, malignant: Flags, prevalence: float) -> TextTable:
    share = float(malignant.mean())
    rows = [
        ["AUC", cell(auc), "0.5 is chance"],
        ["Calibration intercept", cell(calibration.intercept, 2), "above 0: more cancers than predicted"],
        ["Calibration slope", cell(calibration.slope, 2), "below 1: predictions too extreme"],
        ["Brier score", cell(calibration.brier), f"{share * (1 - share):.3f} from the prevalence alone"],
    ]
    note = f"Probabilities hold at a prevalence of {stated(prevalence)}; these lesions' is {stated(share)}."
    return TextTable("Discrimination and calibration", ["Measure", "Value (95 % CI)", "Guide"], rows, note)


def _operating_table(points: Sequence[Operating]) -> TextTable:
    return TextTable(
        "Sensitivity and specificity at the frozen thresholds",
        ["Set for", "Threshold", "Sensitivity (95 % CI)", "Specificity (95 % CI)"],
        [
            [one.aim, chance(one.threshold), _percent(one.sensitivity), _percent(one.specificity)]
            for one in points
        ],
    )


def _chart(scores: Floats, malignant: Flags, points: Sequence[Operating], calibration: Calibration) -> Chart:
    diagonal, whole = Series(Kind.DASHED, (0, 1), (0, 1), tone=Tone.MUTED), (0, 1)
    predicted = [one.predicted for one in calibration.groups]
    observed, low, high = zip(*(one.observed[:3] for one in calibration.groups), strict=True)
    groups = Series(Kind.POINTS, predicted, observed, low=low, high=high)
    panels = [
        Panel(
            "Calibration",
            "Predicted probability",
            "Malignant share",
            [diagonal, groups],
            whole,
            whole,
            square=True,
        )
    ]
    if 0 < malignant.sum() < len(malignant):
        _, false, true = roc_curve(scores, malignant)
        marks = [
            Series(
                Kind.POINTS, [1 - one.specificity.value], [one.sensitivity.value], f"Set for {one.aim}", tone
            )
            for one, tone in zip(points, (Tone.SECOND, Tone.THIRD), strict=True)
        ]
        panels.insert(0, roc_panel("ROC curve", [Series(Kind.LINE, false, true), *marks]))
    caption = (
        "The ROC curve shows the two frozen thresholds. For calibration, the lesions are grouped by their "
        "predicted probability; bars are exact 95 % intervals, and the dashed line is perfect calibration."
    )
    return Chart("Validation of the frozen model", caption, panels)


def _methods(model: FrozenModel, lesions: str, prevalence: float, seen: int) -> str:
    recipe, table = model.recipe, model.table
    overlap = f"Of these, {seen:,} were in the training set; only members that left them out scored them. "
    return (
        f"An ensemble of {len(model.weights):,} {FREEZABLE[recipe.classifier]}s, each trained on a bootstrap "
        f"sample of {len(table.cases):,} lesions with {count_of(len(table.names), 'feature')}"
        f"{f', of which it selected {recipe.select}' * bool(recipe.select)}, was frozen (model "
        f"{model.digest}) and applied unchanged to {lesions}. {overlap * bool(seen)}A member's output was "
        "its mean over a lesion's views, and the lesion's score was the members' median, stated as a "
        f"probability at a prevalence of {stated(prevalence)}. The thresholds were the medians of those that "
        f"gave {stated(recipe.sensitivity)} sensitivity and {stated(recipe.specificity)} specificity on each "
        "member's out-of-bag lesions. The AUC has the interval of DeLong et al. (1988); sensitivity and "
        "specificity have exact binomial intervals. Calibration was assessed by the intercept and slope of "
        "logistic recalibration (Cox 1958) and by the Brier score. Intervals treat lesions as independent."
    )
