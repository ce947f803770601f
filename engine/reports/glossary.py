"""Each statistic in plain words."""

import re
import tomllib
from functools import cache
from importlib.resources import files


@cache
def _entries() -> list[tuple[re.Pattern[str], str]]:
    entries = tomllib.loads((files("sonocadx.resources") / "glossary.toml").read_text("utf-8"))
    return [
        (re.compile(rf"(?<!\w)(?:{words})(?!\w)", re.IGNORECASE), text) for words, text in entries.items()
    ]


def explain(text: str) -> str:
    """The statistics that a heading names, a paragraph each. Empty if it names none."""
    found = []
    for words, meaning in _entries():
        # Narrower terms come first and use up their words, so that "test AUC" is not also "AUC".
        text, count = words.subn("", text)
        found += [meaning] * bool(count)
    return "\n\n".join(found)
