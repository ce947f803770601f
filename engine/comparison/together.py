"""This module sets several stored comparisons side by side, from their JSON keys."""

from collections.abc import Iterator, Mapping, Sequence
from math import nan
from typing import Any, NamedTuple

from sonocadx.engine.comparison.figures_together import Rated, roc_chart, subgroups_chart
from sonocadx.engine.core.wording import count_of, listed
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.table import TextTable, interval, number, p_value, percent_interval, whole
from sonocadx.engine.results.caveats import sentences
from sonocadx.engine.results.labels import labels_of, within_sentence
from sonocadx.engine.results.subgroups import subgroup_methods
from sonocadx.engine.stats.measure import Measure

Document = Mapping[str, Any]
_SIDES = "first", "second"


class _Pair(NamedTuple):
    """A pair is two sides on the same lesions, however often it was broken down."""

    lesions: str
    first: str
    second: str
    documents: list[Document]

    @property
    def document(self) -> Document:
        return self.documents[0]

    @property
    def difference(self) -> Measure:
        return Measure.from_json(self.document["auc_difference"])

    @property
    def tests(self) -> dict[str, float | None]:
        """These say, by variable, whether the difference varies with it."""
        tests = (test for document in self.documents for test in document.get("subgroup_tests", ())[:1])
        return {test["variable"]: test["p"] for test in tests}


def comparisons_together(outcomes: Mapping[str, Outcome]) -> Outcome:
    pairs = _pairs([outcome.document for outcome in outcomes.values()])
    rated = [
        Rated(pair.lesions, label, side, document)
        for pair in pairs
        for document in pair.documents
        for side, label in zip(_SIDES, (pair.first, pair.second), strict=True)
    ]
    main, *others = _findings(pairs)
    further = " ".join([*others, *_variables_decisions(rated)])
    return Outcome(
        title="Comparisons",
        summary="\n\n".join(filter(None, [main, further, _subgroup_finding(pairs)])),
        methods=_methods(outcomes, pairs),
        tables=[_table(pairs)],
        charts=[chart for chart in (roc_chart(rated), subgroups_chart(rated)) if chart],
        document={},
        simulated=any(outcome.simulated for outcome in outcomes.values()),
    )


def _pairs(documents: Sequence[Document]) -> list[_Pair]:
    """Gather the pairs by data set, in the order in which they were run."""
    pairs: dict[str, _Pair] = {}
    for lesions in dict.fromkeys(document["lesions_of"] for document in documents):
        own = [document for document in documents if document["lesions_of"] == lesions]
        sides = {document[side]["name"]: document[side] for document in own for side in _SIDES}
        called = [(side["result"], side["model"]) for side in sides.values()]
        labels = dict(zip(sides, labels_of(called), strict=True))
        for document in own:
            first, second = (labels[document[side]["name"]] for side in _SIDES)
            key = repr((lesions, first, second, document["lesions"], document["auc_difference"]))
            pairs.setdefault(key, _Pair(lesions, first, second, [])).documents.append(document)
    return list(pairs.values())


def _findings(pairs: Sequence[_Pair]) -> Iterator[str]:
    """Give a sentence for each side that others were set against, first for the one with the most."""
    against: dict[tuple[str, str, int], list[_Pair]] = {}
    for pair in pairs:
        against.setdefault((pair.lesions, pair.second, pair.document["lesions"]), []).append(pair)
    for (lesions, second, count), group in sorted(against.items(), key=lambda item: -len(item[1])):
        auc = number(group[0].document["second"]["auc"]["value"])
        differences = [f"{interval(pair.difference)} for {within_sentence(pair.first)}" for pair in group]
        yield (
            f"On {lesions} ({count_of(count, 'lesion')}), the AUC differed from that of "
            f"{within_sentence(second)}, {auc}, by {listed(differences)}."
        )


def _variables_decisions(rated: Sequence[Rated]) -> list[str]:
    """A variable, such as the radiologists' category, has no result of its own that would say this."""
    largest = {
        (side.lesions, side.label): side.document[side.side]
        for side in sorted(rated, key=lambda side: side.document["lesions"])
        if side.is_variable
    }
    return [
        f"On {lesions}, {within_sentence(label)} had a sensitivity of "
        f"{percent_interval(Measure.from_json(side['sensitivity']))} and a specificity of "
        f"{percent_interval(Measure.from_json(side['specificity']))}."
        for (lesions, label), side in largest.items()
    ]


def _subgroup_finding(pairs: Sequence[_Pair]) -> str:
    tests = [(p, variable, pair) for pair in pairs for variable, p in pair.tests.items() if p is not None]
    if not tests:
        return ""
    least, variable, pair = min(tests, key=lambda test: test[0])
    varied = listed(list(dict.fromkeys(variable for _, variable, _ in tests)))
    return (
        f"Whether a difference varied with {varied} was tested {count_of(len(tests), 'time')}. The least "
        f"unadjusted p was {p_value(least)}, for {within_sentence(pair.first)} against "
        f"{within_sentence(pair.second)} by {variable} on {pair.lesions}."
    )


def _methods(outcomes: Mapping[str, Outcome], pairs: Sequence[_Pair]) -> str:
    """Say each thing once. The table names the pairs."""
    variables = list(dict.fromkeys(variable for pair in pairs for variable in pair.tests))
    breakdowns = {sentence for variable in variables for sentence in sentences(subgroup_methods(variable))}
    said = (sentence for outcome in outcomes.values() for sentence in sentences(outcome.methods))
    kept = [
        sentence
        for sentence in dict.fromkeys(said)
        if sentence not in breakdowns and " was compared with " not in sentence
    ]
    return " ".join([*kept, subgroup_methods(listed(variables))] if variables else kept)


def _table(pairs: Sequence[_Pair]) -> TextTable:
    header = [
        "Data set",
        "First minus second",
        "Lesions",
        "First AUC",
        "Second AUC",
        "Difference (95 %)",
        "p",
    ]
    rows = [
        [
            pair.lesions,
            f"{pair.first} minus {within_sentence(pair.second)}",
            whole(pair.document["lesions"]),
            *(number(pair.document[side]["auc"]["value"]) for side in _SIDES),
            interval(pair.difference),
            p_value(nan if pair.document["p"] is None else pair.document["p"]),
        ]
        for pair in pairs
    ]
    note = (
        "Each pair is compared on the lesions that both had scored. No p is adjusted for the number of tests."
    )
    if any(pair.tests for pair in pairs):
        header.append("p between subgroups")
        for row, pair in zip(rows, pairs, strict=True):
            tests = (f"{name} {'no test' if p is None else p_value(p)}" for name, p in pair.tests.items())
            row.append("; ".join(tests))
        note += " The last column tests whether the difference itself varies with the variable that it names."
    return TextTable("Paired differences in AUC", header, rows, note)
