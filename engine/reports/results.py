"""The one summary of a run that every table, plot and JSON document reads. NaN means undefined."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sonocadx.engine.arrays import Floats, Indices
from sonocadx.engine.stats import repeatability as stats
from sonocadx.engine.stats.repeatability import Block, Estimate
from sonocadx.engine.study.runs import Iterations, Protocol, Run


class Operating(NamedTuple):
    """What one fixed threshold gives in each iteration's test set."""

    sensitivities: Floats
    specificities: Floats
    sensitivity: Estimate
    specificity: Estimate


class Target(NamedTuple):
    """The threshold that a target sensitivity or specificity needs, and what holding its median gives."""

    threshold: Estimate
    held: Operating
    envelope: Indices
    """The iterations at its corners."""


@dataclass(frozen=True, eq=False)
class ClassifierResults:
    aucs: Floats
    """.632+, in each iteration."""
    auc: Estimate
    test_auc: float
    running_auc: Floats
    tests: Indices
    mean: Floats
    sigma: Floats
    crossing: Floats
    mean_sigma: float
    sd_sigma: float
    decision_threshold: float
    at_sensitivity: Target
    at_specificity: Target
    profile: list[Block]
    best_output: float
    """The middle of the block with the least mean σ."""
    at_best: Operating
    output_limits: tuple[float, float]
    """The central 95 % of the per-case means, in the run's reference protocol."""
    sigma_ratio: float = np.nan

    @property
    def output_range(self) -> float:
        return self.output_limits[1] - self.output_limits[0]

    def in_range_units(self, value: Floats | float) -> Floats:
        return stats.ratio(value, self.output_range)


@dataclass(frozen=True, eq=False)
class ProtocolResults:
    protocol: Protocol
    iterations: Iterations
    classifiers: Mapping[str, ClassifierResults]
    difference: Estimate
    """In .632+ AUC: the first classifier minus the second."""

    def outputs_of(self, classifier: str, case: int) -> Floats:
        return stats.defined(self.iterations.trials[classifier].outputs[self.iterations.tested == case])


@dataclass(frozen=True, eq=False)
class Results:
    run: Run
    protocols: tuple[ProtocolResults, ...]
    reference: int
    """The place of the protocol that gives r and that σ is compared with: the largest sample's."""

    @property
    def least_repeatable(self) -> int:
        """The case with the greatest σ under the first classifier."""
        first = next(iter(self.protocols[self.reference].classifiers.values()))
        return int(np.argmax(np.nan_to_num(first.sigma)))

    @property
    def complete(self) -> bool:
        return all(len(one.iterations) == one.protocol.iterations for one in self.protocols)


def summarise(run: Run) -> Results:
    protocols = run.settings.protocols
    reference = protocols.index(max(protocols))
    own = [
        {name: _classifier(run, part, name) for name in run.settings.classifiers} for part in run.iterations
    ]
    results = []
    for protocol, part, classifiers in zip(protocols, run.iterations, own, strict=True):
        related = {
            name: replace(
                one,
                output_limits=own[reference][name].output_limits,
                sigma_ratio=float(stats.ratio(one.mean_sigma, own[reference][name].mean_sigma)),
            )
            for name, one in classifiers.items()
        }
        aucs = [one.aucs for one in related.values()]
        difference = stats.mean_estimate(aucs[0] - aucs[1]) if len(aucs) > 1 else stats.UNDEFINED
        results.append(ProtocolResults(protocol, part, related, difference))
    return Results(run, tuple(results), reference)


def with_thresholds(run: Run, thresholds: Mapping[str, float]) -> Results:
    """The same run, with its crossings counted at other decision thresholds."""
    return summarise(replace(run, settings=replace(run.settings, thresholds=thresholds)))


def _classifier(run: Run, part: Iterations, name: str) -> ClassifierResults:
    settings, table, trials = run.settings, run.table, part.trials[name]
    tested, outputs, sizes = part.tested.astype(np.intp), trials.outputs, part.test_sizes
    if (unfitted := np.isnan(outputs)).any():
        sizes = sizes - stats.count_in_sets(unfitted, sizes)
        tested, outputs = tested[~unfitted], outputs[~unfitted]
    is_cancer = table.malignant[tested]
    cancers = stats.count_in_sets(is_cancer, sizes)
    cancer_outputs, benign_outputs = outputs[is_cancer], outputs[~is_cancer]

    def hold(threshold: float) -> Operating:
        found = stats.share_positive(cancer_outputs, cancers, threshold)
        cleared = 1 - stats.share_positive(benign_outputs, sizes - cancers, threshold)
        return Operating(found, cleared, stats.median_estimate(found), stats.median_estimate(cleared))

    for_sensitivity = stats.median_estimate(trials.sensitivity_threshold)
    for_specificity = stats.median_estimate(trials.specificity_threshold)
    sensitive, specific = hold(for_sensitivity.value), hold(for_specificity.value)
    threshold = settings.thresholds.get(name, for_sensitivity.value)
    tests, mean, sigma = stats.case_moments(tested, outputs, len(table.cases))
    blocks = stats.profile(
        mean, sigma, table.malignant, settings.block_size or stats.default_block_size(len(mean))
    )
    best = min(blocks, key=lambda block: block.mean_sigma, default=None)
    best_output = (best.low + best.high) / 2 if best else np.nan
    aucs = stats.auc_632plus(trials.apparent_auc, trials.test_auc)
    mean_sigma, sd_sigma = stats.mean_and_sd(sigma)
    return ClassifierResults(
        aucs=aucs,
        auc=stats.mean_estimate(aucs),
        test_auc=stats.mean_and_sd(trials.test_auc)[0],
        running_auc=stats.running_mean(aucs),
        tests=tests,
        mean=mean,
        sigma=sigma,
        crossing=stats.crossing_share(tested, outputs, tests, threshold),
        mean_sigma=mean_sigma,
        sd_sigma=sd_sigma,
        decision_threshold=threshold,
        at_sensitivity=Target(
            for_sensitivity,
            sensitive,
            stats.envelope(sensitive.sensitivities, sensitive.specificities, settings.sensitivity),
        ),
        at_specificity=Target(
            for_specificity,
            specific,
            stats.envelope(specific.specificities, specific.sensitivities, settings.specificity),
        ),
        profile=blocks,
        best_output=best_output,
        at_best=hold(best_output),
        output_limits=stats.median_estimate(mean)[1:],
    )
