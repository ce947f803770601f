"""This module writes the Results, and shares the tables and figures between main text and supplement."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from sonocadx.engine.core.wording import listed
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.report.blocks import Drawing, Exhibit, Heading, Paragraph, Part, Table
from sonocadx.engine.report.contents import Contents, Reported, by_analysis, marks, marks_of, sentences
from sonocadx.engine.report.flow import flow_diagram
from sonocadx.engine.report.methods import credits_due, outside_sets

MOST_IN_MAIN_TEXT = 5
"""The main text has this many tables at most, and as many figures."""
_OUTSIDE_COHORT = "The lesions of "


@dataclass(eq=False)
class Item:
    """An item is a table or figure that has no number yet."""

    content: TextTable | Drawing
    marks: Sequence[str]


@dataclass
class Section:
    heading: str
    text: list[Paragraph]
    leading: list[Item] = field(default_factory=list)
    """These go in the main text while it has room, the first ones first."""
    details: list[Item] = field(default_factory=list)
    notes: list[Paragraph] = field(default_factory=list)


def together(results: Sequence[Reported]) -> Outcome | None:
    """Set several results of one analysis side by side, if it has a way to."""
    outcomes = {result.name: result.outcome for result in results}
    return results[0].listed.analysis.together(outcomes) if len(results) > 1 else None


def write_results(text: Part, supplement: Part, contents: Contents, chosen: Sequence[Reported]) -> None:
    data = _data_section(contents, chosen)
    credits = [f"{credit}." for credit in credits_due(contents, chosen)]
    sections = [data, *(_section(results, data, credits) for results in by_analysis(chosen))]
    in_main_text = [*_share_out(sections, tables=True), *_share_out(sections, tables=False)]
    text.add(Heading("Results", 1))
    if not (chosen or data.leading):
        text.add("There are none yet.")
    for section in sections:
        if section.text or section.leading:
            _write_section(text, supplement, section, in_main_text)


def _data_section(contents: Contents, chosen: Sequence[Reported]) -> Section:
    section, simulated = Section("Lesions", []), contents.study.simulated
    if flow := flow_diagram(contents, chosen):
        section.leading.append(Item(flow, marks_of(chosen, simulated)))
    if contents.cohort:
        table = contents.cohort._replace(title=f"The cohort of {contents.name}")
        section.leading.append(Item(table, marks(simulated)))
    for result in outside_sets(chosen).values():
        described = (table for table in result.outcome.tables if table.title.startswith(_OUTSIDE_COHORT))
        section.leading += [Item(table, result.marks) for table in described]
    return section


def _section(results: Sequence[Reported], data: Section, credits: Sequence[str]) -> Section:
    section, several = Section(results[0].topic.heading, []), len(results) > 1
    if joint := together(results):
        section.text.append(Paragraph(joint.summary))
        shared: list[TextTable | Drawing] = [*joint.tables, *joint.charts]
        section.leading += [Item(content, marks_of(results)) for content in shared]
    cohorts = [item.content for item in data.leading if isinstance(item.content, TextTable)]
    for result in results:
        outcome, lead = result.outcome, f"{result.name}." if several else ""
        finding = " ".join(sentences(outcome.summary))
        if result.stale:
            section.text.append(Paragraph(result.stale, "warning", lead))
        if joint:
            section.notes.append(Paragraph(finding, lead=lead))
        else:
            about = f"{result.name} ({result.listed.about})." if several else ""
            section.text.append(Paragraph(finding, lead=about))
        if notes := [note for note in outcome.notes if note not in credits]:
            section.notes.append(
                Paragraph(" ".join(sentences(" ".join(notes))), "note", "" if joint else lead)
            )
        tables = [table for table in outcome.tables if table.rows and table not in cohorts]
        main = _items(
            result, [*tables[: outcome.main_tables], *outcome.charts[: outcome.main_charts]], several
        )
        rest: list[TextTable | Drawing] = [*tables[outcome.main_tables :], *result.plate_tables]
        if joint:  # The further figures of each of many results would bury the supplement.
            section.details += main
        else:
            section.leading += [*main, *_items(result, [result.plate] if result.plate else [], several)]
            rest += outcome.charts[outcome.main_charts :]
        section.details += _items(result, rest, several)
    return section


def _items(result: Reported, contents: Sequence[TextTable | Drawing], several: bool) -> list[Item]:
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
