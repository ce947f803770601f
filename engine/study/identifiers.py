"""This module finds names, numbers and dates in text that is to be kept.

Names and text are compared by their spelling in plain Latin letters, so that script, case and accents
do not matter.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import permutations

import regex
from anyascii import anyascii

from sonocadx.imaging.io.identity import Identity

REMOVED = "[removed]"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
# A piece is a number, one sign of a script without spaces, or a word, which ends where a capital begins.
_PIECE = regex.compile(
    rf"\d+|[{_UNSPACED}][\p{{M}}\p{{Lm}}]*|(?:(?![{_UNSPACED}])\p{{L}}\p{{M}}*)+?"
    rf"(?:(?<=\p{{Ll}}\p{{M}}*)(?=\p{{Lu}})|(?![\p{{L}}\p{{M}}])|(?=[{_UNSPACED}]))"
)
_IDEOGRAPHIC = regex.compile(r"[\p{Han}\p{Hangul}]+")
_TITLES = ("女士", "小姐", "太太", "先生", "氏", "さん", "様", "씨", "님")
_VOWEL_POINTS = regex.compile(r"(?=\p{Mn})[\u0300-\u08ff]")
# Ü is also typed UE, Ø as OE, and Å as AA.
_SPELLED_ACCENT = re.compile(r"(?<=a)[ae]+|(?<=[ou])e+")
_MOST_PIECES, _MOST_WORDS, _LONGEST_NAME, _SHORTEST_FULL_NAME = 24, 6, 48, 6
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
# No diagnosis holds these. A tumour code such as 8500/3 is shorter.
_DATE_OR_NUMBER = re.compile(
    rf"\d{{1,4}}([-/.])\d{{1,2}}\1\d{{2,4}}|\d{{1,2}}\w{{0,2}}[- ]{_MONTH},?[- ]\d{{2,4}}"
    rf"|{_MONTH} \d{{1,2}}\w{{0,2}},? \d{{4}}|\b\w*?\d{{6}}\w*",
    re.IGNORECASE,
)


@lru_cache(maxsize=2**16)
def _latin(text: str) -> str:
    plain = _VOWEL_POINTS.sub("", unicodedata.normalize("NFKC", text.casefold()))
    return "".join(filter(str.isalnum, anyascii(plain))).lower().replace("y", "i")


def _spelling(*parts: str) -> str:
    return _SPELLED_ACCENT.sub("", "".join(map(_latin, parts)))


def _words(text: str) -> list[str]:
    return list(_WORD.findall(unicodedata.normalize("NFC", text)))


def _is_distinctive(text: str) -> bool:
    """A shorter text is part of a longer one by chance too often."""
    return len(text) > (1 if _IDEOGRAPHIC.match(text) else 2)


def _readings(name: str) -> Iterator[list[str]]:
    """Give the words of each group of a DICOM name. An undivided 王小芳 is divided after either sign."""
    for group in name.split("="):
        yield (words := _words(group))
        if len(words) == 1 and len(words[0]) > 2 and _IDEOGRAPHIC.fullmatch(words[0]):
            yield [words[0][:1], words[0][1:]]
            yield [words[0][:2], words[0][2:]]


class Identifiers:
    """These are the names and numbers of some people, in every form in which they may be typed."""

    def __init__(self, identities: Iterable[Identity], others: Iterable[str] = ()) -> None:
        self._forms: set[str] = set()
        """These are found wherever whole pieces of a text spell one."""
        self._full_names: set[str] = set()
        """These are found even inside a longer word."""
        self._short_names: set[str] = set()
        """Names such as Li or 王 are found only standing alone, and not in lower case."""
        identities = set(identities)
        for number in {text for identity in identities for text in (identity.patient_id, identity.accession)}:
            self._forms |= {
                form for form in (_spelling(number), _spelling(number).lstrip("0")) if len(form) > 3
            }
        for name in {identity.patient_name for identity in identities}:
            self._short_names |= {word.casefold() for word in _words(name) if _is_short_name(word)}
        texts = {text for identity in identities for text in (identity.patient_name, *identity.others)}
        for text in texts | set(others):
            for words in _readings(text):
                self._add(words)
        self._forms.discard("")

    def _add(self, words: Sequence[str]) -> None:
        for order in (words, words[::-1]):
            if len(joined := _spelling(*order)) > 3:
                self._forms.add(joined)
        names = [word for word in words if not any(map(str.isdigit, word))][:_MOST_WORDS]
        for name in names:
            if _IDEOGRAPHIC.fullmatch(name):
                self._forms |= {_spelling(name, title) for title in _TITLES}
            if _is_distinctive(name):
                self._forms.add(_spelling(name))
            if len(name) > 3:  # A genitive. Mrs Mas must not take every mass with her.
                self._forms.add(_spelling(name, "s"))
        for order in (*permutations(names, 2), *permutations(names, 3)):
            if _is_distinctive("".join(order)):
                self._forms.add(joined := _spelling(*order))
                if len(joined) >= _SHORTEST_FULL_NAME:
                    self._full_names.add(joined)
        for name, other in permutations(names, 2):
            if _is_distinctive(name):
                self._forms |= {_spelling(other[0], name), _spelling(name, other[0])}

    def appear_in(self, text: str) -> bool:
        text = unicodedata.normalize("NFC", text)
        return text.casefold() in self._short_names or any(self._spans(text))

    def scrub(self, text: str) -> str:
        """Remove these people's names and numbers, and anybody's dates and long numbers."""
        text = _DATE_OR_NUMBER.sub(REMOVED, unicodedata.normalize("NFC", text))
        kept, end = "", 0
        for start, stop in sorted(self._spans(text)):
            if start >= end:
                kept += text[end:start] + REMOVED
            end = max(end, stop)
        return kept + text[end:]

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Try runs of pieces, since AB-1234 is also typed AB 1234 and AB1234L."""
        pieces = list(_PIECE.finditer(text))
        for place, first in enumerate(pieces):
            typed = latin = ""
            for last in pieces[place : place + _MOST_PIECES]:
                typed, latin = typed + last[0], latin + _latin(last[0])
                # Small words, such as "in a", spell a short name by chance.
                by_chance = typed.isascii() and len(typed) < min(4, last.end() - first.start())
                if _is_distinctive(typed) and not by_chance and _SPELLED_ACCENT.sub("", latin) in self._forms:
                    yield first.start(), last.end()
                if len(latin) > _LONGEST_NAME:
                    break
            if self._holds_full_name(_spelling(first[0])):
                yield first.span()
        for word in _WORD.finditer(text):
            if word[0].casefold() in self._short_names and not word[0].islower():
                yield word.span()

    def _holds_full_name(self, spelling: str) -> bool:
        return any(
            spelling[start:stop] in self._full_names
            for start in range(len(spelling))
            for stop in range(start + _SHORTEST_FULL_NAME, min(start + _LONGEST_NAME, len(spelling)) + 1)
        )


def _is_short_name(word: str) -> bool:
    """An initial is none."""
    return (
        word.isalpha() and not _is_distinctive(word) and len(word) == (1 if _IDEOGRAPHIC.match(word) else 2)
    )


def is_number_of(identities: Iterable[Identity], text: str) -> bool:
    """Say whether a text is the ID or accession number of these images, however short it is."""
    numbers = {
        _spelling(number) for identity in identities for number in (identity.patient_id, identity.accession)
    }
    return _spelling(text) in numbers - {""}
