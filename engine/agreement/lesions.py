"""This leads from a cell or a point back to its lesions, and to what each reading said of one."""

from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from sonocadx.engine.agreement.bayes import WITH_AGE, WITHOUT_AGE, Classifier, Scored
from sonocadx.engine.agreement.results import Agreement, Pair
from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.render.table import Number, TextTable, percent
from sonocadx.engine.study.answers import Question

LESION_HEADER = ("Lesion", "Pathology", "Agree")
AGREE = "Agree is the share of a lesion's pairs of answers that match. It is undefined with one reading."


class Selection(NamedTuple):
    title: str
    cases: list[int]
    readings: list[int]
    """These are the readings that it is about."""


def select(
    results: Agreement, title: str, chosen: Flags, readings: list[int] | None = None, by: Floats | None = None
) -> Selection:
    """List the chosen lesions in rising order of `by`, or else of agreement."""
    order = np.argsort(results.lesions if by is None else by, kind="stable")
    return Selection(
        title, order[chosen[order]].tolist(), readings or list(range(len(results.answers.readings)))
    )


def by_agreement(results: Agreement, highest: bool = False) -> Selection:
    compared = ~np.isnan(results.lesions)
    if not compared.any():
        return select(results, "All lesions", ~compared)
    # Of two lesions that agree alike, the one that more readings saw says more.
    order = np.lexsort((-results.answers.read.sum(axis=0), -results.lesions if highest else results.lesions))
    return select(
        results,
        f"{'Highest' if highest else 'Lowest'} agreement first",
        compared,
        by=np.argsort(order).astype(np.float64),
    )


def disagreements(results: Agreement, readings: list[int], about: str, question: int | None) -> Selection:
    """List the lesions on which these readings differ: on one question, or with None on any descriptor."""
    asked = results.answers.descriptors if question is None else [results.answers.questions[question]]
    codes = np.array([each.codes[readings] for each in asked]).reshape(
        len(asked), len(readings), len(results.lesions)
    )
    differing = ((codes >= 0) & (codes != codes.max(axis=1, keepdims=True))).any(axis=1).sum(axis=0)
    what = "Any descriptor" if question is None else asked[0].title
    return select(results, f"{what} differs, {about}", differing > 0, readings, -differing)


def in_cell(results: Agreement, pair: Pair, question: Question, row: int, column: int) -> Selection:
    chosen = (question.codes[pair.first] == row) & (question.codes[pair.second] == column)
    title = f"{question.title}: {question.labels[row]}, then {question.labels[column]}, {pair.title}"
    return select(results, title, chosen, [pair.first, pair.second])


def unanswered(results: Agreement, reading: int, question: int | None) -> Selection:
    answers = results.answers
    if question is None:
        return select(results, f"Read by {answers.readings[reading]}", answers.read[reading])
    asked = answers.questions[question]
    title = f"{asked.title} not assessed by {answers.readings[reading]}"
    return select(results, title, answers.read[reading] & (asked.codes[reading] < 0))


def worst_scored(results: Agreement, about: str, scores: Floats, readings: list[int]) -> Selection:
    """Cancers with low scores and benign lesions with high ones come first."""
    known = ~np.isnan(scores)
    rank = np.sort(scores).searchsorted(scores) / max(known.sum(), 1)
    return select(
        results,
        f"Worst scored first, {about}",
        known,
        readings,
        np.where(results.answers.malignant, rank, 1 - rank),
    )


def near_threshold(results: Agreement, reading: int, scored: Scored, threshold: float) -> Selection:
    """List the lesions that a point of an ROC curve calls positive, from those that make the point."""
    title = f"Scored {threshold:.3g} or more, {results.answers.readings[reading]}"
    return select(results, title, scored.values >= threshold, [reading], scored.values)


def moved_most(results: Agreement, readings: list[int], about: str, age: bool) -> Selection:
    values = np.array([results.diagnoses[at].bayes[age].values for at in readings])
    return _widest_first(results, f"Probability moved most first, {about}", values, readings)


def sizes_differ_most(results: Agreement, readings: list[int], about: str) -> Selection:
    return _widest_first(
        results, f"Size differs most first, {about}", results.answers.size_mm[readings], readings
    )


def _widest_first(results: Agreement, title: str, values: Floats, readings: list[int]) -> Selection:
    spread = np.fmax.reduce(values) - np.fmin.reduce(values)
    return select(
        results,
        title,
        (~np.isnan(values)).sum(axis=0) > 1,
        readings,
        -spread,
    )


def transferred(results: Agreement, taught: int, tested: int, age: bool) -> Selection:
    names = results.answers.readings
    scores = Classifier(results.answers, taught).probabilities(tested)[int(age)]
    about = f"trained on {names[taught]} and tested on {names[tested]}"
    return worst_scored(results, about, scores, list(dict.fromkeys([taught, tested])))


def flipped_by(results: Agreement, pairs: list[Pair], descriptor: int) -> Selection:
    flips = np.zeros(len(results.answers.cases))
    for first, of_first in groupby(sorted(pairs, key=attrgetter("first")), attrgetter("first")):
        classifier = Classifier(results.answers, first)
        for pair in of_first:
            if found := results.changes(pair, classifier):
                flips[found.cases] += found.flips[:, descriptor]
    about, readings = (
        (pairs[0].title, [pairs[0].first, pairs[0].second]) if len(pairs) == 1 else ("any pair", None)
    )
    return select(
        results,
        f"{results.answers.descriptors[descriptor].title} flips the decision, {about}",
        flips > 0,
        readings,
        -flips,
    )


def changed(results: Agreement, pair: Pair) -> Selection:
    """List the lesions in the order of `changes_table`."""
    found = results.changes(pair)
    return Selection(
        f"Answers changed, {pair.title}", found.cases.tolist() if found else [], [pair.first, pair.second]
    )


def lesion_cells(results: Agreement, case: int) -> list[str]:
    answers = results.answers
    return [answers.cases[case], answers.truth[case].pathology.value, percent(results.lesions[case])]


def extremes_table(results: Agreement, highest: bool, most: int = 5) -> TextTable:
    cases = by_agreement(results, highest).cases[:most]
    rows = [lesion_cells(results, case) for case in cases if not np.isnan(results.lesions[case])]
    return TextTable(f"Lesions of {'highest' if highest else 'lowest'} agreement", LESION_HEADER, rows, AGREE)


def answers_table(results: Agreement, case: int, readings: list[int]) -> TextTable:
    """Set what each of these readings said of a lesion side by side. The note holds their comments."""
    answers = results.answers
    read = [at for at in readings if answers.read[at, case]]
    lines = {
        question.title: [
            question.labels[code] if code >= 0 else "no answer" for code in question.codes[read, case]
        ]
        for question in answers.questions
    }
    numbers = [
        ("Likelihood", answers.likelihood[read, case], "{:g} %"),
        ("Size", answers.size_mm[read, case], "{:.1f} mm"),
        ("Difficulty", answers.difficulty[read, case], "{:g}"),
    ]
    for title, age in (("Computer", WITHOUT_AGE), ("  with age", WITH_AGE)):
        numbers.append(
            (title, np.array([results.diagnoses[at].bayes[age].values[case] for at in read]), "{:.3f}")
        )
    rows = [[title, *cells] for title, cells in lines.items()]
    rows += [
        [title, *("" if np.isnan(value) else Number(form.format(value), value) for value in values)]
        for title, values, form in numbers
        if not np.isnan(values).all()
    ]
    truth = answers.truth[case]
    facts = [
        answers.cases[case],
        truth.pathology.value,
        truth.histology,
        "" if truth.age is None else f"age {truth.age:g}",
    ]
    comments = [
        f"{answers.readings[comment.reading]}: {comment.text}"
        for comment in answers.comments
        if comment.case == case and comment.reading in read
    ]
    header = ["", *(str(answers.readings[at]) for at in read)]
    return TextTable(" · ".join(filter(None, facts)), header, rows, "\n".join(comments))


def dissenting_cells(results: Agreement, case: int, readings: list[int]) -> set[tuple[int, int]]:
    """Find the rows and columns of `answers_table` whose answer is not that of more than half."""
    read = [at for at in readings if results.answers.read[at, case]]
    cells = set()
    for row, question in enumerate(results.answers.questions):
        codes = question.codes[read, case]
        votes = (codes[:, None] == codes).sum(axis=1)
        outvoted = (codes >= 0) & (2 * votes <= (codes >= 0).sum())
        cells |= {(row, int(place) + 1) for place in np.flatnonzero(outvoted)}
    return cells
