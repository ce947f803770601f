"""These parts of `repeatability.py` run in processes of their own. Each prints its result as JSON.

They share a folder: `views.csv` (case from 0, label, features), and the raw arrays `malignant` (int32),
`draws` (int32, iterations × cases: −1 not in the sample, 0 a test case, else its multiplicity) and `outputs`.
"""

import io
import json
import shutil
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np


def prepare(table, folder, name, share):
    """Write the table, and the first draws of the paper's protocols."""
    from sonocadx.engine.repeatability.bootstrap import Draws
    from sonocadx.engine.repeatability.checks import paper_protocols
    from sonocadx.engine.study.runs import Settings
    from sonocadx.engine.tables.features import read_features

    folder = Path(folder)
    shutil.copy(table, folder / "table.csv")
    table = read_features(Path(table))
    protocols = paper_protocols(len(table.cases))
    sizes = [max(2, round(float(share) * protocol.iterations)) for protocol in protocols]
    drawer = Draws(table, Settings(protocols=protocols))
    draws = [drawer.draw(protocol, slice(0, size)) for protocol, size in zip(protocols, sizes, strict=True)]
    case = np.repeat(np.arange(len(table.cases)), np.diff(table.starts))
    np.savetxt(
        folder / "views.csv", np.column_stack([case, table.malignant[case], table.values]), delimiter=","
    )
    table.malignant.astype(np.int32).tofile(folder / "malignant")
    np.vstack(draws).tofile(folder / "draws")
    np.array(sizes).tofile(folder / "sizes")
    return len(table.cases), sizes[0], sum(sizes), sum(protocol.iterations for protocol in protocols)


def ours(folder, name):
    """Do what the peers do for each draw. Ours also finds the thresholds of each test set."""
    from sonocadx.engine.repeatability.bootstrap import Bootstrap, Task
    from sonocadx.engine.repeatability.checks import paper_protocols
    from sonocadx.engine.study.runs import Settings
    from sonocadx.engine.tables.features import read_features

    folder = Path(folder)
    table = read_features(folder / "table.csv")
    protocols, sizes = paper_protocols(len(table.cases)), np.fromfile(folder / "sizes", int)
    draws = np.fromfile(folder / "draws", np.int32).reshape(-1, len(table.cases))
    bootstrap = Bootstrap(table, Settings((name,), protocols))
    tasks = [
        Task(protocol, slice(batch.start, min(batch.stop, len(counts))), counts[batch])
        for protocol, counts in zip(protocols, np.split(draws, sizes.cumsum()[:-1]), strict=True)
        for batch in bootstrap.batches(protocol)
        if batch.start < len(counts)
    ]
    bootstrap.run(tasks[0])
    start = time.process_time()
    parts = [bootstrap.run(task) for task in tasks]
    seconds = time.process_time() - start
    outputs = np.full(draws.shape, np.nan)
    rows = np.repeat(np.arange(len(draws)), np.concatenate([part.test_sizes for part in parts]))
    tested = np.concatenate([part.tested for part in parts])
    outputs[rows, tested] = np.concatenate([part.trials[name].outputs for part in parts])
    outputs.tofile(folder / "outputs")
    return seconds


def command(repeats, *arguments):
    """Start-up is the imports and the loading of the kernels."""
    import sonocadx.engine.commands.repeatability  # noqa: F401
    from sonocadx.engine.commands.parser import run_command
    from sonocadx.engine.repeatability.warmup import warm_up
    from sonocadx.engine.stats.instability import _patient_counts

    warm_up()
    seconds = []
    for _ in range(int(repeats)):
        _patient_counts.cache_clear()  # A real command has to draw these too.
        start = np.array([time.perf_counter(), time.process_time()])
        with redirect_stdout(io.StringIO()):
            assert run_command(["repeatability", *arguments]) == 0
        seconds.append([time.perf_counter(), time.process_time()] - start)
    return np.min(seconds, axis=0).tolist()


def scikit_learn(folder, name):
    """Use the quickest solver for LDA, no checks that can be turned off, and an AUC by sorting."""
    import sklearn
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.neural_network import MLPClassifier

    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    folder = Path(folder)
    views, malignant = (
        np.loadtxt(folder / "views.csv", delimiter=","),
        np.fromfile(folder / "malignant", np.int32),
    )
    case, labels, values = views[:, 0].astype(int), views[:, 1].astype(int), views[:, 2:]
    draws, sizes = np.fromfile(folder / "draws", np.int32).reshape(-1, len(malignant)), np.bincount(case)

    def fit_and_test(counts, tested, seed):
        rows, scored = np.repeat(np.arange(len(case)), counts.clip(0)[case]), tested[case]
        x, y = values[rows], labels[rows]
        if name == "lda":
            model = LinearDiscriminantAnalysis(solver="lsqr").fit(x, y)
            scores = model.decision_function(values[scored]) - np.log(y.mean() / (1 - y.mean()))
        else:
            mean, sd = x.mean(axis=0), x.std(axis=0)
            model = MLPClassifier((5,), "tanh", solver="lbfgs", alpha=1, max_iter=1000, random_state=seed)
            scores = model.fit((x - mean) / sd, y).predict_proba((values[scored] - mean) / sd)[:, 1]
        outputs = np.where(tested, np.bincount(case[scored], scores, len(sizes)) / sizes, np.nan)
        cancers, benign = outputs[tested & (malignant == 1)], np.sort(outputs[tested & (malignant == 0)])
        wins = sum(np.searchsorted(benign, cancers, side).mean() for side in ("left", "right"))
        return outputs, wins / 2 / len(benign)

    fit_and_test(draws[0], draws[0] == 0, 0)
    start, outputs = time.process_time(), np.empty(draws.shape)
    for seed, counts in enumerate(draws):
        outputs[seed], _ = fit_and_test(counts, counts == 0, seed)
        if not (sample := counts >= 0).all():  # .632+ needs the subset's apparent AUC.
            fit_and_test(sample.astype(int), sample, seed)
    seconds = time.process_time() - start
    outputs.tofile(folder / "outputs")
    return seconds


if __name__ == "__main__":
    parts = {part.__name__: part for part in (prepare, ours, command, scikit_learn)}
    print(json.dumps(parts[sys.argv[1]](*sys.argv[2:])))
