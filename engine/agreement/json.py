"""This gives the observer study as the JSON document that scripts rely on."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from math import isnan
from typing import Any

import numpy as np
from msgspec import Raw
from msgspec.json import encode
from numpy.typing import NDArray

from sonocadx.engine.agreement.bayes import WITH_AGE, WITHOUT_AGE, Classifier
from sonocadx.engine.agreement.changes import Changes
from sonocadx.engine.agreement.kappa import MeanKappa
from sonocadx.engine.agreement.results import MOST_LISTED, Agreement, Pair
from sonocadx.engine.agreement.wording import notes
from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.render.json_values import nan_to_null
from sonocadx.engine.stats.icc import HEADLINE
from sonocadx.engine.stats.kappa import confusion
from sonocadx.engine.study.answers import Answers

_AGE_KEYS = {"without_age": WITHOUT_AGE, "with_age": WITH_AGE}
_SUFFIXES = {"": WITHOUT_AGE, "_with_age": WITH_AGE}


def agreement_document(results: Agreement) -> dict[str, Any]:
    """Give the document that is stored. `in_full` adds what is too long for that."""
    answers = results.answers
    document = {
        "seed": results.seed,
        "simulated": answers.source.simulated,
        "lexicon": answers.source.lexicon.title,
        "notes": notes(results),
        "threshold": None if isnan(results.threshold) else results.threshold,
        "cases": list(answers.cases),
        **main_keys(results),
    }
    assert results.transfers is not None
    for at, reading in enumerate(document["readings"]):
        for suffix, age in _SUFFIXES.items():
            reading[f"probability{suffix}"] = _listed(results.diagnoses[at].bayes[age].values)
            reading[f"auc_on_each{suffix}"] = _listed(results.transfers[int(age), at])
    return document


def main_keys(results: Agreement) -> dict[str, Any]:
    """Give the keys that a subgroup has too."""
    groups = results.groups
    means = {
        kind: {key: _mean(mean) for key, mean in of_kind.items()} for kind, of_kind in results.means.items()
    }
    return nan_to_null(
        {
            "mean_kappa": means,
            "pairs": [_pair(results.answers, pair) for pair in results.listed_pairs],
            "readings": [_reading(results, at) for at in range(len(results.answers.readings))],
            "icc": [
                {"reader": group.reader, "n": group.icc[WITHOUT_AGE].cases}
                | {key: group.icc[age].forms[HEADLINE].as_json() for key, age in _AGE_KEYS.items()}
                for group in groups
                if group.reader
            ],
            "size_icc": [
                {"readings": group.title, "n": group.size.cases, "icc": group.size.forms[HEADLINE].as_json()}
                for group in groups
                if group.size
            ],
        }
    )


def in_full(document: Mapping[str, Any], results: Agreement) -> dict[str, Any]:
    """Give every pair, with its counts and changed lesions. They come one by one, as they may be many."""
    return {**document, "pairs": _full_pairs(results)}


def _full_pairs(results: Agreement) -> Iterator[bytes]:
    answers, write_changes = results.answers, _ChangeWriter(results.answers)
    classifier_of = lru_cache(1)(lambda reading: Classifier(answers, reading))
    for pair in results.pairs:
        document = _pair(answers, pair)  # The encoder writes NaN as null.
        document["confusion"] = {
            asked.name: {
                "terms": list(asked.labels),
                "counts": confusion(
                    asked.codes[pair.first], asked.codes[pair.second], len(asked.labels)
                ).tolist(),
            }
            for asked in answers.questions
        }
        if pair.same_reader or len(results.pairs) <= MOST_LISTED:
            found = results.changes(pair, classifier_of(pair.first))
            document["changes"] = write_changes(found) if found else None
        yield encode(document)


def _listed(values: Floats) -> list[float | None]:
    return [None if isnan(value) else value for value in values.tolist()]


def _mean(mean: MeanKappa) -> dict[str, Any]:
    return {**mean.kappa.as_json(), "pairs": mean.pairs, "least": mean.least, "most": mean.most}


def _reading(results: Agreement, at: int) -> dict[str, Any]:
    reading, diagnosis = results.answers.readings[at], results.diagnoses[at]
    document: dict[str, Any] = {
        **reading._asdict(),
        "role": reading.role.value,
        "n": diagnosis.bayes[WITHOUT_AGE].n,
    }
    for suffix, age in _SUFFIXES.items():
        document[f"auc_pairs{suffix}"] = diagnosis.by_pairs[age].as_json()
        document[f"auc{suffix}"] = diagnosis.bayes[age].auc.as_json()
    return document | {"own_auc": {name: scored.auc.as_json() for name, scored in diagnosis.own.items()}}


def _pair(answers: Answers, pair: Pair) -> dict[str, Any]:
    kappa = pair.kappa
    described = {descriptor.name: kappa.questions[descriptor.name] for descriptor in answers.descriptors}
    category = {"unweighted": kappa.questions[answers.category.name].kappa} if answers.category else {}
    document = {
        "first": answers.readings[pair.first]._asdict(),
        "second": answers.readings[pair.second]._asdict(),
        "days": kappa.days,
        "n": {name: found.n for name, found in described.items()} | {"overall": kappa.n},
        "kappa": {name: found.kappa.as_json() for name, found in described.items()}
        | {"overall": kappa.overall.as_json()},
        "category_kappa": {name: measure.as_json() for name, measure in (category | kappa.weighted).items()},
    }
    for name, field in (("delong", "delong"), ("delong_pairs", "by_pairs")) if pair.contrasts else ():
        tests = {key: getattr(pair.contrasts[age], field) for key, age in _AGE_KEYS.items()}
        document[name] = {
            key: {"difference": test.difference.value, "p": test.p} for key, test in tests.items()
        }
    if pair.size:
        document["size_mm"] = {"n": pair.size.n, **pair.size.limits._asdict()}
    return document


class _ChangeWriter:
    """This writes a pair's changed lesions as JSON text, each as {"case", "before", "after", "moves"}.

    A large study has a million of them, and a dictionary for each would take as long as the whole analysis.
    """

    def __init__(self, answers: Answers) -> None:
        self._openings = np.array(
            [b'}},{"case":%b,"before":' % encode(case) for case in answers.cases], object
        )
        keys = np.array([encode(descriptor.name) + b":" for descriptor in answers.descriptors], object)
        self._first_keys = np.array([b',"moves":{' + key for key in keys], object)
        self._later_keys = np.array([b"," + key for key in keys], object)

    def __call__(self, found: Changes) -> Raw:
        if not len(found.cases):
            return Raw(b"[]")
        rows, columns = np.nonzero(found.changed)
        first_moves = np.flatnonzero(np.diff(rows, prepend=-1))
        # A lesion has four pieces, and then two for each move.
        starts = 4 * np.arange(len(found.cases)) + 2 * first_moves
        moves = 4 * (rows + 1) + 2 * np.arange(len(rows))
        pieces = np.empty(4 * len(starts) + 2 * len(moves), object)
        pieces[starts], pieces[starts + 1] = self._openings[found.cases], _spelled(found.before)
        pieces[starts + 2], pieces[starts + 3] = np.array(b',"after":', object), _spelled(found.after)
        pieces[moves], pieces[moves + 1] = self._later_keys[columns], _spelled(found.moves[rows, columns])
        pieces[moves[first_moves]] = self._first_keys[columns[first_moves]]
        return Raw(b"[" + b"".join(pieces.tolist()).removeprefix(b"}},") + b"}}]")


def _spelled(values: Floats) -> NDArray[Any]:
    return np.fromiter(encode(values.tolist())[1:-1].split(b","), object)
