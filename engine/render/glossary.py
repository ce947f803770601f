"""The glossary explains each statistic in plain words."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files


@cache
def _entries() -> dict[str, dict[str, str]]:
    return tomllib.loads((files("sonocadx.resources") / "glossary.toml").read_text("utf-8"))


def glossary() -> dict[str, str]:
    return {term: entry["means"] for term, entry in _entries().items()}


@lru_cache(4096)
def explain(text: str) -> str:
    """Explain the statistics that a heading names, in a paragraph each."""
    found = []
    for term, entry in _entries().items():
        # Narrower terms come first and use up their words, so that "test AUC" is not also "AUC".
        text, count = re.subn(rf"(?i)(?<!\w)(?:{entry.get('words', re.escape(term))})(?!\w)", "", text)
        if count:
            found.append(f"{term}: {entry['means']}")
    return "\n\n".join(found)
