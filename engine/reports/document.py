"""The repeatability study as the JSON document that scripts rely on."""

import math
from typing import Any

from sonocadx.engine.reports.repeatability import notes
from sonocadx.engine.reports.results import ClassifierResults, Results, Target


def repeatability_document(results: Results) -> dict[str, Any]:
    run = results.run
    document = {
        "seed": run.settings.seed,
        "simulated": run.table.simulated,
        "features": run.table.names,
        "left_out": [{"reason": reason, "cases": count} for reason, count in run.table.left_out.items()],
        "notes": notes(results),
        "protocols": [
            {
                "n": one.protocol.n,
                "iterations": one.protocol.iterations,
                "difference": one.difference._asdict() if len(one.classifiers) > 1 else None,
                "classifiers": {name: _classifier(run.table.cases, c) for name, c in one.classifiers.items()},
            }
            for one in results.protocols
        ],
    }
    return {key: nan_to_null(value) for key, value in document.items()}


def _classifier(names: tuple[str, ...], c: ClassifierResults) -> dict[str, Any]:
    columns = {"case": names} | {
        key: getattr(c, key).tolist() for key in ("mean", "sigma", "tests", "crossing")
    }
    return {
        "auc": c.auc._asdict(),
        "test_auc": c.test_auc,
        "output_range": c.output_range,
        "mean_sigma": c.mean_sigma,
        "sd_sigma": c.sd_sigma,
        "sigma_ratio": c.sigma_ratio,
        "decision_threshold": c.decision_threshold,
        "at_sensitivity": _target(c.at_sensitivity),
        "at_specificity": _target(c.at_specificity),
        "profile": [block._asdict() | {"cases": len(block.cases)} for block in c.profile],
        "cases": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)],
    }


def _target(target: Target) -> dict[str, Any]:
    return {
        "threshold": target.threshold._asdict(),
        "sensitivity": target.held.sensitivity._asdict(),
        "specificity": target.held.specificity._asdict(),
    }


def nan_to_null(value: object) -> object:
    if isinstance(value, dict):
        return {key: nan_to_null(item) for key, item in value.items()}
    if isinstance(value, list):
        return [nan_to_null(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value
