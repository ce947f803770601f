"""A caveat says why a result looks better than it may be, so it follows the result wherever that goes."""

import re
from collections.abc import Iterable

from sonocadx.engine.core.wording import split_sentences

_ADVICE_ON_A_FLAG = re.compile(r"\(--[a-z-]+\)")
_CAVEAT = re.compile(
    r"in-sample|not an external validation|too few lesions|alone predicts|flatters the|methods differ",
    re.IGNORECASE,
)


def paragraphs(text: str) -> list[str]:
    return text.split("\n\n")


def sentences(text: str) -> list[str]:
    """Split a text, and leave out advice on how to run the program, which is not for a manuscript."""
    parts = split_sentences(" ".join(text.split()))
    return [part for part in parts if part and not _ADVICE_ON_A_FLAG.search(part)]


def caveats_in(texts: Iterable[str]) -> list[str]:
    found = (sentence for text in texts for sentence in sentences(text) if _CAVEAT.search(sentence))
    return list(dict.fromkeys(found))
