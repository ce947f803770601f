"""This module sets several stored comparisons side by side, from their JSON keys."""

import textwrap
from collections.abc import Mapping
from math import nan
from typing import Any, NamedTuple

from sonocadx.engine.core.wording import listed
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.table import TextTable, interval, number, p_value, whole
from sonocadx.engine.stats.measure import Measure


class _Pair(NamedTuple):
    title: str
    lesions: int
    aucs: tuple[float, float]
    difference: Measure
    p: float


def comparisons_together(outcomes: Mapping[str, Outcome]) -> Outcome:
    """Give a row for each pair. Its breakdowns, however many, become a column of their tests."""
    pairs: dict[str, _Pair] = {}
    tests: dict[str, list[str]] = {}
    for outcome in outcomes.values():
        pair = _pair(outcome.document)
        key = repr(pair)
        pairs.setdefault(key, pair)
        for test in outcome.document.get("subgroup_tests", ())[:1]:
            p = "no test" if test["p"] is None else p_value(test["p"])
            tests.setdefault(key, []).append(f"{test['variable']} {p}")
    differences = [f"{interval(pair.difference, 2)} for {pair.title}" for pair in pairs.values()]
    return Outcome(
        title="Comparisons",
        summary=f"The difference in AUC was {listed(differences)}.",
        methods="",
        tables=[_table(pairs, tests)],
        charts=[_chart(list(pairs.values()))],
        document={},
        simulated=any(outcome.simulated for outcome in outcomes.values()),
    )


def _pair(document: Mapping[str, Any]) -> _Pair:
    first, second = document["first"], document["second"]
    return _Pair(
        title=f"{first['name']} minus {second['name']}",
        lesions=document["lesions"],
        aucs=(first["auc"]["value"], second["auc"]["value"]),
        difference=Measure.from_json(document["auc_difference"]),
        p=nan if document["p"] is None else document["p"],
    )


def _table(pairs: Mapping[str, _Pair], tests: Mapping[str, list[str]]) -> TextTable:
    header = ["First minus second", "Lesions", "AUC, first", "AUC, second", "Difference (95 %)", "p"]
    rows = [
        [pair.title, whole(pair.lesions), *map(number, pair.aucs), interval(pair.difference), p_value(pair.p)]
        for pair in pairs.values()
    ]
    note = (
        "Each pair is compared on the lesions that both had scored. No p is adjusted for the number of tests."
    )
    if tests:
        header.append("p between subgroups")
        rows = [[*row, "; ".join(tests.get(key, ()))] for key, row in zip(pairs, rows, strict=True)]
        note += " The last column tests whether the difference itself varies with the variable that it names."
    return TextTable("Paired differences in AUC", header, rows, note)


def _chart(pairs: list[_Pair]) -> Chart:
    points = Series(
        kind=Kind.POINTS,
        x=[pair.difference.value for pair in pairs],
        y=[-row for row in range(len(pairs))],
        low=[pair.difference.low for pair in pairs],
        high=[pair.difference.high for pair in pairs],
    )
    names = [textwrap.shorten(pair.title, 80, placeholder="…") for pair in pairs]
    series = [Series(Kind.UPRIGHT, [0], tone=Tone.MUTED), points]
    caption = (
        "Bars are 95 % intervals. Right of the dashed line, the first of a pair ranks the lesions better."
    )
    return Chart(
        "Paired differences in AUC", caption, [Panel("", "Difference in AUC", "", series, y_names=names)]
    )
