"""This is a comparison as `--json` prints it."""

from typing import Any

from sonocadx.engine.comparison.results import Assessed, Compared
from sonocadx.engine.render.json_values import nan_to_null
from sonocadx.engine.results.subgroups import subgroup_document


def comparison_document(found: Compared) -> dict[str, Any]:
    first, second = found.sides
    document = {
        "lesions_of": found.lesions_of,
        "lesions": len(found.cases),
        "malignant": int(found.malignant.sum()),
        "auc_difference": found.test.difference.as_json(),
        "p": found.test.p,
        "sensitivity_difference": found.sensitivity_difference.as_json(),
        "specificity_difference": found.specificity_difference.as_json(),
        "sigma_difference": found.sigma_difference.as_json(),
        "sigma_unit": "range" if found.sigma_in_ranges else "probability",
        "prevalence": first.accuracy.prevalence,
        "first": _side(first),
        "second": _side(second),
        "left_out": [{"reason": reason, "cases": count} for reason, count in found.left_out.items()],
        "cases": [
            {
                "case": case,
                "label": "malignant" if found.malignant[place] else "benign",
                "first": float(first.values[place]),
                "second": float(second.values[place]),
                "part": bool(parts),
            }
            for place, (case, parts) in enumerate(
                zip(found.cases, first.positive != second.positive, strict=True)
            )
        ],
    }
    return nan_to_null(document | (subgroup_document(found.breakdown) if found.breakdown else {}))


def _side(side: Assessed) -> dict[str, Any]:
    counts, fit = side.accuracy, side.calibration
    calibration = None
    if fit:
        calibration = {
            "intercept": fit.intercept.as_json(),
            "slope": fit.slope.as_json(),
            "brier": fit.brier.as_json(),
        }
    return {
        "name": side.name,
        "result": side.result,
        "model": side.model,
        "auc": side.auc.as_json(),
        "mean_sigma": side.mean_sigma.as_json(),
        "threshold": side.threshold,
        "true_positives": counts.true_positives,
        "false_negatives": counts.false_negatives,
        "false_positives": counts.false_positives,
        "true_negatives": counts.true_negatives,
        "sensitivity": counts.sensitivity.as_json(),
        "specificity": counts.specificity.as_json(),
        "ppv": counts.ppv.as_json(),
        "npv": counts.npv.as_json(),
        "calibration": calibration,
    }
