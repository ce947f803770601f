"""This sets Tables 3 to 5 of Drukker, Pesce and Giger (2010) beside ours on BUS-BRA, as Markdown.

    python benchmarks/paper_tables.py [PROJECT]

Without a project, bus-bra under SONOCADX_DATA (default: ../shared) is imported into a temporary one.
Each view is outlined from its mask's centre. Views with calipers are kept, since most have them.
"""

import os
import re
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sonocadx.engine.commands.parser import run_command
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.render.table import interval, percent_interval
from sonocadx.engine.repeatability import subgroups
from sonocadx.engine.repeatability.run import study_repeatability
from sonocadx.engine.repeatability.wording import finding, headline
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.runs import Settings

# The paper's figures, by protocol. Its LDA runs the other way, so those thresholds are negated here.
# It prints 1.93 for one end of an interval, where only −1.93 fits.
SIZES = ("1251, 1000", "1251, 500", "625, 1000", "250, 2500")
TABLE_3 = (
    ((0.85, 0.82, 0.87), (0.88, 0.86, 0.90), (0.017, 0.047)),
    ((0.85, 0.82, 0.87), (0.88, 0.86, 0.90), (0.018, 0.045)),
    ((0.84, 0.81, 0.88), (0.87, 0.83, 0.91), (-0.001, 0.055)),
    ((0.84, 0.76, 0.90), (0.85, 0.74, 0.92), (-0.062, 0.069)),
)
TABLE_4 = (
    ((-0.73, -1.21, -0.26), (0.55, 0.27, 0.94), (0.13, 0.07, 0.20), (0.36, 0.30, 0.43)),
    ((-0.77, -1.48, -0.14), (0.55, 0.16, 1.24), (0.11, 0.04, 0.23), (0.37, 0.27, 0.51)),
    ((-0.78, -2.14, 0.18), (0.61, -0.16, 1.93), (0.08, 0.004, 0.28), (0.40, 0.21, 0.63)),
)
TABLE_5 = {
    "90 % sensitivity": ((90, 80, 98), (63, 44, 74), (90, 78, 97), (66, 55, 75)),
    "90 % specificity": ((53, 40, 68), (90, 85, 94), (62, 46, 75), (90, 84, 94)),
}


def print_table(header, rows):
    """Write intervals as the paper does, to keep the tables narrow."""
    for row in (header, ["---"] * len(header), *rows):
        cells = (re.sub(r"(?<![^ (])-(?=\d)", "−", str(cell)).replace(" to ", ";") for cell in row)
        print(f"| {' | '.join(cells)} |")
    print()


def size(protocol):
    return "ours: {}, {}".format(*protocol.protocol)


def table_3(results):
    rows = []
    for protocol, published, (lda, network, (low, high)) in zip(
        results.protocols, SIZES, TABLE_3, strict=True
    ):
        ours = [interval(found.auc, 2) for found in protocol.classifiers.values()]
        rows.append(
            [size(protocol), *ours, f"{-protocol.difference.high:.3f} to {-protocol.difference.low:.3f}"]
        )
        rows.append(
            [f"paper: {published}", interval(lda, 2), interval(network, 2), f"{low:.3f} to {high:.3f}"]
        )
    print_table(("n, I", "LDA", "network", "network − LDA"), rows)


def table_4(results):
    rows = []
    for protocol, published, thresholds in zip(results.protocols[1:], SIZES[1:], TABLE_4, strict=True):
        targets = [
            target
            for found in protocol.classifiers.values()
            for target in (found.at_sensitivity, found.at_specificity)
        ]
        rows.append([size(protocol), *(interval(target.threshold, 2) for target in targets)])
        rows.append([f"paper: {published}", *(interval(threshold, 2) for threshold in thresholds)])
    print_table(
        ("n, I", "LDA, sensitivity", "LDA, specificity", "network, sensitivity", "network, specificity"), rows
    )


def table_5(results):
    rows, classifiers = [], results.protocols[1].classifiers.values()
    targets = [found.at_sensitivity for found in classifiers], [found.at_specificity for found in classifiers]
    for (aim, published), own in zip(TABLE_5.items(), targets, strict=True):
        shares = [share for target in own for share in (target.held.sensitivity, target.held.specificity)]
        rows.append([f"ours: {aim}", *(interval(share, 0, 100) for share in shares)])
        rows.append([f"paper: {aim}", *(interval(share, 0) for share in published)])
    header = (
        "threshold for",
        "LDA, sensitivity",
        "LDA, specificity",
        "network, sensitivity",
        "network, specificity",
    )
    print_table(header, rows)


def by_scanner(results):
    found, rows = subgroups.breakdown(results), []
    (lda_auc, lda_share, _), (auc, share, _) = map(subgroups.headings, ("LDA", "Neural network"))
    headings = lda_auc, auc, lda_share, share
    for subgroup in found.subgroups:
        measures = [subgroup.measures[heading] for heading in headings]
        cells = [*(interval(area, 2) for area in measures[:2]), *map(percent_interval, measures[2:])]
        rows.append([subgroup.level, f"{subgroup.lesions} ({subgroup.malignant})", *cells])
    rows.append(["p for a difference", "", *(f"{found.test(heading).p:.2g}" for heading in headings)])
    print_table(
        ("scanner", "lesions (malignant)", "AUC, LDA", "AUC, network", "unstable, LDA", "unstable, network"),
        rows,
    )


def compare(path):
    with closing(Project(path)) as project:
        results = finish(study_repeatability(Settings(keep_flagged=True, by="scanner"), project))
    print(headline(results), finding(results.main), *results.run.info.notes, "", sep="\n")
    for table in (table_3, table_4, table_5, by_scanner):
        table(results)
    for name, found in results.main.classifiers.items():
        ratios = ", ".join(
            f"{protocol.classifiers[name].sigma_ratio:.2f}" for protocol in results.protocols[2:]
        )
        print(
            f"{name}: mean σ {found.mean_sigma / found.output_range:.3f} r, times {ratios} in the smaller "
            "samples"
        )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        project_path = Path(sys.argv[1]) if sys.argv[1:] else Path(folder) / "BusBra.sonocadx"
        if not sys.argv[1:]:
            data = Path(os.environ.get("SONOCADX_DATA", "../shared")) / "bus-bra"
            run_command(["import", str(project_path), str(data)])
        compare(project_path)
