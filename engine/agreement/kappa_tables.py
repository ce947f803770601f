"""The observer study's tables of agreement."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from sonocadx.engine.agreement.kappa import Concordance
from sonocadx.engine.agreement.results import Agreement, Pair
from sonocadx.engine.agreement.roc import explained, with_interval
from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.core.wording import SIMULATED, count_of, some
from sonocadx.engine.render.table import TextTable, number, percent
from sonocadx.engine.stats.kappa import RESAMPLES, band
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.repeatability import ratio
from sonocadx.engine.study.answers import Question
from sonocadx.engine.study.lexicon import CATEGORIES


def headline(results: Agreement) -> str:
    answers = results.answers
    readers = len({one.reader for one in answers.readings})
    pathology = f" ({answers.malignant.sum()} malignant, {answers.benign.sum()} benign)"
    parts = [
        SIMULATED * answers.source.simulated,
        count_of(len(answers.cases), "lesion") + pathology * bool(answers.verified.any()),
        f"{count_of(len(answers.readings), 'reading')} by {count_of(readers, 'reader')}",
        answers.source.lexicon.title,
    ]
    return " · ".join(filter(None, parts))


def notes(results: Agreement) -> list[str]:
    """What was left out, and why."""
    answers, found = results.answers, list(results.answers.source.notes)
    for reading, read in zip(answers.readings, answers.read, strict=True):
        if unread := int((~read).sum()):
            found.append(f"{reading} has not read {count_of(unread, 'lesion')}, which its results leave out.")
    if len(answers.readings) == 1:
        found.append("There is one reading, so there is no agreement to measure.")
    if not answers.verified.any():
        found.append("No pathology is known, so there is no classifier. Give a truth table.")
        return found
    if unverified := [case for case, known in zip(answers.cases, answers.verified, strict=True) if not known]:
        found.append(
            f"The classifier leaves out {count_of(len(unverified), 'lesion')} not known to be benign or "
            f"malignant: {some(unverified)}."
        )
    if ageless := int((np.isnan(answers.age) & answers.verified).sum()):
        found.append(
            f"Age is not known for {count_of(ageless, 'lesion')}; there the descriptors count alone."
        )
    return found


def kappa_table(results: Agreement, pair: Pair) -> TextTable:
    kappa, rows = pair.kappa, []

    def add(title: str, n: int, measure: Measure, *companions: str) -> None:
        cells = [title, str(n), with_interval(measure, 2), band(measure.value), *companions, "", "", ""]
        rows.append(cells[:7])

    def add_all(title: str, one: Concordance) -> None:
        add(title, one.n, one.kappa, percent(one.observed), number(one.pabak, 2), number(one.ac1, 2))

    for descriptor in results.answers.descriptors:
        add_all(descriptor.title, kappa.questions[descriptor.name])
        for term in descriptor.ticks:
            add_all(f"  {term}", kappa.terms[descriptor.name, term])
    add("Overall", kappa.n, kappa.overall, percent(kappa.observed))
    if category := results.answers.category:
        add_all(category.title, kappa.questions[category.name])
        for weights, measure in kappa.weighted.items():
            add(f"  {weights} weights", kappa.questions[category.name].n, measure)
    unread = len(results.answers.cases) - kappa.n
    note = (
        f"Left out: {count_of(unread, 'lesion')} not read in both. " * bool(unread)
        + "A smaller n leaves out lesions with no answer. "
        * any(one.n < kappa.n for one in kappa.questions.values())
        + f"Overall κ pools the descriptors; its interval is from "
        f"{RESAMPLES:,} resamples of lesions, seed {results.seed}."
    )
    reasons = (one.kappa.reason for one in (*kappa.questions.values(), *kappa.terms.values()))
    header = ["", "n", "κ (95 %)", "Band", "Agree", "PABAK", "AC1"]
    apart = "" if isnan(kappa.days) else f", {count_of(round(kappa.days), 'day')} apart"
    return TextTable(f"{pair.title}{apart}", header, rows, explained(note, reasons))


def kappa_row_questions(results: Agreement) -> list[int | None]:
    """The question of each row of `kappa_table`. None is all the descriptors."""
    answers = results.answers
    rows: list[int | None] = [
        at for at, one in enumerate(answers.descriptors) for _ in range(1 + len(one.ticks))
    ]
    return [*rows, None, *[len(answers.descriptors)] * 3 * bool(answers.category)]


def overall_table(pairs: Sequence[Pair]) -> TextTable:
    rows = [
        [
            pair.title,
            "not dated" if isnan(pair.kappa.days) else f"{pair.kappa.days:.0f}",
            str(pair.kappa.n),
            with_interval(pair.kappa.overall, 2),
            band(pair.kappa.overall.value),
        ]
        for pair in pairs
    ]
    note = explained(
        "n counts the lesions read in both; days are their median.", (p.kappa.overall.reason for p in pairs)
    )
    return TextTable("Overall κ", ["Readings", "Days apart", "n", "κ (95 %)", "Band"], rows, note)


def consensus_table(results: Agreement) -> TextTable:
    found = [
        (group, one, group.consensus[one.name])
        for group in results.groups
        for one in results.answers.questions
    ]
    rows = [
        [
            group.title,
            question.title,
            str(c.complete),
            number(c.fleiss.value, 2),
            str(c.answered_twice),
            number(c.alpha.value, 2),
        ]
        for group, question, c in found
    ]
    note = "Fleiss' κ leaves out lesions that any reading did not answer; α those with under two answers."
    reasons = (measure.reason for *_, c in found for measure in (c.fleiss, c.alpha))
    header = ["Readings", "", "n", "Fleiss' κ", "n", "Krippendorff's α"]
    return TextTable("All the readings together", header, rows, explained(note, reasons))


def unanswered_map(results: Agreement) -> tuple[TextTable, Floats]:
    """How often each reading gave no answer, as text and as shares."""
    answers = results.answers
    read = answers.read.sum(axis=1)
    counts = np.column_stack([((one.codes < 0) & answers.read).sum(axis=1) for one in answers.questions])
    rows = [
        [str(reading), str(total), *(f"{n} ({percent(n / total)})" if n else "0" for n in row)]
        for reading, total, row in zip(answers.readings, read, counts, strict=True)
    ]
    header = ["Reading", "Read", *(one.title for one in answers.questions)]
    shares = np.column_stack([np.zeros(len(read)), counts / read[:, None]])
    return TextTable("Cannot assess, or left blank", header, rows), shares


def kappas(results: Agreement, pair: Pair) -> list[Measure]:
    """Overall, then of each question."""
    return [pair.kappa.overall, *(pair.kappa.questions[one.name].kappa for one in results.answers.questions)]


def kappa_map(results: Agreement) -> tuple[TextTable, Floats]:
    """Every κ of every pair, as text and as numbers."""
    found = [kappas(results, pair) for pair in results.pairs]
    values = np.array([[one.value for one in row] for row in found])
    rows = [
        [pair.title, *(number(value, 2) for value in row)]
        for pair, row in zip(results.pairs, values, strict=True)
    ]
    header = ["Readings", "Overall", *(one.title for one in results.answers.questions)]
    note = explained("", (one.reason for row in found for one in row))
    return TextTable("Cohen's κ", header, rows, note), values


def confusion_map(pair: Pair, question: Question) -> tuple[TextTable, Floats]:
    """Counts, and each as a share of its row. Columns are numbered, since terms are long."""
    one = pair.kappa.questions[question.name]
    ordered = question.labels == CATEGORIES
    marks = question.labels if ordered else [str(place + 1) for place in range(len(question.labels))]
    rows = [
        [label if ordered else f"{mark}  {label}", *map(str, counts)]
        for mark, label, counts in zip(marks, question.labels, one.counts, strict=True)
    ]
    title = f"{question.title}: κ {number(one.kappa.value, 2)}, n = {one.n}"
    shares = np.nan_to_num(ratio(one.counts, one.counts.sum(axis=1, keepdims=True)))
    return TextTable(title, ["", *marks], rows, explained("", [one.kappa.reason])), shares
