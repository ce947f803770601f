"""This is the Bayesian network straight from its definition: float64, SciPy's BFGS, repeated rows."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from sonocadx.engine.classifiers.bnn import Bnn
from sonocadx.engine.repeatability.bootstrap import Bootstrap
from sonocadx.engine.stats.resampling import iteration_keys
from sonocadx.engine.study.runs import Protocol, Settings
from sonocadx.engine.tables.features import read_features


def forward(weights, inputs):
    hidden = np.tanh(inputs @ weights[:-6].reshape(5, -1).T)
    return hidden, weights[-6] + hidden @ weights[-5:]


def jacobian(weights, inputs, hidden):
    inner = ((1 - hidden**2) * weights[-5:])[:, :, None] * inputs[:, None, :]
    return np.column_stack([inner.reshape(len(inputs), -1), np.ones(len(inputs)), hidden])


def objective(weights, inputs, labels, alpha):
    hidden, logit = forward(weights, inputs)
    cost = np.sum(np.logaddexp(0, logit) - labels * logit) + alpha * weights @ weights / 2
    return cost, (expit(logit) - labels) @ jacobian(weights, inputs, hidden) + alpha * weights


def gauss_newton(weights, inputs):
    hidden, logit = forward(weights, inputs)
    slopes = jacobian(weights, inputs, hidden)
    return slopes.T * (expit(logit) * expit(-logit)) @ slopes


def training_rows(table, counts):
    """Give all views standardised, with a column of ones; then the training set's, and its labels."""
    views = np.diff(table.starts)
    rows = np.repeat(np.arange(len(table.values)), np.repeat(np.maximum(counts, 0), views))
    standard = (table.values - table.values[rows].mean(axis=0)) / table.values[rows].std(axis=0)
    everything = np.column_stack([np.ones(len(standard)), standard])
    return everything, everything[rows], np.repeat(table.malignant, views)[rows]


def case_outputs(table, counts, weights):
    everything, inputs, labels = training_rows(table, counts)
    alpha = 1.0
    for _ in range(11):
        weights = minimize(objective, weights, (inputs, labels, alpha), "BFGS", True, tol=1e-6).x
        eigenvalues = np.linalg.eigvalsh(gauss_newton(weights, inputs))
        previous, alpha = alpha, np.sum(eigenvalues / (eigenvalues + alpha)) / (weights @ weights)
        if abs(alpha - previous) < 0.05 * previous or alpha > 1e6:
            break
    return np.add.reduceat(expit(forward(weights, everything)[1]), table.starts[:-1]) / np.diff(table.starts)


def both(path, iterations):
    """Give the test AUC and mean σ of the fast network, and of this one from the same draws and starts."""
    table = read_features(path)
    protocol, net, keys = (
        Protocol(len(table.cases), iterations),
        Bnn(table),
        iteration_keys("starts", iterations),
    )
    counts = Bootstrap(table, Settings(protocols=(protocol,))).draw(protocol, slice(0, iterations))
    plain = [case_outputs(table, *pair) for pair in zip(counts, net.initial_weights(keys), strict=True)]
    for outputs in (net.outputs(counts, keys), plain):
        aucs = [
            roc_auc_score(table.malignant[c == 0], o[c == 0]) for c, o in zip(counts, outputs, strict=True)
        ]
        yield np.mean(aucs), np.nanstd(np.where(counts == 0, outputs, np.nan), axis=0, ddof=1).mean()
