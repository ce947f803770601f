"""The repeatability study as the JSON document that scripts rely on."""

from typing import Any

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.render.json_values import left_out, nan_to_null
from sonocadx.engine.repeatability.results import ClassifierResults, ProtocolResults, Results, Target
from sonocadx.engine.repeatability.tables import notes
from sonocadx.engine.study.features import FeatureTable


def repeatability_document(results: Results) -> dict[str, Any]:
    run = results.run
    return {
        "seed": run.settings.seed,
        "simulated": run.table.simulated,
        "features": run.table.names,
        "outline_methods": list(run.info.outline_methods),
        "left_out": left_out(run.table),
        "notes": notes(results),
        "protocols": [_protocol(run.table, one) for one in results.protocols],
    }


def _protocol(table: FeatureTable, one: ProtocolResults) -> dict[str, Any]:
    shares = (one.iterations.chosen / len(one.iterations)).tolist()
    pairs = [{"first": a, "second": b, **found._asdict()} for (a, b), found in one.differences.items()]
    return {
        "n": one.protocol.n,
        "iterations": one.protocol.iterations,
        "difference": nan_to_null(one.difference._asdict()) if pairs else None,
        "differences": list(map(nan_to_null, pairs)),
        "selected": dict(zip(table.names, shares, strict=True)) if shares else None,
        "classifiers": {name: _classifier(table.cases, c) for name, c in one.classifiers.items()},
    }


def _classifier(names: tuple[str, ...], c: ClassifierResults) -> dict[str, Any]:
    summary = {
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
    }
    columns = names, _listed(c.mean), _listed(c.sigma), c.tests.tolist(), _listed(c.crossing)
    cases = [
        {"case": case, "mean": mean, "sigma": sigma, "tests": tests, "crossing": crossing}
        for case, mean, sigma, tests, crossing in zip(*columns, strict=True)
    ]
    return nan_to_null(summary) | {"cases": cases}


def _listed(values: Floats) -> list[float | None]:
    listed = values.astype(object)
    listed[np.isnan(values)] = None
    return list(listed)


def _target(target: Target) -> dict[str, Any]:
    return {
        "threshold": target.threshold._asdict(),
        "sensitivity": target.held.sensitivity._asdict(),
        "specificity": target.held.specificity._asdict(),
    }
