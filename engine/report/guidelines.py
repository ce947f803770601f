"""The reporting checklists and the references, whose words are in `resources/report`."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from typing import Any

from sonocadx.engine.render.citations import cited_in
from sonocadx.engine.render.table import TextTable


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((files("sonocadx.resources") / "report" / f"{name}.toml").read_text("utf-8"))


def checklists(facts: Mapping[str, object]) -> Iterator[TextTable]:
    for one in _read("checklists").values():
        rows = [_row(number, item, facts) for number, item in one["items"].items()]
        header = ("Item", "What it asks for", "Answered", "From the study's records", "For the authors")
        yield TextTable(one["title"], header, rows, one["note"])


def _row(number: str, item: Mapping[str, Any], facts: Mapping[str, object]) -> list[str]:
    """A sentence counts only if this report has every fact that it names."""
    known = [
        re.sub(r"\{\?\w+\}", "", sentence).format_map(facts)
        for sentence in item.get("records", ())
        if facts.keys() >= set(re.findall(r"\{\??(\w+)\}", sentence))
    ]
    rest = item.get("authors", "")
    verdict = "No" if not known else "In part" if rest else "Yes"
    absent = "Nothing in this study answers it yet." if "records" in item else "Not recorded."
    return [number, item["asks"], verdict, " ".join(known) or absent, rest]


def references(text: str, others: Iterable[str]) -> list[str]:
    """Ours that the text cites, and the others that are not among them, in alphabetical order."""
    found: dict[tuple[str, ...], str] = {}
    for full in (*cited_in(text), *others):
        author, year = re.match(r"\w*", full), re.search(r"\b(19|20)\d\d\b", full)
        found.setdefault((author[0], year[0]) if author and year else (full,), full)
    return sorted(found.values(), key=str.casefold)
