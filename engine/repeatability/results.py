"""Every table, plot and JSON document of a run reads this one summary. NaN means undefined."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from itertools import combinations
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from sonocadx.engine.core.arrays import Counts, Floats, Indices
from sonocadx.engine.stats import repeatability as stats
from sonocadx.engine.stats.instability import patient_mean
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import patient_numbers
from sonocadx.engine.stats.repeatability import Block, Estimate
from sonocadx.engine.study.runs import PREDICTIONS, PROBABILITIES, Iterations, Protocol, Run
from sonocadx.engine.study.tally import BINS, Counted, Tally

Key = TypeVar("Key")
Value = TypeVar("Value")


def once_for_each(function: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """Keep what is derived from some results for as long as they live, since tables and figures share it."""
    kept: WeakKeyDictionary[Key, Value] = WeakKeyDictionary()

    @wraps(function)
    def remembering(results: Key) -> Value:
        if results not in kept:
            kept[results] = function(results)
        return kept[results]

    return remembering


class Operating(NamedTuple):
    """This is what one fixed threshold gives in each iteration's test set."""

    sensitivities: Floats
    specificities: Floats
    sensitivity: Estimate
    specificity: Estimate


@dataclass(frozen=True, eq=False)
class Target:
    """This is the threshold that a target sensitivity or specificity needs, and what its median gives."""

    threshold: Estimate
    held: Operating
    aim: float
    of_sensitivity: bool

    @cached_property
    def envelope(self) -> Indices:
        """Give the iterations at its corners."""
        shares = self.held.sensitivities, self.held.specificities
        aimed, other = shares if self.of_sensitivity else reversed(shares)
        return stats.envelope(aimed, other, self.aim)


@dataclass(frozen=True, eq=False)
class ClassifierResults:
    aucs: Floats
    """Of each iteration: .632+, or the test AUC for a model that was retrained elsewhere."""
    auc: Estimate
    test_aucs: Estimate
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
    histograms: Counts | None
    """Of each case's outputs, where they are not kept."""
    counted: bool
    """Whether the results at thresholds cover every iteration so far. A large run needs a second pass."""
    sigma_ratio: float = np.nan

    @property
    def thresholds(self) -> Floats:
        """List them in the order of `Counted.thresholds`."""
        targets = self.at_sensitivity.threshold.value, self.at_specificity.threshold.value
        return np.array([*targets, self.best_output, self.decision_threshold])

    @property
    def test_auc(self) -> float:
        return self.test_aucs.value

    def mean_sigma_interval(self, patients: Sequence[str]) -> Measure:
        return patient_mean(self.sigma, patient_numbers(patients))

    @property
    def output_range(self) -> float:
        return self.output_limits[1] - self.output_limits[0]

    def in_range_units(self, value: Floats | float) -> Floats:
        return stats.ratio(value, self.output_range)


@dataclass(frozen=True, eq=False)
class ProtocolResults:
    run: Run
    protocol: Protocol
    iterations: Iterations
    classifiers: Mapping[str, ClassifierResults]
    differences: Mapping[tuple[str, str], Estimate]
    """In .632+ AUC, for each pair of classifiers: the earlier minus the later."""

    @property
    def difference(self) -> Estimate:
        """Give the first classifier's AUC minus the second's."""
        return next(iter(self.differences.values()), stats.UNDEFINED)

    def outputs_of(self, classifier: str, case: int) -> Floats:
        """Give a case's outputs or, where they were not kept, values with the same histogram."""
        if self.iterations.tested.size:
            return stats.defined(self.iterations.trials[classifier].outputs[self.iterations.tested == case])
        found = self.classifiers[classifier]
        if found.histograms is None:
            return np.empty(0)
        low, width = stats.case_bins(found.mean[case], found.sigma[case], BINS)
        values = stats.values_in_bins(found.histograms[case], float(low), float(width))
        return values.clip(0, 1) if classifier in PROBABILITIES and self.run.is_stock(classifier) else values


@dataclass(frozen=True, eq=False)
class Results:
    run: Run
    protocols: tuple[ProtocolResults, ...]
    reference: int
    """The place of the protocol that gives r and that σ is compared with: the largest sample's."""

    @property
    def main(self) -> ProtocolResults:
        return self.protocols[self.reference]

    @property
    def complete(self) -> bool:
        return all(
            len(protocol.iterations) == protocol.protocol.iterations
            and all(c.counted for c in protocol.classifiers.values())
            for protocol in self.protocols
        )


def summarise(run: Run) -> Results:
    protocols = run.settings.protocols
    reference = protocols.index(max(protocols))
    own = [
        {name: _classifier(run, place, name) for name in run.settings.classifiers}
        for place in range(len(protocols))
    ]
    results = []
    for protocol, part, classifiers in zip(protocols, run.iterations, own, strict=True):
        related = {
            name: replace(
                found,
                output_limits=own[reference][name].output_limits,
                sigma_ratio=float(stats.ratio(found.mean_sigma, own[reference][name].mean_sigma)),
            )
            for name, found in classifiers.items()
        }
        differences = {
            (first, second): stats.mean_estimate(related[first].aucs - related[second].aucs)
            for first, second in combinations(related, 2)
        }
        results.append(ProtocolResults(run, protocol, part, related, differences))
    return Results(run, tuple(results), reference)


def with_thresholds(run: Run, thresholds: Mapping[str, float]) -> Results:
    """Give the same run, with its crossings counted at other decision thresholds."""
    return summarise(replace(run, settings=replace(run.settings, thresholds=thresholds)))


def _tally(run: Run, place: int, name: str) -> Tally:
    if run.tallies:
        return run.tallies[place][name]
    from sonocadx.engine.stats.tally import add_moments  # Not at the top: numba would hold up the launch.

    part, tally = run.iterations[place], Tally.nothing(len(run.table.cases))
    add_moments(tally.moments, part.tested, part.trials[name].outputs)
    return tally


def _counted(run: Run, place: int, name: str, thresholds: Floats) -> Counted:
    part = run.iterations[place]
    counted = Counted.nothing(thresholds, len(part), len(run.table.cases))
    if run.tallies:
        return run.tallies[place][name].counted or counted
    from sonocadx.engine.stats.tally import count_positives

    tests = part.test_sizes, part.tested, part.trials[name].outputs
    count_positives(counted.held, counted.above, *tests, run.table.malignant, thresholds)
    return replace(counted, done=len(part))


def _hold(counted: Counted, which: int) -> Operating:
    shares = stats.ratio(counted.held[:, :, which + 1], counted.held[:, :, 0])
    if np.isnan(counted.thresholds[which]):
        shares[:] = np.nan
    found, cleared = shares[:, 1], 1 - shares[:, 0]
    return Operating(found, cleared, stats.median_estimate(found), stats.median_estimate(cleared))


def _classifier(run: Run, place: int, name: str) -> ClassifierResults:
    settings, table, trials = run.settings, run.table, run.iterations[place].trials[name]
    for_sensitivity = stats.median_estimate(trials.sensitivity_threshold)
    for_specificity = stats.median_estimate(trials.specificity_threshold)
    threshold = settings.thresholds.get(name, for_sensitivity.value)
    tests, mean, sigma = stats.case_moments(_tally(run, place, name).moments)
    blocks = stats.profile(
        mean, sigma, table.malignant, settings.block_size or stats.default_block_size(len(mean))
    )
    best = min(blocks, key=lambda block: block.mean_sigma, default=None)
    best_output = (best.low + best.high) / 2 if best else np.nan
    thresholds = np.array([for_sensitivity.value, for_specificity.value, best_output, threshold])
    counted = _counted(run, place, name, thresholds)
    whole = counted.done == len(trials.test_auc) and np.array_equal(counted.thresholds, thresholds, True)
    known = whole and not np.isnan(threshold)
    aucs = trials.test_auc
    if run.info.source != PREDICTIONS:
        aucs = stats.auc_632plus(trials.apparent_auc, trials.test_auc)
    mean_sigma, sd_sigma = stats.mean_and_sd(sigma)
    return ClassifierResults(
        aucs=aucs,
        auc=stats.mean_estimate(aucs),
        test_aucs=stats.mean_estimate(trials.test_auc),
        running_auc=stats.running_mean(aucs),
        tests=tests,
        mean=mean,
        sigma=sigma,
        crossing=stats.crossing_share(counted.above, tests) if known else np.full(len(tests), np.nan),
        mean_sigma=mean_sigma,
        sd_sigma=sd_sigma,
        decision_threshold=threshold,
        at_sensitivity=Target(for_sensitivity, _hold(counted, 0), settings.sensitivity, True),
        at_specificity=Target(for_specificity, _hold(counted, 1), settings.specificity, False),
        profile=blocks,
        best_output=best_output,
        at_best=_hold(counted, 2),
        output_limits=stats.median_estimate(mean)[1:],
        histograms=counted.histograms if counted.histograms.size else None,
        counted=whole,
    )
