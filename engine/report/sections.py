"""This module writes the Results, and shares the tables and figures between main text and supplement."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from operator import attrgetter

from sonocadx.engine.core.wording import count_of, listed
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.table import TextTable, percent
from sonocadx.engine.report.blocks import Drawing, Exhibit, Heading, Paragraph, Part, Table
from sonocadx.engine.report.contents import (
    Contents,
    Reported,
    by_analysis,
    marks,
    marks_of,
    resting_on,
    together,
)
from sonocadx.engine.report.flow import flow_diagram
from sonocadx.engine.report.limitations import warnings
from sonocadx.engine.report.methods import credits_due, outside_sets
from sonocadx.engine.results.caveats import paragraphs, sentences

MOST_IN_MAIN_TEXT = 5
"""The main text has this many tables at most, and as many figures."""
_OUTSIDE_COHORT = "The lesions of "
Content = TextTable | Drawing


@dataclass(eq=False)
class Item:
    """An item is a table or figure that has no number yet."""

    content: Content
    marks: Sequence[str]


@dataclass
class Section:
    heading: str
    text: list[Paragraph]
    leading: list[Item] = field(default_factory=list)
    """These go in the main text while it has room, the first ones first."""
    details: list[Item] = field(default_factory=list)
    notes: list[Paragraph] = field(default_factory=list)


def write_results(text: Part, supplement: Part, contents: Contents, chosen: Sequence[Reported]) -> None:
    data = _data_section(contents, chosen)
    sections = [data, *(_section(contents, chosen, results, data) for results in by_analysis(chosen))]
    in_main_text = [*_share_out(sections, tables=True), *_share_out(sections, tables=False)]
    text.add(Heading("Results", 1))
    if not (chosen or data.leading):
        text.add("There are none yet.")
    for section in sections:
        if section.text or section.leading:
            _write_section(text, supplement, section, in_main_text)


def _data_section(contents: Contents, chosen: Sequence[Reported]) -> Section:
    section, simulated = Section("Lesions", _counts(chosen)), contents.study.simulated
    if flow := flow_diagram(contents, chosen):
        section.leading.append(Item(flow, marks_of(chosen, simulated)))
    if contents.cohort:
        table = contents.cohort._replace(title=f"The cohort of {contents.name}")
        section.leading.append(Item(table, marks(simulated)))
    for result in outside_sets(chosen).values():
        described = (table for table in result.outcome.tables if table.title.startswith(_OUTSIDE_COHORT))
        section.leading += [Item(table, result.marks) for table in described]
    return section


def _counts(chosen: Sequence[Reported]) -> list[Paragraph]:
    """Say how many lesions of each data set the analyses took."""
    intakes, said = [result.intake for result in chosen if result.intake], []
    for name in dict.fromkeys(intake.data_set for intake in intakes):
        own = sorted((intake for intake in intakes if intake.data_set == name), key=attrgetter("analysed"))
        fewest, most = own[0], own[-1]
        total = count_of(most.analysed + sum(most.left_out.values()), "lesion")
        sentence = f"All {total} of {name} were analysed"
        if most.left_out:
            sentence = f"Of the {total} of {name}, {most.analysed:,} were analysed"
        if most.malignant is not None:
            sentence += f", and {most.malignant:,} ({percent(most.malignant / most.analysed)}) were malignant"
        if fewest.analysed < most.analysed:
            sentence += f"; some analyses took as few as {fewest.analysed:,}"
        said.append(f"{sentence}.")
    return [Paragraph(" ".join(said))] if said else []


def _section(
    contents: Contents, chosen: Sequence[Reported], results: Sequence[Reported], data: Section
) -> Section:
    section, several, joint = Section(results[0].topic.heading, []), len(results) > 1, together(results)
    if joint:
        section.text += map(Paragraph, paragraphs(joint.summary))
        shared: list[Content] = [*joint.tables, *joint.charts]
        section.leading += [Item(content, marks_of(results)) for content in shared]
    credits = [f"{credit}." for credit in credits_due(contents, chosen)]
    placed = [item.content for item in data.leading if isinstance(item.content, TextTable)]
    for result in results:
        outcome, lead = result.outcome, f"{result.full_name}." if several else ""
        finding = " ".join(sentences(outcome.summary))
        notes = " ".join(sentences(" ".join(note for note in outcome.notes if note not in credits)))
        if result.stale:
            section.text.append(Paragraph(result.stale, "warning", lead))
        if joint:
            section.notes.append(Paragraph(f"{finding} {notes}".strip(), "note", lead))
        else:
            about = f"{result.name} ({result.listed.about})." if several else ""
            section.text.append(Paragraph(finding, lead=about))
            section.notes += [Paragraph(notes, "note", lead)] if notes else []
        main, rest = _exhibits(result, placed, joint)
        if joint:  # A second breakdown of the same scores repeats most of its tables.
            placed += [content for content in rest if isinstance(content, TextTable)]
        section.leading += _items(result, main, several)
        section.details += _items(result, rest, several)
    said = [paragraph.text for paragraph in section.text]
    unreported = [result for result in resting_on(contents, results) if result not in chosen]
    if unsaid := warnings(contents, [*results, *unreported], said):
        section.text.append(Paragraph(" ".join(unsaid)))
    return section


def _exhibits(
    result: Reported, placed: Sequence[TextTable], joint: Outcome | None
) -> tuple[list[Content], list[Content]]:
    """Divide a result's tables and figures into those that may go in the main text, and the rest."""
    outcome = result.outcome
    first, further = (
        [table for table in tables if table.rows and table not in placed]
        for tables in (outcome.tables[: outcome.main_tables], outcome.tables[outcome.main_tables :])
    )
    charts, plates = outcome.charts[: outcome.main_charts], [result.plate] if result.plate else []
    if not joint:
        return [*first, *charts, *plates], [*further, *result.plate_tables, *outcome.charts[len(charts) :]]
    # All that each of many results has would bury the supplement.
    joint_titles = [chart.title for chart in joint.charts]
    if result.topic.of_results:
        return [], [*first, *(table for table in further if table.header[0] != "Lesion")]
    return [], [*first, *further, *(chart for chart in charts if chart.title not in joint_titles)]


def _items(result: Reported, contents: Sequence[Content], several: bool) -> list[Item]:
    if several:
        contents = [content._replace(title=_whose(content.title, result.name)) for content in contents]
    return [Item(content, result.marks) for content in contents]


def _whose(title: str, name: str) -> str:
    return title if name in title else f"{name}: {title}"


def _share_out(sections: Sequence[Section], tables: bool) -> list[Item]:
    """Give every section's first exhibit a place in the main text before any section's second."""
    queues = (
        [item for item in section.leading if isinstance(item.content, TextTable) == tables]
        for section in sections
    )
    return [item for turn in zip_longest(*queues) for item in turn if item][:MOST_IN_MAIN_TEXT]


def _write_section(text: Part, supplement: Part, section: Section, in_main_text: Sequence[Item]) -> None:
    shown = [text.exhibit(item.content, item.marks) for item in section.leading if item in in_main_text]
    rest = [item for item in (*section.leading, *section.details) if item not in in_main_text]
    further = [supplement.exhibit(item.content, item.marks) for item in rest]
    pointers = []
    if shown:
        pointers.append(f"See {listed([exhibit.name for exhibit in shown])}.")
    if further:
        pointers.append(f"The supplement has more, in {_ranges(further)}.")
    text.add(Heading(section.heading), *section.text, " ".join(pointers), *shown)
    if further or section.notes:
        supplement.add(Heading(section.heading), *section.notes, *further)


def _ranges(exhibits: Sequence[Exhibit]) -> str:
    ranges = []
    for tables in (True, False):
        names = [exhibit.name for exhibit in exhibits if isinstance(exhibit, Table) == tables]
        if len(names) > 1:
            kind, first = names[0].split()
            ranges.append(f"{kind}s {first} {'and' if len(names) == 2 else 'to'} {names[-1].split()[1]}")
        else:
            ranges += names
    return listed(ranges)
