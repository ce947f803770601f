"""This module breaks a run down by a variable. The same fitted models are judged on each part."""

from typing import Any

import numpy as np

from sonocadx.engine.core.arrays import Flags
from sonocadx.engine.instability.json import instability_document
from sonocadx.engine.repeatability.results import ProtocolResults, Results, once_for_each
from sonocadx.engine.repeatability.retrainings import retrainings
from sonocadx.engine.results.subgroups import Breakdown, Subgroup
from sonocadx.engine.stats.delong import auc_measure
from sonocadx.engine.stats.instability import is_unstable, patient_mean
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import among, patient_numbers
from sonocadx.engine.stats.proportions import proportion
from sonocadx.engine.stats.repeatability import mean_and_sd
from sonocadx.engine.study.runs import PREDICTIONS

METHODS = (
    "A subgroup's AUC was that of each lesion's mean output over the models that had not been trained on it, "
    "with the interval of DeLong et al. (1988), clustered by patient where one had several lesions."
)


@once_for_each
def breakdown(results: Results) -> Breakdown | None:
    run = results.run
    if not run.grouping:
        return None
    subgroups = []
    for place, level in enumerate(run.grouping.levels):
        members = run.grouping.of_case == place
        document: dict[str, Any] = {
            "protocols": [_protocol(protocol, members) for protocol in results.protocols]
        }
        if run.info.source == PREDICTIONS:
            (model,) = retrainings(results.main).values()
            document |= instability_document(model.among(members))
        counts = int(members.sum()), int(run.table.malignant[members].sum())
        subgroups.append(Subgroup(level, *counts, _measures(results, members), document))
    return Breakdown(run.settings.by, subgroups, _measures(results, np.ones(len(run.table.cases), bool)))


def _measures(results: Results, members: Flags) -> dict[str, Measure]:
    aucs, shares, sigmas = {}, {}, {}
    patients = patient_numbers(results.run.table.patients)
    for name, model in retrainings(results.main).items():
        known = members & ~np.isnan(model.per_case.crossing)
        unstable = is_unstable(model.per_case.crossing[known]) > 0
        aucs[f"AUC, {model.model}"] = _auc(results.main, name, members)
        shares[f"Unstable share, {model.model}"] = proportion(unstable, among(patients, known))
        sigmas[f"Mean σ, {model.model}"] = patient_mean(
            model.per_case.sigma[members], among(patients, members)
        )
    return aucs | shares | sigmas


def _auc(protocol: ProtocolResults, name: str, members: Flags) -> Measure:
    run = protocol.run
    patients = among(patient_numbers(run.table.patients), members)
    return auc_measure(protocol.classifiers[name].mean[members], run.table.malignant[members], patients)


def _protocol(protocol: ProtocolResults, members: Flags) -> dict[str, Any]:
    classifiers = {}
    for name, found in protocol.classifiers.items():
        mean_sigma, sd_sigma = mean_and_sd(found.sigma[members])
        classifiers[name] = {
            "auc": _auc(protocol, name, members).as_json(),
            "test_auc": _test_auc(protocol, name, members),
            "output_range": found.output_range,
            "mean_sigma": mean_sigma,
            "sd_sigma": sd_sigma,
            "decision_threshold": found.decision_threshold,
            "unstable_share": mean_and_sd(is_unstable(found.crossing[members]))[0],
        }
    return {**protocol.protocol._asdict(), "classifiers": classifiers}


def _test_auc(protocol: ProtocolResults, name: str, members: Flags) -> float:
    """Give the mean AUC of the test sets' members, if the run kept its outputs."""
    from sonocadx.engine.stats import roc  # Not at the top: numba would hold up the launch.
    from sonocadx.engine.stats.sets import Sets

    if (run := protocol.run).tallies:
        return np.nan
    part = protocol.iterations
    rows = np.repeat(np.arange(len(part)), part.test_sizes)
    cancers = np.bincount(rows[run.table.malignant[part.tested]], minlength=len(part))
    sets = Sets(part.tested, np.column_stack([cancers, part.test_sizes - cancers]))
    outputs = np.where(members[part.tested], part.trials[name].outputs, np.nan)
    return mean_and_sd(roc.auc(*roc.sort_sets(outputs, sets)))[0]
