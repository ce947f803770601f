"""The observer study as text, and as the JSON document that scripts rely on."""

from typing import Any

from sonocadx.engine.agreement import diagnosis_tables as diagnosis
from sonocadx.engine.agreement import kappa_tables as tables
from sonocadx.engine.agreement.bayes import WITH_AGE, WITHOUT_AGE
from sonocadx.engine.agreement.lesions import extremes_table
from sonocadx.engine.agreement.results import Agreement, Pair
from sonocadx.engine.agreement.roc import estimate
from sonocadx.engine.cohort.summary import cohort
from sonocadx.engine.render.json_values import nan_to_null
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.stats.icc import HEADLINE

_AGE_KEYS = {"without_age": WITHOUT_AGE, "with_age": WITH_AGE}
_CHANGES_SHOWN = 10


def all_tables(results: Agreement) -> list[TextTable]:
    pairs = results.pairs
    found = [cohort(results.answers).table, tables.overall_table(pairs)]
    found += [tables.kappa_table(results, pair) for pair in pairs]
    found += [tables.consensus_table(results), tables.unanswered_map(results)[0]]
    found += [extremes_table(results, highest) for highest in (True, False)]
    if results.answers.verified.any():
        found.append(diagnosis.auc_table(results))
    if len(results.diagnosed) > 1:
        found += [diagnosis.contrast_table(results, age) for age in diagnosis.AGES]
        found.append(diagnosis.icc_table(results))
        found += [diagnosis.transfer_table(results, age) for age in diagnosis.AGES]
        found.append(diagnosis.flips_table(results, pairs))
        changes = diagnosis.changes_table(
            results, next(pair for pair in pairs if pair.changes), _CHANGES_SHOWN
        )
        found.append(
            changes._replace(note=f"The first {_CHANGES_SHOWN} at most. --json has every lesion and pair.")
        )
    return [table for table in found if table.rows]


def agreement_document(results: Agreement) -> dict[str, Any]:
    answers = results.answers
    document = {
        "seed": results.seed,
        "simulated": answers.source.simulated,
        "lexicon": answers.source.lexicon.title,
        "notes": tables.notes(results),
        "threshold": results.threshold,
        "cases": list(answers.cases),
        "pairs": [_pair(results, pair) for pair in results.pairs],
        "readings": [_reading(results, at) for at in range(len(answers.readings))],
        "icc": [
            {"reader": group.reader, "n": group.icc[WITHOUT_AGE].cases}
            | {key: estimate(group.icc[age].forms[HEADLINE]) for key, age in _AGE_KEYS.items()}
            for group in results.groups
            if group.reader
        ],
    }
    return nan_to_null(document)


def _reading(results: Agreement, at: int) -> dict[str, Any]:
    one, count = results.diagnoses[at], len(results.diagnoses)
    document: dict[str, Any] = results.answers.readings[at]._asdict() | {"n": one.bayes[WITHOUT_AGE].n}
    for suffix, age in (("", WITHOUT_AGE), ("_with_age", WITH_AGE)):
        document[f"auc{suffix}"] = estimate(one.bayes[age].auc)
        document[f"probability{suffix}"] = one.bayes[age].values.tolist()
        document[f"auc_on_each{suffix}"] = [results.transfers[at, other][age].value for other in range(count)]
    return document | {"own_auc": {name: estimate(scored.auc) for name, scored in one.own.items()}}


def _pair(results: Agreement, pair: Pair) -> dict[str, Any]:
    answers, kappa = results.answers, pair.kappa
    found = {one.name: kappa.questions[one.name] for one in answers.descriptors}
    category = {"unweighted": kappa.questions[answers.category.name].kappa} if answers.category else {}
    delong = {key: pair.contrasts[age].delong for key, age in _AGE_KEYS.items()}
    return {
        "first": answers.readings[pair.first]._asdict(),
        "second": answers.readings[pair.second]._asdict(),
        "days": kappa.days,
        "n": {name: one.n for name, one in found.items()} | {"overall": kappa.n},
        "kappa": {name: estimate(one.kappa) for name, one in found.items()}
        | {"overall": estimate(kappa.overall)},
        "category_kappa": {name: estimate(measure) for name, measure in (category | kappa.weighted).items()},
        "confusion": {
            one.name: {"terms": list(one.labels), "counts": kappa.questions[one.name].counts.tolist()}
            for one in answers.questions
        },
        "delong": {key: {"difference": one.difference.value, "p": one.p} for key, one in delong.items()},
        "changes": _changes(results, pair),
    }


def _changes(results: Agreement, pair: Pair) -> list[dict[str, Any]] | None:
    if (one := pair.changes) is None:
        return None
    descriptors = list(enumerate(descriptor.name for descriptor in results.answers.descriptors))
    return [
        {
            "case": results.answers.cases[case],
            "before": float(one.before[row]),
            "after": float(one.after[row]),
            "moves": {name: float(one.moves[row, at]) for at, name in descriptors if one.changed[row, at]},
        }
        for row, case in enumerate(one.cases)
    ]
