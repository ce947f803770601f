"""This module fills in the checklists, whose words are in `resources/report`, and lists the references."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sonocadx.engine.render.citations import cited_in
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.report.blocks import Block, Figure, Paragraph, Table
from sonocadx.engine.report.contents import Reported, resource


def facts_of(blocks: Sequence[Block], chosen: Sequence[Reported]) -> dict[str, str]:
    """Find what the manuscript really has, and where, so that no checklist claims more."""
    signs = resource("checklists")["facts"]
    facts = {result.listed.analysis.kind: f"“{result.topic.heading}”" for result in chosen}
    prose = " ".join(block.text for block in blocks if isinstance(block, Paragraph))
    facts |= {fact: "the text" for fact, pattern in signs["text"].items() if re.search(pattern, prose)}
    exhibits = {block.name: _words_of(block) for block in blocks if isinstance(block, Table | Figure)}
    for fact, pattern in signs["exhibits"].items():
        if names := [name for name, words in exhibits.items() if re.search(pattern, words)]:
            facts[fact] = names[0]
    return facts


def _words_of(exhibit: Table | Figure) -> str:
    if isinstance(exhibit, Figure):
        return exhibit.content.title
    table = exhibit.content
    return " | ".join([table.title, *table.header, *(row[0] for row in table.rows)])


def checklists(facts: Mapping[str, str]) -> Iterator[TextTable]:
    header = ("Item", "What it asks for", "Answered", "From the study's records", "For the authors")
    for checklist in resource("checklists")["lists"].values():
        rows = [_row(number, item, facts) for number, item in checklist["items"].items()]
        unmet = (note for fact, note in checklist.get("without", {}).items() if fact not in facts)
        yield TextTable(checklist["title"], header, rows, " ".join([*unmet, checklist["note"]]))


def _row(number: str, item: Mapping[str, Any], facts: Mapping[str, str]) -> list[str]:
    """A sentence counts only if this report has every fact that it names."""
    known = [
        re.sub(r"\{\?\w+\}", "", sentence).format_map(facts)
        for sentence in item.get("records", ())
        if facts.keys() >= set(re.findall(r"\{\??(\w+)\}", sentence))
    ]
    rest = item.get("authors", "")
    verdict = "No" if not known else "In part" if rest else "Yes"
    return [number, item["asks"], verdict, " ".join(known), rest]


def references(text: str, others: Iterable[str]) -> list[str]:
    """List in alphabetical order the listed works that the text cites, and the others that it does."""
    found: dict[tuple[str, ...], str] = {}
    for full in (*cited_in(text), *others):
        author, year = re.match(r"\w*", full), re.search(r"\b(19|20)\d\d\b", full)
        found.setdefault((author[0], year[0]) if author and year else (full,), full)
    return sorted(found.values(), key=str.casefold)
