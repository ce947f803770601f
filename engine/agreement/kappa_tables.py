"""These are the observer study's tables of agreement."""

from collections.abc import Sequence
from math import isnan
from typing import NamedTuple

import numpy as np

from sonocadx.engine.agreement.kappa import BETWEEN, OVERALL, POWERS, WITHIN, Concordance
from sonocadx.engine.agreement.results import Agreement, Pair
from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.render.table import Number, TextTable, explained, interval, number, percent, whole
from sonocadx.engine.stats.kappa import DIGITS, band, confusion
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.patients import RESAMPLES
from sonocadx.engine.stats.repeatability import ratio
from sonocadx.engine.study.answers import Answers, Question

KINDS = {WITHIN: "Within a reader", BETWEEN: "Between readers"}


class Line(NamedTuple):
    """A line of a table is about one question, by its place, or with None about all the descriptors."""

    key: str
    title: str
    question: int | None


def mean_lines(results: Agreement) -> list[Line]:
    """List the rows of `mean_table`."""
    answers, category = results.answers, len(results.answers.descriptors)
    lines = [Line(asked.name, asked.title, at) for at, asked in enumerate(answers.descriptors)]
    lines.append(Line(OVERALL, "All descriptors", None))
    if answers.category:
        lines.append(Line(answers.category.name, "Category", category))
        lines += [Line(name, f"Category, {name} weights", category) for name in POWERS]
    return [line for line in lines if any(line.key in means for means in results.means.values())]


def mean_table(results: Agreement) -> TextTable:
    header, rows = [""], [[line.title] for line in mean_lines(results)]
    for kind, means in results.means.items():
        header += [f"{KINDS[kind]}, κ (95 %)", "Band"]
        for row, line in zip(rows, mean_lines(results), strict=True):
            row += _kappa_cells(means[line.key].kappa if line.key in means else Measure())
    pairs = {kind: max(mean.pairs for mean in means.values()) for kind, means in results.means.items()}
    counted = " and ".join(
        f"{count_of(count, 'pair')} {KINDS[kind].lower()}" for kind, count in pairs.items()
    )
    note = (
        f"Mean Cohen's κ over {counted}, without those in which it is undefined. {_resampling(results)} "
        "They hold for these readers, not for others."
    )
    return TextTable("Agreement on each descriptor and on the category", header, rows, note)


def kappa_table(results: Agreement, pair: Pair) -> TextTable:
    answers, kappa = results.answers, pair.kappa

    def cells(found: Concordance) -> list[str]:
        companions = percent(found.observed), number(found.pabak, DIGITS), number(found.ac1, DIGITS)
        return [whole(found.n), *_kappa_cells(found.kappa), *companions]

    rows = []
    for descriptor in answers.descriptors:
        rows.append([descriptor.title, *cells(kappa.questions[descriptor.name])])
        rows += [[f"  {term}", *cells(found)] for term, found in kappa.terms.get(descriptor.name, {}).items()]
    if answers.descriptors:
        rows.append(
            ["Overall", whole(kappa.n), *_kappa_cells(kappa.overall), percent(kappa.observed), "", ""]
        )
    if answers.category:
        category = kappa.questions[answers.category.name]
        rows.append([answers.category.title, *cells(category)])
        rows += [
            [f"  {name} weights", whole(category.n), *_kappa_cells(measure), "", "", ""]
            for name, measure in kappa.weighted.items()
        ]
    parts = [
        *kappa.questions.values(),
        *(found for terms in kappa.terms.values() for found in terms.values()),
    ]
    header = ["", "n", "κ (95 %)", "Band", "Agree", "PABAK", "AC1"]
    apart = "" if isnan(kappa.days) else f", {count_of(round(kappa.days), 'day')} apart"
    note = explained(_pair_note(results, pair), (found.kappa.reason for found in parts))
    return TextTable(f"{pair.title}{apart}", header, rows, note)


def kappa_row_questions(answers: Answers) -> list[int | None]:
    """Give the question of each row of `kappa_table`. None is all the descriptors."""
    rows: list[int | None] = [
        at for at, asked in enumerate(answers.descriptors) for _ in range(1 + len(asked.ticks))
    ]
    if answers.descriptors:
        rows.append(None)
    if answers.category:
        rows += [len(answers.descriptors)] * (1 + len(POWERS))
    return rows


def all_pairs_table(results: Agreement) -> TextTable:
    """Put every pair's `kappa_table` under one header."""
    each = [kappa_table(results, pair) for pair in results.pairs]
    rows = [[pair.title, *row] for pair, table in zip(results.pairs, each, strict=True) for row in table.rows]
    note = (
        "n counts the lesions that both answered. κ is undefined if there are none, or if "
        "both always gave one answer."
    )
    header = ["Readings", "Question", "n", "κ (95 %)", "Band", "Agree", "PABAK", "AC1"]
    return TextTable("Agreement of each pair in full", header, rows, note)


def overall_table(pairs: Sequence[Pair]) -> TextTable:
    rows = [
        [
            pair.title,
            "not dated" if isnan(pair.kappa.days) else number(pair.kappa.days, 0),
            whole(pair.kappa.n),
            *_kappa_cells(pair.kappa.overall),
        ]
        for pair in pairs
    ]
    note = explained(
        "n counts the lesions read in both; days are their median.",
        (pair.kappa.overall.reason for pair in pairs),
    )
    return TextTable("Overall κ", ["Readings", "Days apart", "n", "κ (95 %)", "Band"], rows, note)


def group_table(results: Agreement) -> TextTable:
    rows, reasons = [], []
    for group in results.groups:
        for question in results.answers.questions:
            found = group.kappas[question.name]
            fleiss = whole(found.complete), number(found.fleiss.value, DIGITS)
            rows.append(
                [
                    group.title,
                    question.title,
                    *fleiss,
                    whole(found.answered_twice),
                    number(found.alpha.value, DIGITS),
                ]
            )
            reasons += [found.fleiss.reason, found.alpha.reason]
    note = "Fleiss' κ leaves out lesions that any reading did not answer; α those with under two answers."
    header = ["Readings", "Question", "n for κ", "Fleiss' κ", "n for α", "Krippendorff's α"]
    return TextTable("All the readings together", header, rows, explained(note, reasons))


def unanswered_map(answers: Answers) -> tuple[TextTable, Floats]:
    """Say how often each reading gave no answer, as a table and as shares."""
    rows, shares = [], []
    for at, reading in enumerate(answers.readings):
        read, cells = int(answers.read[at].sum()), []
        shares.append([0.0])
        for question in answers.questions:
            blank = int(((question.codes[at] < 0) & answers.read[at]).sum()) if question.asked[at] else 0
            text = f"{blank} ({percent(blank / read)})" if blank else "0"
            cells.append(Number(text, blank) if question.asked[at] else "not asked")
            shares[-1].append(blank / read)
        rows.append([str(reading), whole(read), *cells])
    header = ["Reading", "Read", *(question.title for question in answers.questions)]
    return TextTable("Cannot assess, or left blank", header, rows), np.array(shares)


def map_lines(answers: Answers) -> list[Line]:
    """List the columns of `kappa_map`, after the first."""
    lines = [Line(asked.name, asked.title, at) for at, asked in enumerate(answers.questions)]
    return [Line(OVERALL, "Overall", None), *lines] if answers.descriptors else lines


def kappa_of(pair: Pair, line: Line) -> Measure:
    return pair.kappa.overall if line.key == OVERALL else pair.kappa.questions[line.key].kappa


def kappa_map(results: Agreement) -> tuple[TextTable, Floats]:
    """Give every κ of every listed pair, as a table and as numbers."""
    pairs, lines = results.listed_pairs, map_lines(results.answers)
    found = [[kappa_of(pair, line) for line in lines] for pair in pairs]
    rows = [
        [pair.title, *(number(kappa.value, DIGITS) for kappa in row)]
        for pair, row in zip(pairs, found, strict=True)
    ]
    note = explained("", (kappa.reason for row in found for kappa in row))
    table = TextTable(
        "Cohen's κ of each pair of readings", ["Readings", *(line.title for line in lines)], rows, note
    )
    return table, np.array([[kappa.value for kappa in row] for row in found])


def confusion_map(pair: Pair, question: Question) -> tuple[TextTable, Floats]:
    """Give the counts, and each as a share of its row. Columns are numbered, since terms are long."""
    found = pair.kappa.questions[question.name]
    counts = confusion(question.codes[pair.first], question.codes[pair.second], len(question.labels))
    if question.name == "birads":
        marks = titles = list(question.labels)
    else:
        marks = [str(place + 1) for place in range(len(question.labels))]
        titles = [f"{mark}  {label}" for mark, label in zip(marks, question.labels, strict=True)]
    rows = [[title, *map(whole, row)] for title, row in zip(titles, counts, strict=True)]
    title = f"{question.title}: κ {number(found.kappa.value, DIGITS)}, n = {found.n}"
    shares = np.nan_to_num(ratio(counts, counts.sum(axis=1, keepdims=True)))
    return TextTable(title, ["", *marks], rows, explained("", [found.kappa.reason])), shares


def _kappa_cells(kappa: Measure) -> list[str]:
    return [interval(kappa, DIGITS), band(kappa.value)]


def _resampling(results: Agreement) -> str:
    unit = "lesions" if results.answers.patients is None else "patients"
    return f"Intervals are from {RESAMPLES:,} resamples of {unit}, seed {results.seed}."


def _pair_note(results: Agreement, pair: Pair) -> str:
    answers, sentences = results.answers, []
    if unread := len(answers.cases) - pair.kappa.n:
        sentences.append(f"Left out: {count_of(unread, 'lesion')} not read in both.")
    if any(found.n < pair.kappa.n for found in pair.kappa.questions.values()):
        sentences.append("A smaller n leaves out lesions with no answer.")
    if answers.descriptors:
        sentences.append("Overall κ pools the descriptors.")
    return " ".join(sentences)
