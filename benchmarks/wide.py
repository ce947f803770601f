"""This times LDA and ridge regression on a wide table, beside a scikit-learn loop with its quickest solver.

    python benchmarks/wide.py [--cases 1000] [--features 384] [--iterations 200] [--rounds 3]

The table is simulated, with correlated columns. Each contender has one thread and the same draws, is timed by
processor time, and counts by its best round. Ours is the whole run, with its checks, draws and summaries.
"""

import argparse
import time
from functools import partial

import numpy as np
import sklearn
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.repeatability.bootstrap import Draws
from sonocadx.engine.repeatability.checks import shrunk_protocols
from sonocadx.engine.repeatability.run import analyse_table
from sonocadx.engine.study.runs import Protocol, Settings
from sonocadx.engine.tables.arrays import table_of


def simulated_table(cases, features):
    random = np.random.default_rng(0)
    malignant = np.arange(cases) % 3 == 0
    factors = random.normal(size=(cases, 20)) + 0.35 * malignant[:, None]
    values = factors @ random.normal(size=(20, features)) / 3 + random.normal(size=(cases, features))
    return table_of(values, malignant, None, None)[0]


def peers(classifier, table, shrunk):
    if classifier == "lda":
        solvers = ("lsqr",) if shrunk else ("lsqr", "svd")
        shrinkage = "auto" if shrunk else None
        return {solver: LinearDiscriminantAnalysis(solver, shrinkage) for solver in solvers}
    regression = partial(LogisticRegression, C=4 / len(table.names), max_iter=1000)
    return {
        solver: make_pipeline(StandardScaler(), regression(solver=solver))
        for solver in ("lbfgs", "newton-cg")
    }


def peer_loop(model, table, draws):
    aucs = []
    for counts in draws:
        training, tested = np.repeat(np.arange(len(counts)), counts), counts == 0
        scores = model.fit(table.values[training], table.malignant[training]).decision_function(
            table.values[tested]
        )
        cancers, benign = scores[table.malignant[tested]], np.sort(scores[~table.malignant[tested]])
        aucs.append(benign.searchsorted(cancers).mean() / len(benign))
    return np.mean(aucs)


def our_run(table, settings):
    (found,) = finish(analyse_table(table, settings, 1)).main.classifiers.values()
    return found.test_auc


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, usual in (("cases", 1000), ("features", 384), ("iterations", 200), ("rounds", 3)):
        parser.add_argument(f"--{name}", type=int, default=usual)
    options = parser.parse_args()
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    table, protocol = (
        simulated_table(options.cases, options.features),
        Protocol(options.cases, options.iterations),
    )
    print(f"{'':20} ms each  times ours  test AUC")
    for classifier in ("lda", "ridge"):
        settings = Settings((classifier,), (protocol,))
        draws = Draws(table, settings).draw(protocol, slice(0, protocol.iterations))
        loops = {f"sonocadx {classifier}": partial(our_run, table, settings)}
        for solver, model in peers(classifier, table, bool(shrunk_protocols(table, settings))).items():
            loops[f"  scikit-learn {solver}"] = partial(peer_loop, model, table, draws)
        seconds, aucs = dict.fromkeys(loops, np.inf), {}
        for _ in range(options.rounds):
            for title, loop in loops.items():
                start, aucs[title] = time.process_time(), loop()
                seconds[title] = min(seconds[title], time.process_time() - start)
        ours = next(iter(seconds.values()))
        for title, taken in seconds.items():
            print(
                f"{title:24} {1000 * taken / len(draws):7.2f} {taken / ours:7.1f} {aucs[title]:9.4f}",
                flush=True,
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
