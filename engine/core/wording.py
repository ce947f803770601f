"""Messages share these small pieces of English."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

NOTICE = "For research, not diagnosis."
SIMULATED = "Simulated data"
STALE = "Stale"
# The stop after "Dr" or an initial ends no sentence.
_SENTENCE_END = re.compile(r"(?<=\.)(?<!\bDr\.)(?<!\b[A-Z]\.)\s+(?=[A-Zκσ“\"])")


def local(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}"


def repeat_verdict(same: bool) -> str:
    return f"Repeated from its recorded settings, it came out {'the same' if same else 'differently'}."


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def count_notes(counts: Mapping[str, int]) -> list[str]:
    """Write a note for each thing that occurred, with how often."""
    return [f"{title}: {count}." for title, count in counts.items() if count]


def listed(items: Sequence[str]) -> str:
    """Join items as in a sentence: a, b and c."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def split_sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def uncapitalised(text: str) -> str:
    """Lower the first letter, unless the word is an abbreviation such as AUC."""
    return text[:1].lower() + text[1:] if text[1:2].islower() else text


def some(items: Sequence[object], most: int = 5) -> str:
    """List the first few items, and count the rest."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + rest
