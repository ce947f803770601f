"""These are the observer study's tables of what the descriptors do to the diagnosis."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sonocadx.engine.agreement.bayes import AGES, WITH_AGE, WITHOUT_AGE, Scored
from sonocadx.engine.agreement.changes import Changes
from sonocadx.engine.agreement.results import Agreement, Pair
from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.render.table import TextTable, explained, interval, number, whole
from sonocadx.engine.results import aucs
from sonocadx.engine.stats.icc import HEADLINE
from sonocadx.engine.stats.measure import Measure

FULL_SHADE = 0.05
MOST_TRANSFERS = 40
COMPUTERS = {WITHOUT_AGE: "Computer, from the descriptors", WITH_AGE: "Computer, with age too"}
READERS = {"category": "Reader's category", "likelihood": "Reader's likelihood"}


class ScoreRow(NamedTuple):
    reading: int
    name: str
    scored: Scored
    by_pairs: Measure | None = None
    """Only a classifier has a leave-pair-out AUC."""


def score_rows(results: Agreement) -> list[ScoreRow]:
    """List the rows of `auc_table`: each reading's classifiers, then the reader's own judgements."""
    rows = []
    for at, diagnosis in enumerate(results.diagnoses):
        rows += [
            ScoreRow(at, COMPUTERS[age], diagnosis.bayes[age], diagnosis.by_pairs[age])
            for age in ages(results)
        ]
        rows += [ScoreRow(at, READERS[name], scored) for name, scored in diagnosis.own.items()]
    return rows


def ages(results: Agreement) -> list[bool]:
    """List the classifiers that are worth showing: none without descriptors, and one without ages."""
    if not results.answers.descriptors:
        return []
    return [WITHOUT_AGE] if np.isnan(results.answers.age).all() else list(AGES)


def auc_table(results: Agreement) -> TextTable:
    rows, reasons = [], []
    for reading, name, scored, by_pairs in score_rows(results):
        auc = by_pairs or scored.auc
        pooled = interval(scored.auc) if by_pairs else ""
        rows.append([str(results.answers.readings[reading]), name, whole(scored.n), interval(auc), pooled])
        reasons += [aucs.why_undefined(auc), scored.auc.reason]
    note = (
        "The computer is a naive Bayes classifier on that reading's descriptors, and "
        "its AUC is leave-pair-out. "
        "The leave-one-out AUC, as in Sultan et al., breaks every tie against the truth. "
        "n leaves out lesions with no pathology, not read, or given no such judgement."
    )
    header = ["Reading", "Score", "n", "AUC (95 %)", "Leave-one-out AUC"]
    return TextTable("Area under the ROC curve", header, rows, explained(note, reasons))


def papers_table(results: Agreement) -> TextTable:
    found = [row for row in score_rows(results) if row.by_pairs and not row.scored.auc.reason]
    rows = [
        [
            str(results.answers.readings[row.reading]),
            row.name,
            number(row.scored.auc.value),
            number(row.scored.auc.se),
            aucs.binomial_interval(row.scored.auc, row.scored.n),
        ]
        for row in found
    ]
    note = explained(aucs.BINOMIAL_NOTE, (aucs.why_undefined(row.scored.auc) for row in found))
    header = ["Reading", "Score", "AUC", "SE", aucs.BINOMIAL_HEADER]
    return TextTable("Leave-one-out AUC, as Sultan et al. give it", header, rows, note)


def contrast_table(results: Agreement, age: bool) -> TextTable:
    rows, reasons = [], []
    for pair in results.listed_pairs:
        by_pairs, pooled, limits = pair.contrasts[age]
        *_, pooled_p = aucs.comparison_cells(pooled)
        rows.append([pair.title, *aucs.comparison_cells(by_pairs), pooled_p, interval(limits, 2)])
        reasons += [by_pairs.reason, pooled.reason]
    note = (
        "Leave-pair-out AUC of the first minus the second, on the lesions that both "
        "read. No p is adjusted for "
        "the number of pairs. Bias is the mean difference in probability, with its 95 % limits of agreement."
    )
    header = ["Readings", *aucs.COMPARISON_HEADER, "p, leave-one-out", "Bias (limits)"]
    return TextTable(
        f"One reading's classifier against another's, {AGES[age]}", header, rows, explained(note, reasons)
    )


def icc_table(results: Agreement) -> TextTable:
    rows, reasons, shown = [], [], ages(results)
    note = (
        f"{HEADLINE}, single-measure absolute agreement, is the one to quote. "
        "n leaves out the lesions that lack a probability in any of the readings."
    )
    for group in results.groups:
        plain = group.icc[WITHOUT_AGE]
        for form in sorted(plain.forms, key=lambda form: form != HEADLINE):
            measures = [group.icc[age].forms[form] for age in shown]
            rows.append([group.title, form, whole(plain.cases), *map(interval, measures)])
            reasons += [measure.reason for measure in measures]
        if 1 < plain.readings < len(group.readings):
            note += f" {group.title}: {plain.readings} of {len(group.readings)} readings have a classifier."
    header = ["Readings", "Form", "n", *(f"{AGES[age].capitalize()} (95 %)" for age in shown)]
    return TextTable(
        "Intraclass correlation of the computer's probabilities", header, rows, explained(note, reasons)
    )


def transfer_map(results: Agreement, age: bool) -> tuple[TextTable, Floats]:
    """Give the AUCs, and what each gains over the retrained classifier in units of `FULL_SHADE`."""
    assert results.transfers is not None
    names = list(map(str, results.answers.readings[:MOST_TRANSFERS]))
    values = results.transfers[int(age), :MOST_TRANSFERS, :MOST_TRANSFERS]
    rows = [[name, *map(number, row)] for name, row in zip(names, values.tolist(), strict=True)]
    note = (
        "A lesion is always left out of its own training. Read down a column: the diagonal is the retrained "
        "classifier, and the other cells show what the same answers lose without retraining."
    )
    if len(results.answers.readings) > MOST_TRANSFERS:
        note += f" These are the first {MOST_TRANSFERS} readings."
    note = explained(note, (diagnosis.bayes[age].auc.reason for diagnosis in results.diagnoses))
    title = f"Leave-one-out AUC {AGES[age]}, trained on one reading (row) and tested on another (column)"
    return TextTable(title, ["Trained on", *names], rows, note), (values - values.diagonal()) / FULL_SHADE


def flip_ranking(results: Agreement, pairs: Sequence[Pair]) -> list[int]:
    """Order the descriptors, from the one that flips most decisions."""
    flips = _total(results, pairs, "to_positive") + _total(results, pairs, "to_negative")
    return [int(at) for at in np.argsort(-flips, kind="stable")]


def flips_table(results: Agreement, pairs: Sequence[Pair]) -> TextTable:
    found = [pair.flips for pair in pairs if pair.flips]
    title = (
        "The computer's decisions flipped by each descriptor, "
        f"{pairs[0].title if len(pairs) == 1 else 'over all pairs'}"
    )
    header = ["Descriptor", "Changed", "Flipped", "To positive", "To negative", "Mean move"]
    if not found:
        return TextTable(title, header, [], "Undefined: it takes two readings that each have a classifier.")
    changed, raised, lowered, moved = (
        _total(results, pairs, name) for name in ("changed", "to_positive", "to_negative", "moved")
    )
    rows = [
        [
            results.answers.descriptors[at].title,
            *(whole(int(counts[at])) for counts in (changed, raised + lowered, raised, lowered)),
            number(moved[at] / changed[at]) if changed[at] else "",
        ]
        for at in flip_ranking(results, pairs)
    ]
    note = (
        "The first reading's classifier, without age, is given one answer of the second. "
        f"The threshold is {results.threshold:.3f}, {results.threshold_origin}. "
        f"Of {count_of(sum(flips.n for flips in found), 'decision')} on lesions that both read and whose "
        f"pathology is known, {sum(flips.crossed for flips in found):,} flip with all the answers replaced, "
        f"and {sum(flips.crossed_retrained for flips in found):,} if the classifier is retrained too."
    )
    return TextTable(title, header, rows, note)


def changes_table(results: Agreement, pair: Pair, most: int | None = None) -> TextTable:
    """Give a row to each lesion whose answers changed, with those that cross the threshold first."""
    header = ["Lesion", "Pathology", "Before", "After", "Crosses", "Each change alone (* crosses)"]
    found = results.changes(pair)
    rows = [_change_cells(results, found, row) for row in range(len(found.cases))[:most]] if found else []
    note = f"These are the first {most}." if found and len(found.cases) > len(rows) else ""
    return TextTable(f"Lesions whose answers changed, {pair.title}", header, rows, note)


def _total(results: Agreement, pairs: Sequence[Pair], field: str) -> Floats:
    of_pairs = [getattr(pair.flips, field) for pair in pairs if pair.flips]
    table = np.array(of_pairs, float).reshape(len(of_pairs), len(results.answers.descriptors))
    return np.asarray(table.sum(axis=0))


def _change_cells(results: Agreement, found: Changes, row: int) -> list[str]:
    answers, case, moves = results.answers, found.cases[row], found.moves[row].tolist()
    moved = [
        f"{answers.descriptors[at].title} {moves[at]:+z.2f}{'*' if found.flips[row, at] else ''}"
        for at in sorted(np.flatnonzero(found.changed[row]).tolist(), key=lambda at: -abs(moves[at]))
    ]
    direction = "up" if found.after[row] > found.before[row] else "down"
    return [
        answers.cases[case],
        answers.truth[case].pathology.value,
        number(found.before[row]),
        number(found.after[row]),
        direction if found.crossed[row] else "",
        ", ".join(moved),
    ]
