"""This times `sonocadx repeatability` at 1, 10 and 100 times 1,251 lesions, and gives its peak memory.

    python benchmarks/growth.py [--times 1 10 100] [--bnn-share 0.1] [--jobs 2]

The larger tables are simulated: copies of the reference table, each lesion moved by a little noise. LDA runs
the paper's 5,000 iterations, and LDA with the BNN a share of them. Both print the whole JSON.
"""

import argparse
import csv
import random
from pathlib import Path
from tempfile import TemporaryDirectory

from repeatability import TABLE, command

PAPER = ((1, 1000), (1, 500), (2, 1000), (5, 2500))


def write_table(path, times):
    """Return the number of cases."""
    with TABLE.open() as source, path.open("w", newline="") as target:
        (header, *rows), noise, writer = csv.reader(source), random.Random(0), csv.writer(target)
        writer.writerow(header)
        for copy in range(times):
            shifts = {case: [noise.gauss(0, 0.1 if copy else 0) for _ in values] for case, _, *values in rows}
            for case, label, *values in rows:
                moved = (
                    f"{float(value) + shift:.4f}" for value, shift in zip(values, shifts[case], strict=True)
                )
                writer.writerow([f"simulated-{copy}-{case}", label, *moved])
    return times * len(shifts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10, 100])
    parser.add_argument("--bnn-share", type=float, default=0.1)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    print("classifiers  iterations    cases  seconds  processor s  µs a case  peak MB")
    with TemporaryDirectory() as folder:
        for times in options.times:
            cases = write_table(table := Path(folder) / "table.csv", times)
            for classifiers, share in (("lda", 1), ("lda,bnn", options.bnn_share)):
                protocols = [(cases // part, max(2, round(share * count))) for part, count in PAPER]
                flags = [f"--protocol={n}:{count}" for n, count in protocols]
                wall, processor, peak = command(table, classifiers, options.jobs, 1, "--json", *flags)
                print(
                    f"{classifiers:11} {sum(count for _, count in protocols):11,} {cases:8,} {wall:8.2f} "
                    f"{processor:12.2f} {processor / cases * 1e6:10.0f} {peak:8.0f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
