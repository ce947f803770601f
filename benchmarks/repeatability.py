"""This times the paper's experiment beside scikit-learn and R, on the 1,251-lesion reference table.

    python benchmarks/repeatability.py [--share 1] [--rounds 3] [--no-cores]

Every contender is timed in the same way: by the processor time of its loop, on one thread, in a process of
its own, over the same first draws of each protocol. They take turns, and each counts by its best round. Our
whole command is timed too, from reading the table to printing the results of all 5,000 iterations.
"""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import timed

HERE = Path(__file__).parent
TABLE = HERE.parent / "tests" / "reference" / "features_large.csv"
SHARES = {"lda": 0.5, "bnn": 0.08}
PEERS = {"lda": ("LinearDiscriminantAnalysis", "MASS::lda"), "bnn": ("MLPClassifier", "nnet")}
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def child(*command):
    """Give what it printed, as JSON, and its peak memory in MB."""
    taken = timed(*command, **ONE_THREAD)
    return json.loads(taken.printed), taken.peak_mb


def contender(*arguments):
    return child(sys.executable, HERE / "contenders.py", *arguments)


def command(table, classifiers, jobs, repeats, *flags):
    """Give the least wall and processor seconds of `sonocadx repeatability`, and the peak memory."""
    seconds, peak = contender(
        "command", repeats, table, f"--classifiers={classifiers}", f"--jobs={jobs}", *flags
    )
    return *seconds, peak


def accuracy(folder, cases, iterations):
    """Give the mean test AUC and mean σ of the full sample's protocol, from a contender's outputs."""
    outputs = np.fromfile(folder / "outputs", count=iterations * cases).reshape(iterations, cases)
    malignant = np.fromfile(folder / "malignant", np.int32) > 0
    pairs = ((row[malignant & ~np.isnan(row)], row[~malignant & ~np.isnan(row)]) for row in outputs)
    auc = np.mean([(np.sign(cancers[:, None] - benign).mean() + 1) / 2 for cancers, benign in pairs])
    often = np.sum(~np.isnan(outputs), axis=0) > 1
    return auc, np.nanstd(outputs[:, often], axis=0, ddof=1).mean()


def has_r():
    check = ["Rscript", "-e", "library(MASS); library(nnet)"]
    return shutil.which("Rscript") and subprocess.run(check, capture_output=True).returncode == 0


def compare(name, folder, share, rounds):
    (cases, first, drawn, total), _ = contender("prepare", TABLE, folder, name, share)
    python = sys.executable, HERE / "contenders.py"
    loops = {f"sonocadx {name}": (*python, "ours"), PEERS[name][0]: (*python, "scikit_learn")}
    if has_r():
        loops[PEERS[name][1]] = "Rscript", HERE / "contenders.R"
    each, rest = dict.fromkeys(loops, np.inf), {}
    for _ in range(rounds):
        for title, loop in loops.items():
            seconds, peak = child(*loop, folder, name)
            each[title], rest[title] = (
                min(each[title], seconds / drawn),
                (peak, *accuracy(folder, cases, first)),
            )
    ours, *others = each.values()
    for title, (peak, auc, sigma) in rest.items():
        print(
            f"{title:26} {drawn:10} {each[title] * 1e6:9.1f} {each[title] / ours:6.1f} "
            f"{peak:7.0f} {auc:8.4f} {sigma:7.4f}"
        )
    whole = command(TABLE, name, 1, rounds)[1] / total
    print(
        f"  {min(others) / ours:.0f} times the fastest peer, or {min(others) / whole:.0f} times for our "
        f"whole command. AUC and σ are of the first {first} draws.\n",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="scales the number of the iterations")
    parser.add_argument("--rounds", type=int, default=3, help="of each contender, of which the best counts")
    parser.add_argument("--no-cores", action="store_true", help="leave out two cores against one")
    options = parser.parse_args()
    print(f"{'':26} iterations   µs each  ratio peak MB test AUC  mean σ")
    with TemporaryDirectory() as folder:
        for name, share in SHARES.items():
            compare(name, Path(folder), min(1, share * options.share), options.rounds)
    if not options.no_cores:
        single, both = (command(TABLE, "lda,bnn", jobs, options.rounds)[0] for jobs in (1, 2))
        print(
            f"The whole experiment: {single:.2f} s on one core, {both:.2f} s on two, "
            f"{single / both:.2f} times as fast."
        )


if __name__ == "__main__":
    main()
