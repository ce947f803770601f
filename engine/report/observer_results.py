"""The observer study's results, in the order of its paper."""

from collections.abc import Iterable

import numpy as np

from sonocadx.engine.agreement import diagnosis_tables as diagnosis
from sonocadx.engine.agreement import figures
from sonocadx.engine.agreement import kappa_tables as tables
from sonocadx.engine.agreement.bayes import AGES, WITH_AGE, WITHOUT_AGE
from sonocadx.engine.agreement.lesions import answers_table, extremes_table
from sonocadx.engine.agreement.results import Agreement
from sonocadx.engine.agreement.wording import notes, spread
from sonocadx.engine.cohort.summary import cohort
from sonocadx.engine.core.wording import listed
from sonocadx.engine.render.table import TextTable, number, percent
from sonocadx.engine.report.blocks import Draft, Figure, Heading, Paragraph, Plate, Table
from sonocadx.engine.report.cases import COHORT_ROWS
from sonocadx.engine.report.contents import Observed
from sonocadx.engine.stats.icc import HEADLINE

_LESIONS_PRINTED = 12


def summary(results: Agreement) -> str:
    return " ".join(filter(None, [_kappas(results), _aucs(results), _correlations(results)]))


def write_results(draft: Draft, one: Observed, title: str) -> None:
    results, first = one.results, len(draft.supplement)
    draft.add(Heading(title))
    draft.table(cohort(results.answers).table._replace(title="The lesions that were read"), True, COHORT_ROWS)
    facts = {"unanswered": draft.table(tables.unanswered_map(results.answers)[0], True)}
    if results.pairs:
        facts["kappa"] = _write_agreement(draft, one)
    if results.diagnosed:
        facts["reader_auc"] = _write_diagnosis(draft, results)
    details = [block for block in draft.supplement[first:] if isinstance(block, Table)]
    draft.add(f"The supplement, from {details[0]} to {details[-1]}, has the details.")
    draft.add(*(Paragraph(note, "note") for note in [" ".join(notes(results))] if note))
    draft.facts = {**facts, **draft.facts}


def _write_agreement(draft: Draft, one: Observed) -> Table:
    results, sentences = one.results, [_kappas(one.results)]
    every = tables.kappa_map(results)[0]._replace(title="Cohen's κ of each descriptor")
    each, overall = draft.table(every), draft.table(tables.overall_table(results.listed_pairs))
    sentences.append(f"{each} gives each descriptor's κ, and {overall} the overall κ with its interval.")
    shown: list[Figure] = []
    if one.examples:
        readings = list(range(len(results.answers.readings)))
        said = [
            # Without the note, since a comment is free text and could name anyone.
            draft.table(answers_table(results, case, readings)._replace(title=picture.title, note=""), True)
            for case, picture in one.examples
        ]
        shares = listed([percent(results.lesions[case]) for case, _ in one.examples])
        caption = (
            f"Of their pairs of answers, {shares} matched. {listed(list(map(str, said)))} give the answers."
        )
        pictures = [picture for _, picture in one.examples]
        shown.append(draft.figure(Plate("Lesions of high and of low agreement", caption, pictures)))
        sentences.append(
            f"{shown[-1]} shows a lesion on which the readings agreed, and one on which they did not."
        )
    if figures.is_dated(results):
        shown.append(draft.figure(figures.time_chart(results)))
        sentences.append(f"{shown[-1]} sets κ against the time between the readings.")
    draft.add(" ".join(filter(None, sentences)), each, overall, *shown)
    rest = [tables.all_pairs_table(results), tables.group_table(results)]
    _append(draft, [*rest, *(extremes_table(results, highest) for highest in (True, False))])
    return overall


def _write_diagnosis(draft: Draft, results: Agreement) -> Table:
    aucs = draft.table(diagnosis.auc_table(results))
    curves, own = (
        [draft.figure(one, own) for one in figures.roc_charts(results, own)] for own in (False, True)
    )
    draft.add(f"{_aucs(results)} See {listed(list(map(str, [aucs, *curves, *own])))}.", aucs, *curves)
    if len(results.diagnosed) > 1:
        plain, aged = (draft.table(diagnosis.contrast_table(results, age)) for age in AGES)
        forms = diagnosis.icc_table(results)
        rows = [row for row in forms.rows if row[1] == HEADLINE]
        icc = [draft.table(forms._replace(rows=rows))] if rows else []
        pair = next(pair for pair in results.pairs if pair.flips)
        plot = draft.figure(figures.difference_chart(results, pair))
        words = (
            f"{plain} and {aged} compare the readings in pairs, and {plot} shows one pair lesion by lesion."
        )
        correlation = f" {_correlations(results) or 'The ICC was undefined.'}".removesuffix(".")
        draft.add(words + "".join(f"{correlation} ({one})." for one in icc), plain, aged, *icc, plot)
        transfers = [diagnosis.transfer_map(results, age)[0] for age in AGES]
        six = forms._replace(title=f"{forms.title}, in all six forms")
        _append(draft, [six, *transfers, diagnosis.flips_table(results, results.pairs)])
        if pair.flips and any(pair.flips.changed):
            draft.table(diagnosis.changes_table(results, pair), True, _LESIONS_PRINTED)
    draft.table(_probabilities(results), True, _LESIONS_PRINTED)
    return aucs


def _append(draft: Draft, supplementary: Iterable[TextTable]) -> None:
    for table in supplementary:
        if table.rows:
            draft.table(table, supplement=True)


def _probabilities(results: Agreement) -> TextTable:
    answers = results.answers
    values = np.column_stack([results.diagnoses[at].bayes[WITHOUT_AGE].values for at in results.diagnosed])
    rows = [
        [case, truth.pathology.value, *("" if np.isnan(value) else number(value) for value in row)]
        for case, truth, row in zip(answers.cases, answers.truth, values, strict=True)
    ]
    header = ["Lesion", "Pathology", *(str(answers.readings[at]) for at in results.diagnosed)]
    note = "Blank where the lesion was not read, or is not known to be benign or malignant."
    return TextTable("Each lesion's probability of malignancy, without age", header, rows, note)


def _sentence(subject: str, spreads: dict[str, str]) -> str:
    parts = [f"{values} {words}" for words, values in spreads.items() if values]
    return f"{subject} was {', and '.join(parts)}." if parts else ""


def _kappas(results: Agreement) -> str:
    spreads = {
        words: spread((pair.kappa.overall.value for pair in results.pairs if pair.same_reader == same), 2)
        for words, same in (("between one reader's sessions", True), ("between readers", False))
    }
    return _sentence("Overall κ", spreads)


def _aucs(results: Agreement) -> str:
    spreads = {
        words: spread((one.by_pairs[age].value for one in results.diagnoses), 3)
        for words, age in (("from the descriptors alone", WITHOUT_AGE), ("with age", WITH_AGE))
    }
    return _sentence("The naive Bayes classifier's leave-pair-out AUC", spreads)


def _correlations(results: Agreement) -> str:
    spreads = {
        words: spread(
            (
                one.icc[WITHOUT_AGE].forms[HEADLINE].value
                for one in results.groups
                if bool(one.reader) == same
            ),
            3,
        )
        for words, same in (("across one reader's sessions", True), ("across readers", False))
    }
    return _sentence(f"Without age, the {HEADLINE} of its probabilities", spreads)
