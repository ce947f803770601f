"""This module gives a validation as the JSON keys that scripts rely on."""

from typing import Any

from sonocadx.engine.frozen_model.category import category_of
from sonocadx.engine.render.json_values import nan_to_null
from sonocadx.engine.results.subgroups import Breakdown, Subgroup
from sonocadx.engine.stats.calibration import Calibration
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.proportions import Accuracy
from sonocadx.engine.validation.results import Performance, Validated


def validation_document(found: Validated) -> dict[str, Any]:
    data = found.data
    document = {
        "model": dict(found.model.document),
        "data_set": {
            "name": data.name,
            "outside": data.outside,
            "eligible": len(data.cases) + sum(data.left_out.values()),
            "patients": data.patient_count(),
            "views": sum(data.views),
            "credits": list(data.credits),
            "verification": dict(data.verification),
        },
        "inputs_hash": data.inputs_hash,
        "lesions": len(data.cases),
        "malignant": int(found.malignant.sum()),
        "in_training_set": int(found.in_training.sum()),
        "in_recalibration_set": int(found.recalibrated_on.sum()),
        "near_copies": list(found.near_copies),
        "outside_range": int(found.outside_range.sum()),
        "left_out": [{"reason": reason, "cases": count} for reason, count in data.left_out.items()],
        **_performance_document(found, found.overall),
        "cases": _case_documents(found),
    }
    return nan_to_null(document)


def breakdown(found: Validated) -> Breakdown:
    subgroups = [
        Subgroup(
            level=level.name,
            lesions=int(level.members.sum()),
            malignant=int(found.malignant[level.members].sum()),
            measures=_compared(performance),
            document=_performance_document(found, performance),
        )
        for level, performance in found.subgroups
    ]
    return Breakdown(found.by, subgroups, _compared(found.overall))


def _compared(performance: Performance) -> dict[str, Measure]:
    return {
        "AUC": performance.auc,
        "Sensitivity": performance.at_sensitivity.sensitivity,
        "Specificity": performance.at_sensitivity.specificity,
    }


def _performance_document(found: Validated, performance: Performance) -> dict[str, Any]:
    instability = performance.instability
    return {
        "auc": performance.auc.as_json(),
        "calibration": _calibration_document(performance.calibration),
        "at_sensitivity": _operating_document(found.thresholds[0], performance.at_sensitivity),
        "at_specificity": _operating_document(found.thresholds[1], performance.at_specificity),
        "mean_sigma": instability.mean_sigma.as_json(),
        "mape": instability.mape.value,
        "unstable_share": instability.unstable_share.value,
        "intervals": {
            "mape": instability.mape.as_json(),
            "unstable_share": instability.unstable_share.as_json(),
        },
    }


def _operating_document(threshold: float, accuracy: Accuracy) -> dict[str, Any]:
    fields = accuracy._asdict().items()
    plain = {name: value.as_json() if isinstance(value, Measure) else value for name, value in fields}
    return {"threshold": threshold, **plain}


def _calibration_document(calibration: Calibration) -> dict[str, Any]:
    return {
        "intercept": calibration.intercept.as_json(),
        "slope": calibration.slope.as_json(),
        "brier": calibration.brier.as_json(),
        "groups": [group._asdict() | {"observed": group.observed.as_json()} for group in calibration.groups],
    }


def _case_documents(found: Validated) -> list[dict[str, Any]]:
    documents = []
    for case, risks in enumerate(found.probabilities(found.scores).tolist()):
        probability = dict(zip(("value", "low", "high"), risks, strict=True))
        documents.append(
            {
                "case": found.data.cases[case],
                "label": found.retrainings.label(case),
                "probability": probability,
                "category": {part: category_of(risk) for part, risk in probability.items()},
                "sigma": float(found.per_case.sigma[case]),
                "crossing": float(found.per_case.crossing[case]),
                "in_training_set": bool(found.in_training[case]),
            }
        )
    return documents
