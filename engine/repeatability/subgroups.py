"""This module breaks a run down by a variable. The same fitted models are judged on each part."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sonocadx.engine.core.arrays import Flags
from sonocadx.engine.instability.json import instability_document
from sonocadx.engine.render.chart import Chart
from sonocadx.engine.repeatability.results import ProtocolResults, Results, once_for_each
from sonocadx.engine.repeatability.retrainings import retrainings
from sonocadx.engine.results.subgroups import Breakdown, Subgroup, forest_plot
from sonocadx.engine.stats.delong import auc_measure
from sonocadx.engine.stats.instability import is_unstable, patient_mean
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import among, patient_numbers
from sonocadx.engine.stats.proportions import proportion
from sonocadx.engine.stats.repeatability import mean_and_sd
from sonocadx.engine.study.runs import PREDICTIONS, in_a_sentence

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


def headings(model: str) -> tuple[str, str, str]:
    """Name a classifier's measures in a breakdown: its AUC, its unstable share and its mean σ."""
    words = in_a_sentence(model)
    return f"AUC with {words}", f"Unstable share with {words}", f"Mean σ with {words}"


def narrowed(whole: Breakdown, kept: Sequence[str]) -> Breakdown:
    """Keep the measures with these headings."""
    subgroups = [
        subgroup._replace(measures={heading: subgroup.measures[heading] for heading in kept})
        for subgroup in whole.subgroups
    ]
    return Breakdown(whole.variable, subgroups, {heading: whole.overall[heading] for heading in kept})


def subgroup_chart(whole: Breakdown, models: Iterable[str]) -> Chart:
    """Draw the AUC and the unstable share of each of these classifiers."""
    return forest_plot(narrowed(whole, [heading for model in models for heading in headings(model)[:2]]))


def _measures(results: Results, members: Flags) -> dict[str, Measure]:
    measures: dict[str, Measure] = {}
    patients = patient_numbers(results.run.table.patients)
    for name, model in retrainings(results.main).items():
        known = members & ~np.isnan(model.per_case.crossing)
        auc, share, sigma = headings(model.model)
        measures[auc] = _auc(results.main, name, members)
        measures[share] = proportion(is_unstable(model.per_case.crossing[known]) > 0, among(patients, known))
        measures[sigma] = patient_mean(model.per_case.sigma[members], among(patients, members))
    return measures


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
