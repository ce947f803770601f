"""These are the tables of the readers' performance."""

from sonocadx.engine.performance.run import CancerRate, Measures, Performance
from sonocadx.engine.performance.settings import ATLAS
from sonocadx.engine.render.table import TextTable, explained, interval, percent_interval, whole
from sonocadx.engine.results.aucs import why_undefined

_RATE_HEADER = ["Category", "Answers", "Cancers", "Cancer rate (95 %)", "Atlas's range", "Against the range"]


def accuracy_table(found: Performance, note: str) -> TextTable:
    def cells(measures: Measures) -> list[str]:
        auc, *shares = measures
        return [*map(percent_interval, shares), interval(auc)]

    rows = [
        [str(judged.calls.reading), whole(judged.calls.judged.sum()), *cells(judged.measures)]
        for judged in found.readings
    ]
    if len(found.counted) > 1:
        rows.insert(0, [f"Mean of {len(found.counted)} readers", "", *cells(found.mean)])
    reasons = [measure.reason for judged in found.readings for measure in judged.measures]
    reasons += [why_undefined(judged.measures.auc) for judged in found.readings]
    header = [
        "Reading",
        "n",
        *(f"{name} (95 %)" for name in ("Sensitivity", "Specificity", "PPV", "NPV", "AUC")),
    ]
    return TextTable("The readers against the pathology", header, rows, explained(note, reasons))


def counts_table(found: Performance) -> TextTable:
    rows = [
        [
            str(calls.reading),
            *map(
                whole,
                (table.true_positives, table.false_negatives, table.false_positives, table.true_negatives),
            ),
        ]
        for calls, table, _ in found.readings
    ]
    header = ["Reading", "Cancer, biopsy", "Cancer, no biopsy", "Benign, biopsy", "Benign, no biopsy"]
    return TextTable("Each reading's calls for biopsy", header, rows)


def rate_table(found: Performance) -> TextTable:
    note = (
        "An answer is one reader's category for one lesion. A rate is clearly outside the range if its whole "
        "interval is. A study with more cancers than a clinic sees raises every rate."
    )
    return TextTable("Cancer rate in each category", _RATE_HEADER, list(map(_rate_cells, found.rates)), note)


def readings_rate_table(found: Performance) -> TextTable:
    rows = [
        [str(reading), *_rate_cells(rate)]
        for reading, rates in found.rates_of_readings.items()
        for rate in rates
    ]
    return TextTable("Cancer rate in each category, by reading", ["Reading", *_RATE_HEADER], rows)


def change_table(found: Performance) -> TextTable:
    rows = [
        [
            f"{change.first} to {change.second.session_title}",
            whole(change.lesions),
            percent_interval(change.share),
            *map(whole, change.changed),
        ]
        for change in found.changes
    ]
    if len(rows) > 1:
        totals = map(sum, zip(*(change.changed for change in found.changes), strict=True))
        decisions = sum(change.lesions for change in found.changes)
        rows.insert(0, ["All", whole(decisions), percent_interval(found.changed_share), *map(whole, totals)])
    header = [
        "Sessions",
        "n",
        "Changed (95 %)",
        "Cancer, now biopsy",
        "Benign, now spared",
        "Cancer, now missed",
        "Benign, now biopsy",
    ]
    note = explained(
        "n counts the lesions that were judged both times.", (change.share.reason for change in found.changes)
    )
    return TextTable("Biopsy decisions that changed between a reader's sessions", header, rows, note)


def against_atlas(rate: CancerRate) -> str:
    """Judge the rate as it is printed."""
    least, most = ATLAS[rate.category]
    value, low, high = (round(100 * share, 1) for share in (rate.rate.value, rate.rate.low, rate.rate.high))
    if value > most:
        return "clearly above" if low > most else "above"
    if value < least:
        return "clearly below" if high < least else "below"
    return "within"


def _rate_cells(rate: CancerRate) -> list[str]:
    least, most = ATLAS[rate.category]
    atlas = f"{least} to {most} %" if most else "about 0 %"
    return [
        f"BI-RADS {rate.category}",
        whole(rate.answers),
        whole(rate.cancers),
        percent_interval(rate.rate, 1),
        atlas,
        against_atlas(rate),
    ]
