"""This gives any analysis that is broken down by a variable its table, forest plot, sentence and JSON.

An analysis splits its lesions with `cohort.levels.levels`, measures each part, and hands over a `Breakdown`.
"""

import textwrap
from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any, NamedTuple

from sonocadx.engine.cohort.levels import MISSING
from sonocadx.engine.core.wording import count_of, uncapitalised
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series, Tone
from sonocadx.engine.render.json_values import nan_to_null
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.table import TextTable, explained, interval, number, p_value, whole
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.subgroups import Difference, Heterogeneity, difference, has_variance, heterogeneity

_MOST_PANELS = 4
_FEWEST = 5


def too_few(lesions: int, malignant: int, heading: str) -> bool:
    """Say whether a subgroup is too small for an interval of the measure with this heading."""
    return lesions < 2 * _FEWEST or ("AUC" in heading and min(malignant, lesions - malignant) < _FEWEST)


class Subgroup(NamedTuple):
    level: str
    lesions: int
    malignant: int
    measures: Mapping[str, Measure]
    """These go by heading, such as "AUC", with the main one first. All subgroups have the same headings."""
    document: Mapping[str, Any]
    """These are the command's main JSON keys, for this subgroup."""

    def tested(self, heading: str) -> Measure:
        """Give a measure as the tests take it: without its interval, if that rests on too few lesions."""
        measure = self.measures[heading]
        if too_few(self.lesions, self.malignant, heading) or not has_variance(measure):
            return Measure(measure.value, reason=measure.reason)
        return measure


class Breakdown(NamedTuple):
    variable: str
    subgroups: Sequence[Subgroup]
    overall: Mapping[str, Measure]
    """These are the same measures, of all the lesions."""

    @property
    def known(self) -> list[Subgroup]:
        """Lesions with no value of the variable are shown, but enter no test."""
        return [subgroup for subgroup in self.subgroups if subgroup.level != MISSING]

    @property
    def reference(self) -> Subgroup | None:
        """The largest subgroup is the one that the others are set against."""
        return max(self.known, key=lambda subgroup: subgroup.lesions, default=None)

    def test(self, heading: str) -> Heterogeneity:
        return heterogeneity([subgroup.tested(heading) for subgroup in self.known])

    def differences(self, heading: str) -> dict[str, Difference]:
        """Take the reference from each other subgroup, by level."""
        reference = self.reference
        return {
            subgroup.level: difference(subgroup.tested(heading), reference.tested(heading))
            for subgroup in self.known
            if reference and subgroup is not reference
        }


def subgroup_document(breakdown: Breakdown) -> dict[str, Any]:
    """Make the keys `subgroups` and `subgroup_tests`, to add to an analysis's JSON."""
    subgroups = [
        {
            **subgroup.document,
            "variable": breakdown.variable,
            "level": subgroup.level,
            "lesions": subgroup.lesions,
            "malignant": subgroup.malignant,
        }
        for subgroup in breakdown.subgroups
    ]
    tests = [_test_document(breakdown, heading) for heading in breakdown.overall]
    return nan_to_null({"subgroups": subgroups, "subgroup_tests": tests})


def subgroup_table(breakdown: Breakdown) -> TextTable:
    rows, reasons = [], []
    for heading, overall in breakdown.overall.items():
        differences, test = breakdown.differences(heading), breakdown.test(heading)
        for subgroup in breakdown.subgroups:
            measure, gap = subgroup.tested(heading), differences.get(subgroup.level)
            counts = [whole(subgroup.lesions), whole(subgroup.malignant)]
            against = [interval(gap.estimate), p_value(gap.p)] if gap else ["", ""]
            rows.append([heading, subgroup.level, *counts, interval(measure), *against])
            reasons.append(measure.reason)
        lesions = sum(subgroup.lesions for subgroup in breakdown.subgroups)
        malignant = sum(subgroup.malignant for subgroup in breakdown.subgroups)
        rows.append(
            [heading, "All", whole(lesions), whole(malignant), interval(overall), "", p_value(test.p)]
        )
        reasons.append(test.reason)
    note = (
        "The p beside All tests whether any subgroups differ. No p is adjusted for the number of tests. A "
        f"subgroup with under {2 * _FEWEST} lesions, under {_FEWEST} of a class for an AUC, or no variance "
        "has no interval and is not tested."
    )
    if breakdown.reference:
        note = f"Differences are from {breakdown.reference.level}, the largest subgroup. {note}"
    header = ["Measure", "Subgroup", "Lesions", "Malignant", "Estimate (95 %)", "Difference (95 %)", "p"]
    return TextTable(f"Results by {breakdown.variable}", header, rows, explained(note, reasons))


def forest_plot(breakdown: Breakdown) -> Chart:
    """Draw a panel for each of the first measures."""
    names = [row_name(group.level, group.malignant, group.lesions) for group in breakdown.subgroups]
    panels = [
        forest_panel(heading, names, [subgroup.tested(heading) for subgroup in breakdown.subgroups], overall)
        for heading, overall in list(breakdown.overall.items())[:_MOST_PANELS]
    ]
    caption = (
        "Each subgroup's estimate with its 95 % interval, and in brackets its cancers and lesions. "
        "The dashed line is the estimate for all lesions. A point with no bar rests on too few lesions."
    )
    return Chart(f"Results by {breakdown.variable}", caption, panels)


def row_name(level: str, malignant: int, lesions: int) -> str:
    name = textwrap.fill(level, 26, max_lines=2, placeholder="…")
    return f"{name} ({malignant}/{lesions})"


def forest_panel(
    heading: str,
    names: Sequence[str],
    measures: Sequence[Measure],
    overall: Measure,
    overall_name: str = "All",
) -> Panel:
    """Draw a row for each measure, and a last one for them all."""

    def points(shown: Sequence[Measure], first_row: int, tone: Tone) -> Series:
        return Series(
            kind=Kind.POINTS,
            x=[measure.value for measure in shown],
            y=[-first_row - row for row in range(len(shown))],
            tone=tone,
            low=[measure.low for measure in shown],
            high=[measure.high for measure in shown],
        )

    series = [
        Series(Kind.UPRIGHT, [overall.value], tone=Tone.MUTED),
        points(measures, 0, Tone.FIRST),
        points([overall], len(measures), Tone.FOURTH),
    ]
    return Panel("", heading, "", series, y_names=[*names, overall_name])


def subgroup_summary(breakdown: Breakdown) -> str:
    """Say in a sentence how the main measure varies. A handful of lesions must not set its range."""
    heading = next(iter(breakdown.overall))
    large = [group for group in breakdown.known if not too_few(group.lesions, group.malignant, heading)]
    values = {subgroup.level: subgroup.measures[heading].value for subgroup in large}
    rising = sorted((value, level) for level, value in values.items() if not isnan(value))
    if len(rising) < 2:
        return f"By {breakdown.variable}, fewer than two subgroups are large enough to compare."
    test = breakdown.test(heading)
    verdict = (
        f"no test, since {test.reason}" if test.reason else f"p {p_value(test.p, '= ')} for a difference"
    )
    (least, lowest), (most, highest) = rising[0], rising[-1]
    small = len(breakdown.known) - len(large)
    without = f", without {count_of(small, 'small subgroup')}" if small else ""
    return (
        f"By {breakdown.variable}{without}, {uncapitalised(heading)} runs from {number(least)} ({lowest}) "
        f"to {number(most)} ({highest}); {verdict}."
    )


def subgroup_methods(variable: str) -> str:
    """Word the breakdown for a manuscript."""
    return (
        f"Results were broken down by {variable}, with nothing refitted. Subgroups were taken as independent "
        "and compared by Wald's χ² test, with a 95 % interval for each one's difference from the largest."
    )


def with_breakdown(outcome: Outcome, breakdown: Breakdown | None) -> Outcome:
    """Add all of the above to an outcome. The table and the plot go last in its main text."""
    if breakdown is None:
        return outcome
    if not breakdown.overall:  # There is nothing to compare, but the subgroups can still be counted.
        return outcome._replace(document={**outcome.document, **subgroup_document(breakdown)})
    tables, charts = list(outcome.tables), list(outcome.charts)
    tables.insert(outcome.main_tables, subgroup_table(breakdown))
    charts.insert(outcome.main_charts, forest_plot(breakdown))
    return outcome._replace(
        summary=f"{outcome.summary} {subgroup_summary(breakdown)}",
        methods=f"{outcome.methods} {subgroup_methods(breakdown.variable)}",
        tables=tables,
        charts=charts,
        document={**outcome.document, **subgroup_document(breakdown)},
        main_tables=outcome.main_tables + 1,
        main_charts=outcome.main_charts + 1,
    )


def subset_words(where: str, by: str) -> list[str]:
    """Word a filter and a breakdown for the line that tells results apart."""
    return [words for words, given in ((f"only {where}", where), (f"by {by}", by)) if given]


def _test_document(breakdown: Breakdown, heading: str) -> dict[str, Any]:
    test, reference = breakdown.test(heading), breakdown.reference
    document = {"variable": breakdown.variable, "measure": heading, **test._asdict()}
    if not test.reason:
        del document["reason"]
    document["differences"] = [
        {"level": level, "minus": reference.level, "difference": gap.estimate.as_json(), "p": gap.p}
        for level, gap in breakdown.differences(heading).items()
        if reference
    ]
    return document
