"""This module gives a repeatability run as the JSON document that scripts rely on."""

from typing import Any

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.instability.json import instability_document
from sonocadx.engine.render.json_values import left_out, nan_to_null
from sonocadx.engine.repeatability.results import ClassifierResults, ProtocolResults, Results, Target
from sonocadx.engine.repeatability.retrainings import retrainings
from sonocadx.engine.repeatability.subgroups import breakdown
from sonocadx.engine.repeatability.wording import notes
from sonocadx.engine.results.subgroups import subgroup_document
from sonocadx.engine.stats.instability import is_unstable
from sonocadx.engine.stats.repeatability import mean_and_sd
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.runs import PREDICTIONS


def repeatability_document(results: Results) -> dict[str, Any]:
    run = results.run
    instability = {name: instability_document(model) for name, model in retrainings(results.main).items()}
    document = {
        "seed": run.settings.seed,
        "simulated": run.table.simulated,
        "features": run.table.names,
        "outline_methods": list(run.info.outline_methods),
        "left_out": left_out(run.table),
        "notes": notes(results),
        "protocols": [_protocol(run.table, protocol) for protocol in results.protocols],
    }
    if run.info.source == PREDICTIONS:
        (own,) = instability.values()
        (found,) = results.main.classifiers.values()
        document |= own | nan_to_null({"auc": found.auc._asdict()})
    else:
        document["instability"] = instability
    if by_subgroup := breakdown(results):
        document |= subgroup_document(by_subgroup)
    return document


def _protocol(table: FeatureTable, protocol: ProtocolResults) -> dict[str, Any]:
    shares = (protocol.iterations.chosen / len(protocol.iterations)).tolist()
    pairs = [{"first": a, "second": b, **found._asdict()} for (a, b), found in protocol.differences.items()]
    return {
        "n": protocol.protocol.n,
        "iterations": protocol.protocol.iterations,
        "difference": nan_to_null(protocol.difference._asdict()) if pairs else None,
        "differences": list(map(nan_to_null, pairs)),
        "selected": dict(zip(table.names, shares, strict=True)) if shares else None,
        "classifiers": {name: _classifier(table, found) for name, found in protocol.classifiers.items()},
    }


def _classifier(table: FeatureTable, found: ClassifierResults) -> dict[str, Any]:
    summary = {
        "auc": found.auc._asdict(),
        "test_auc": found.test_auc,
        "output_range": found.output_range,
        "mean_sigma": found.mean_sigma,
        "mean_sigma_interval": found.mean_sigma_interval(table.patients).as_json(),
        "test_auc_interval": found.test_aucs._asdict(),
        "unstable_share": mean_and_sd(is_unstable(found.crossing))[0],
        "sd_sigma": found.sd_sigma,
        "sigma_ratio": found.sigma_ratio,
        "decision_threshold": found.decision_threshold,
        "at_sensitivity": _target(found.at_sensitivity),
        "at_specificity": _target(found.at_specificity),
        "profile": [block._asdict() | {"cases": len(block.cases)} for block in found.profile],
    }
    columns = (
        table.cases,
        _listed(found.mean),
        _listed(found.sigma),
        found.tests.tolist(),
        _listed(found.crossing),
    )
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
