"""This module puts a run's outputs on the risk scale, as the `Retrainings` of each classifier."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.instability.results import DRAWN_RUNS, Retrainings, are_risks
from sonocadx.engine.repeatability.results import ClassifierResults, ProtocolResults, once_for_each
from sonocadx.engine.stats.instability import CaseInstability, case_instability
from sonocadx.engine.stats.repeatability import case_bins, ratio
from sonocadx.engine.study.runs import PROBABILITIES, classifier_title
from sonocadx.engine.study.tally import BINS

_CERTAIN_LOG_ODDS = 30


class Scale(NamedTuple):
    """This turns a classifier's outputs into risks, where they can be."""

    risks: bool
    prior_log_odds: float | None = None
    """It is given if the outputs are log-likelihood ratios. Other outputs stay as they are."""

    def convert(self, outputs: Floats) -> Floats:
        if self.prior_log_odds is None:
            return outputs
        with np.errstate(over="ignore"):  # This is expit, in a third of the time.
            return np.asarray(1 / (1 + np.exp(-self.prior_log_odds - outputs)))

    def output_at(self, score: float) -> float:
        """Undo `convert`."""
        return score if self.prior_log_odds is None else float(logit(score)) - self.prior_log_odds


def risk_scale(protocol: ProtocolResults, name: str) -> Scale:
    """LDA's likelihood ratios become risks at the training prevalence, unless many are all but infinite."""
    run, means = protocol.run, protocol.classifiers[name].mean
    if not run.is_stock(name):
        return Scale(are_risks(means) and are_risks(protocol.iterations.trials[name].outputs))
    if name != "lda" or np.mean(np.abs(means) > _CERTAIN_LOG_ODDS) > 0.05:
        return Scale(name in PROBABILITIES)
    return Scale(True, float(logit(run.settings.training_prevalence or run.table.malignant.mean())))


def output_matrix(protocol: ProtocolResults, name: str, most: int | None = None) -> Floats:
    """Give iterations × cases, with NaN where a case was not tested. The run must have kept its outputs."""
    part = protocol.iterations
    sizes = part.test_sizes[:most]
    rows = np.repeat(np.arange(len(sizes)), sizes)
    outputs = np.full((len(sizes), len(protocol.run.table.cases)), np.nan)
    outputs[rows, part.tested[: len(rows)]] = part.trials[name].outputs[: len(rows)]
    return outputs


@once_for_each
def retrainings(protocol: ProtocolResults) -> dict[str, Retrainings]:
    return {name: _retrainings(protocol, name) for name in protocol.classifiers}


def _retrainings(protocol: ProtocolResults, name: str) -> Retrainings:
    run = protocol.run
    found, scale = protocol.classifiers[name], risk_scale(protocol, name)
    threshold = float(scale.convert(np.array(found.decision_threshold)))
    if run.tallies:
        drawn, per_case = np.empty((0, len(run.table.cases))), _from_histograms(found, scale)
    else:
        from sonocadx.engine.stats.tally import outputs_by_case  # numba would hold up the launch.

        part = protocol.iterations
        scores = outputs_by_case(part.tested, scale.convert(part.trials[name].outputs), len(run.table.cases))
        per_case = case_instability(scores.T, threshold, run.original)
        drawn = scale.convert(output_matrix(protocol, name, DRAWN_RUNS))
    if run.original is None:
        # The same count, but made before any rounding on the way to a risk.
        per_case = per_case._replace(crossing=found.crossing)
    return Retrainings(
        model=classifier_title(name),
        cases=run.table.cases,
        patients=run.table.patients,
        malignant=run.table.malignant,
        threshold=threshold,
        risks=scale.risks,
        per_case=per_case,
        drawn=drawn,
    )


def _from_histograms(found: ClassifierResults, scale: Scale) -> CaseInstability:
    """Approximate from the middles of each case's bins, for a run that kept no outputs."""
    counts = np.zeros((len(found.mean), BINS)) if found.histograms is None else found.histograms
    start, width = case_bins(found.mean, found.sigma, BINS)
    shares = ratio(counts, counts.sum(axis=1, keepdims=True))
    middles = scale.convert(start[:, None] + width[:, None] * (np.arange(BINS) + 0.5))
    middles = middles.clip(0, 1) if scale.risks else middles
    middles[np.isnan(shares)] = np.nan  # The bins are not yet counted.
    cases, reached = np.arange(len(counts)), shares.cumsum(axis=1)
    low, median, high = (middles[cases, np.argmax(reached >= level, axis=1)] for level in (0.025, 0.5, 0.975))
    mean = (shares * middles).sum(axis=1)
    sigma = np.sqrt((shares * (middles - mean[:, None]) ** 2).sum(axis=1))
    unchanged = scale.prior_log_odds is None
    return CaseInstability(
        runs=found.tests,
        reference=np.where(np.isnan(median), scale.convert(found.mean), median),
        mean=found.mean if unchanged else mean,
        sigma=found.sigma if unchanged else np.where(found.tests > 1, sigma, np.nan),
        mape=(shares * np.abs(middles - median[:, None])).sum(axis=1),
        crossing=found.crossing,
        low=low,
        high=high,
    )
