"""`sonocadx roc`."""

from argparse import ArgumentParser, Namespace
from itertools import combinations
from pathlib import Path

from sonocadx.engine.agreement import roc
from sonocadx.engine.agreement.bayes import Scored
from sonocadx.engine.commands.console import Output, warn
from sonocadx.engine.core.wording import NOTICE, SIMULATED, count_of
from sonocadx.engine.render.json_values import nan_to_null
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.stats.delong import compare_aucs
from sonocadx.engine.tables.scores import read_scores


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("scores", type=Path, metavar="SCORES.csv", help="case, label, then scores")


def run(options: Namespace) -> Output:
    columns, malignant, notes, simulated = read_scores(options.scores)
    warn(*notes)
    scores = {name: Scored.of(values, malignant) for name, values in columns.items()}
    pairs = {(a, b): compare_aucs(columns[a], columns[b], malignant) for a, b in combinations(columns, 2)}
    tables = [
        TextTable(
            f"{SIMULATED} · " * simulated
            + f"{count_of(len(malignant), 'case')} ({malignant.sum()} malignant)",
            ["Score", *roc.AUC_HEADER],
            [[name, *roc.auc_cells(one)] for name, one in scores.items()],
            roc.explained("A higher score means more suspicious.", roc.auc_reasons(scores.values())),
        ),
        TextTable(
            "DeLong's paired test, first minus second",
            ["First", "Second", *roc.COMPARISON_HEADER],
            [[*names, *roc.comparison_cells(one)] for names, one in pairs.items()],
            roc.explained(
                "p is not adjusted for the number of pairs.", (one.reason for one in pairs.values())
            ),
        ),
    ]
    document = {
        "simulated": simulated,
        "notes": notes,
        "scores": {name: roc.estimate(one.auc) for name, one in scores.items()},
        "comparisons": [
            {"first": a, "second": b, "n": one.n, "difference": one.difference.value, "p": one.p}
            | ({"reason": one.reason} if one.reason else {})
            for (a, b), one in pairs.items()
        ],
    }
    text = "\n\n".join([*(str(table) for table in tables if table.rows), NOTICE])
    return Output(nan_to_null(document), text)
