"""The observer study's tables of what the descriptors do to the diagnosis."""

from collections.abc import Sequence

import numpy as np

from sonocadx.engine.agreement import roc
from sonocadx.engine.agreement.bayes import WITH_AGE, WITHOUT_AGE, Changes, Scored
from sonocadx.engine.agreement.results import Agreement, Pair
from sonocadx.engine.agreement.roc import explained, with_interval
from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.render.table import UNDEFINED, TextTable, interval, number
from sonocadx.engine.stats.icc import HEADLINE
from sonocadx.engine.stats.repeatability import mean_and_sd

AGES = {WITHOUT_AGE: "without age", WITH_AGE: "with age"}
FULL_SHADE = 0.05
SCORES = ("Bayes", "Bayes with age", "Own category", "Own likelihood")


def scores(results: Agreement) -> list[tuple[int, str, Scored]]:
    """Each reading's classifiers, then the reader's own judgements: the rows of `auc_table`."""
    found = []
    for at, one in enumerate(results.diagnoses):
        found += [(at, name, scored) for name, scored in zip(SCORES, one.bayes, strict=False)]
        found += [(at, f"Own {name}", scored) for name, scored in one.own.items()]
    return found


def auc_table(results: Agreement) -> TextTable:
    found = scores(results)
    rows = [[str(results.answers.readings[at]), name, *roc.auc_cells(scored)] for at, name, scored in found]
    note = (
        f"Of {count_of(len(results.answers.cases), 'lesion')}, n leaves out those with no pathology, "
        "not read, or given no such judgement. Leaving one out makes the classifier's AUC slightly low."
    )
    reasons = roc.auc_reasons(scored for *_, scored in found)
    return TextTable(
        "Area under the ROC curve", ["Reading", "Score", *roc.AUC_HEADER], rows, explained(note, reasons)
    )


def contrast_table(results: Agreement, age: bool) -> TextTable:
    rows = []
    for pair in results.pairs:
        one = pair.contrasts[age]
        rows.append([pair.title, *roc.comparison_cells(one.delong), interval(one.limits, 2)])
    note = (
        "First minus second, on the lesions with a probability in both. DeLong's p is not adjusted for the "
        "number of pairs. Bias is the mean difference in probability, with its 95 % limits of agreement."
    )
    note = explained(note, (pair.contrasts[age].delong.reason for pair in results.pairs))
    header = ["Readings", *roc.COMPARISON_HEADER, "Bias (limits)"]
    return TextTable(f"One reading against another, {AGES[age]}", header, rows, note)


def icc_table(results: Agreement) -> TextTable:
    rows, counts = [], []
    for group in results.groups:
        plain = group.icc[WITHOUT_AGE]
        forms = sorted(plain.forms, key=lambda form: form != HEADLINE)
        rows += [
            [group.title, form, str(plain.cases), *(with_interval(one.forms[form]) for one in group.icc)]
            for form in forms
        ]
        if 1 < plain.readings < len(group.readings):
            counts.append(
                f" {group.title}: {plain.readings} of {len(group.readings)} readings have a classifier."
            )
    note = (
        f"{HEADLINE}, single-measure absolute agreement, is the one to quote. "
        "n leaves out the lesions that lack a probability in any of the readings." + "".join(counts)
    )
    reasons = (
        measure.reason for group in results.groups for one in group.icc for measure in one.forms.values()
    )
    header = ["Readings", "Form", "n", "Without age (95 %)", "With age (95 %)"]
    return TextTable("Intraclass correlation of the probabilities", header, rows, explained(note, reasons))


def transfer_table(results: Agreement, age: bool) -> TextTable:
    """A row for each reading trained on so far."""
    names = list(map(str, results.answers.readings))
    rows = [
        [name, *(number(results.transfers[taught, at][age].value) for at in range(len(names)))]
        for taught, name in enumerate(names)
        if (taught, 0) in results.transfers
    ]
    note = (
        "A lesion is always left out of its own training. Read down a column: the diagonal is the retrained "
        "classifier, and the other cells show what the same answers lose without retraining."
    )
    title = f"AUC {AGES[age]}, trained on one reading (row) and tested on another (column)"
    return TextTable(
        title,
        ["Trained on", *names],
        rows,
        explained(note, (one[age].reason for one in results.transfers.values())),
    )


def flip_ranking(results: Agreement, pairs: Sequence[Pair]) -> list[int]:
    """The descriptors, from the one that flips most decisions."""
    flips = np.zeros(len(results.answers.descriptors), int)
    for pair in pairs:
        flips += pair.changes.flips.sum(axis=0) if pair.changes else 0
    return [int(at) for at in np.argsort(-flips, kind="stable")]


def flips_table(results: Agreement, pairs: Sequence[Pair]) -> TextTable:
    found = [pair.changes for pair in pairs if pair.changes]
    title = "Decisions flipped by each descriptor, " + (
        pairs[0].title if len(pairs) == 1 else "over all pairs"
    )
    header = ["Descriptor", "Changed", "Flipped", "To positive", "To negative", "Mean move"]
    if not found:
        return TextTable(
            title, header, [], f"{UNDEFINED.capitalize()}: it takes two readings that each have a classifier."
        )
    changed, moves, flips = (
        np.vstack([getattr(one, name) for one in found]) for name in ("changed", "moves", "flips")
    )
    rows = []
    for at in flip_ranking(results, pairs):
        move, flipped = moves[:, at], flips[:, at]
        counts = (changed[:, at], flipped, flipped & (move > 0), flipped & (move < 0))
        mean = number(mean_and_sd(abs(move[changed[:, at]]))[0]) if changed[:, at].any() else ""
        rows.append([results.answers.descriptors[at].title, *(str(one.sum()) for one in counts), mean])
    total, crossed = sum(one.n for one in found), sum(one.crossed.sum() for one in found)
    note = (
        "The first reading's classifier, without age, is given one answer of the second. "
        f"The threshold is {results.threshold:.3f}, {results.threshold_origin}. "
        f"Of {count_of(total, 'decision')} on lesions that both read and whose pathology is known, "
        f"{crossed} flip with all the answers replaced, "
        f"and {sum(one.crossed_retrained for one in found)} if the classifier is retrained too."
    )
    return TextTable(title, header, rows, note)


def changes_table(results: Agreement, pair: Pair, most: int | None = None) -> TextTable:
    """A row for each lesion whose answers changed, those that cross the threshold first."""
    header = ["Lesion", "Pathology", "Before", "After", "Crosses", "Each change alone (* crosses)"]
    one = pair.changes
    rows = [_change_cells(results, one, row) for row in range(len(one.cases))[:most]] if one else []
    return TextTable(f"Lesions whose answers changed, {pair.title}", header, rows)


def _change_cells(results: Agreement, one: Changes, row: int) -> list[str]:
    answers, case = results.answers, one.cases[row]
    moved = [
        f"{answers.descriptors[at].title} {one.moves[row, at]:+z.2f}" + "*" * bool(one.flips[row, at])
        for at in np.argsort(-abs(one.moves[row]), kind="stable")
        if one.changed[row, at]
    ]
    crosses = ("up" if one.after[row] > one.before[row] else "down") * bool(one.crossed[row])
    probabilities = number(one.before[row]), number(one.after[row])
    return [
        answers.cases[case],
        answers.truth[case].pathology.value,
        *probabilities,
        crosses,
        ", ".join(moved),
    ]


def transfer_shades(results: Agreement, age: bool) -> Floats:
    """What each AUC of `transfer_table` gains over the retrained classifier, in units of `FULL_SHADE`."""
    gains = [
        one[age].value - results.diagnoses[at].bayes[age].auc.value
        for (_, at), one in results.transfers.items()
    ]
    return np.array(np.divide(gains, FULL_SHADE), float).reshape(-1, len(results.answers.readings))
