"""These tables say how far the readers' caliper measurements agree."""

from sonocadx.engine.agreement.results import Agreement
from sonocadx.engine.render.table import TextTable, explained, interval, whole
from sonocadx.engine.stats.icc import HEADLINE


def size_icc_table(results: Agreement) -> TextTable:
    measured = {group.title: group.size for group in results.groups if group.size}
    rows = [[title, whole(size.cases), interval(size.forms[HEADLINE])] for title, size in measured.items()]
    note = "The size is a reading's longest measurement. n counts the lesions that all the readings measured."
    reasons = (size.forms[HEADLINE].reason for size in measured.values())
    header = ["Readings", "n", f"{HEADLINE} (95 %)"]
    return TextTable("Agreement of the readers' measurements", header, rows, explained(note, reasons))


def size_limits_table(results: Agreement) -> TextTable:
    rows = [
        [pair.title, whole(pair.size.n), interval(pair.size.limits, 1)]
        for pair in results.measured_pairs
        if pair.size
    ]
    note = "The first minus the second. About 95 % of lesions differ by an amount between the limits."
    return TextTable(
        "Limits of agreement of the sizes", ["Readings", "n", "Mean difference (limits), mm"], rows, note
    )
