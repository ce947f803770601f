"""These functions say how many lesions it takes to measure a fixed model precisely (after Riley et al. 2021).

Each takes the width that a 95 % interval should have, and the share of cancers among the lesions.
"""

from math import asinh, ceil, log, sqrt

import numpy as np
from scipy.special import expit, ndtri

from sonocadx.engine.stats.measure import Z_95

_FEWEST, _MOST = 4, 1e12


def for_auc(auc: float, prevalence: float, width: float) -> int:
    """Solve Newcombe's variance of the empirical AUC, which assumes no distribution of the scores."""

    def excess(n: float) -> float:
        pairs = 1 + (n / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))
        variance = auc * (1 - auc) * pairs / (n**2 * prevalence * (1 - prevalence))
        return 2 * Z_95 * sqrt(variance) - width

    from scipy.optimize import brentq  # It would slow the start of every analysis.

    return ceil(brentq(excess, _FEWEST, _MOST)) if excess(_FEWEST) > 0 else _FEWEST


def for_sensitivity(sensitivity: float, prevalence: float, width: float) -> int:
    cancers = sensitivity * (1 - sensitivity) * (2 * Z_95 / width) ** 2
    return ceil(cancers / prevalence)


def for_observed_over_expected(prevalence: float, width: float) -> int:
    """The interval lies around 1, and is symmetric in the logarithm."""
    se = asinh(width / 2) / Z_95
    return ceil((1 - prevalence) / (prevalence * se**2))


def for_calibration_slope(auc: float, prevalence: float, width: float) -> int:
    """Take the model as calibrated, with log odds that are normal in each class and equally spread."""
    separation = sqrt(2) * float(ndtri(auc))
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    centres = log(prevalence / (1 - prevalence)) + np.array([[1], [-1]]) * separation**2 / 2
    log_odds = centres + separation * nodes
    shares = np.array([[prevalence], [1 - prevalence]]) * weights / weights.sum()
    information = shares * expit(log_odds) * expit(-log_odds)
    centre = (information * log_odds).sum() / information.sum()
    return ceil((2 * Z_95 / width) ** 2 / float((information * (log_odds - centre) ** 2).sum()))
