"""Times the paper's experiment side by side with scikit-learn and R, on the 1,251-lesion reference table.

    python benchmarks/repeatability.py [--share 1] [--repeats 3] [--no-cores]

Ours is the whole command for all 5,000 iterations, from reading the table to printing the results. The peers
are timed on their loops alone, over the first part of the same draws of each protocol. Each runs on one core,
in a process of its own, and is timed by the processor time that it takes.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

HERE = Path(__file__).parent
TABLE = HERE.parent / "tests" / "reference" / "features_large.csv"
SHARES = {"lda": 0.5, "bnn": 0.08}
PEERS = {"lda": ("LinearDiscriminantAnalysis", "MASS::lda"), "bnn": ("MLPClassifier", "nnet")}
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def child(*command):
    """What it printed, as JSON, and its peak memory in MB."""
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, env=os.environ | ONE_THREAD)
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return json.loads(printed), usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def contender(*arguments):
    return child(sys.executable, HERE / "contenders.py", *arguments)


def command(table, classifiers, jobs, repeats, *flags):
    """The least wall and processor seconds of `sonocadx repeatability`, and the peak memory."""
    seconds, peak = contender(
        "command", repeats, table, f"--classifiers={classifiers}", f"--jobs={jobs}", *flags
    )
    return *seconds, peak


def accuracy(folder, cases, iterations):
    """The mean test AUC and mean σ of the full sample's protocol, from the outputs that a contender left."""
    outputs = np.fromfile(folder / "outputs", count=iterations * cases).reshape(iterations, cases)
    malignant = np.fromfile(folder / "malignant", np.int32) > 0
    pairs = ((row[malignant & ~np.isnan(row)], row[~malignant & ~np.isnan(row)]) for row in outputs)
    auc = np.mean([(np.sign(cancers[:, None] - benign).mean() + 1) / 2 for cancers, benign in pairs])
    often = np.sum(~np.isnan(outputs), axis=0) > 1
    return auc, np.nanstd(outputs[:, often], axis=0, ddof=1).mean()


def has_r():
    check = ["Rscript", "-e", "library(MASS); library(nnet)"]
    return shutil.which("Rscript") and subprocess.run(check, capture_output=True).returncode == 0


def compare(name, folder, share, repeats):
    (cases, first, drawn, total), _ = contender("prepare", TABLE, folder, name, share)
    _, seconds, peak = command(TABLE, name, 1, repeats)
    rows = {f"sonocadx {name}": (total, seconds / total, peak, *accuracy(folder, cases, first))}
    loops = [(sys.executable, HERE / "contenders.py", "scikit_learn"), ("Rscript", HERE / "contenders.R")]
    for peer, loop in list(zip(PEERS[name], loops, strict=True))[: 2 if has_r() else 1]:
        seconds, peak = child(*loop, folder, name)
        rows[peer] = drawn, seconds / drawn, peak, *accuracy(folder, cases, first)
    ours, *others = (row[1] for row in rows.values())
    for title, (iterations, each, peak, auc, sigma) in rows.items():
        print(
            f"{title:26} {iterations:10} {each * 1e6:9.1f} {each / ours:6.1f} "
            f"{peak:7.0f} {auc:8.4f} {sigma:7.4f}"
        )
    print(f"  {min(others) / ours:.0f} times the fastest peer. AUC and σ are of the first {first} draws.\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="scales the number of the peers' iterations")
    parser.add_argument("--repeats", type=int, default=3, help="of our command, of which the best counts")
    parser.add_argument("--no-cores", action="store_true", help="leave out two cores against one")
    options = parser.parse_args()
    print(f"{'':26} iterations   µs each  ratio peak MB test AUC  mean σ")
    with TemporaryDirectory() as folder:
        for name, share in SHARES.items():
            compare(name, Path(folder), min(1, share * options.share), options.repeats)
    if not options.no_cores:
        one, two = (command(TABLE, "lda,bnn", jobs, options.repeats)[0] for jobs in (1, 2))
        print(
            f"The whole experiment: {one:.2f} s on one core, {two:.2f} s on two, "
            f"{one / two:.2f} times as fast."
        )


if __name__ == "__main__":
    main()
