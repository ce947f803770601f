"""Finds names, numbers and dates in text that is to be kept."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from sonocadx.imaging.io.deidentify import Identity

REMOVED = "[removed]"
_WORD = re.compile(r"[^\W_]+")
_LONGEST_SPAN = 8
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
# No diagnosis holds these. A tumour code such as 8500/3 is shorter.
_DATE_OR_NUMBER = re.compile(
    rf"\d{{1,4}}([-/.])\d{{1,2}}\1\d{{2,4}}|\d{{1,2}}\w{{0,2}}[- ]{_MONTH},?[- ]\d{{2,4}}"
    rf"|{_MONTH} \d{{1,2}}\w{{0,2}},? \d{{4}}|\w*\d{{6,}}\w*",
    re.IGNORECASE,
)


def _folded(word: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.casefold())))


def _words(text: str) -> list[str]:
    return [_folded(word) for word in _WORD.findall(unicodedata.normalize("NFC", text))]


class Identifiers:
    def __init__(self, identities: Iterable[Identity], others: Iterable[str] = ()) -> None:
        self._whole: set[str] = set()
        self._within: set[str] = set()
        others = set(others)
        for identity in identities:
            name = _words(identity.patient_name)
            numbers = {_folded(identity.patient_id), _folded(identity.accession)}
            numbers |= {short for number in numbers if len(short := number.lstrip("0")) > 3}
            self._whole |= {*numbers, *name, "".join(name), "".join(reversed(name))}
            self._within |= {number for number in numbers if len(number) > 3}
            others |= {identity.patient_name, *identity.others}
        # A short one is part of a longer text by chance too often.
        for words in map(_words, others):
            self._within |= {word for word in words if len(word) > 1 + word.isascii() and word.isalpha()}
            self._within |= {joined for joined in map("".join, (words, words[::-1])) if len(joined) > 3}
        self._whole.discard("")

    def appear_in(self, text: str) -> bool:
        return _folded(text) in self._whole or any(self._spans(text))

    def scrub(self, text: str) -> str:
        """Also without dates and long numbers, whoever's they are."""
        text = _DATE_OR_NUMBER.sub(REMOVED, unicodedata.normalize("NFC", text))
        kept, end = "", 0
        for start, stop in self._spans(text):
            if start >= end:
                kept += text[end:start] + REMOVED
            end = max(end, stop)
        return kept + text[end:]

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Runs of words, since AB-1234 is also typed AB 1234, and parts, since it is also typed AB1234L."""
        words = list(re.finditer(r"\d+|[^\W\d_]+", unicodedata.normalize("NFC", text)))
        for place, first in enumerate(words):
            joined = ""
            for last in words[place : place + _LONGEST_SPAN]:
                if (joined := joined + _folded(last[0])) in self._within:
                    yield first.start(), last.end()
