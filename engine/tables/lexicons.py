"""This reads lexicons, both those that come with the product and a study's own, and adds questions."""

import re
import tomllib
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.lexicon import CANNOT_ASSESS as CANNOT_ASSESS
from sonocadx.engine.study.lexicon import Descriptor, Lexicon, Term
from sonocadx.engine.tables.rating_columns import RESERVED, words

EDITIONS = {"birads4": "BI-RADS 4th edition", "birads5": "BI-RADS 5th edition", "birads2025": "BI-RADS 2025"}
BUILT_IN = tuple(EDITIONS)
MAX_BYTES = 200_000
MAX_DESCRIPTORS = 12
MAX_QUESTIONS = 20
"""This counts a lexicon's descriptors, with those that a study adds."""
MAX_TERMS = 9  # So that each has a digit key.
MAX_NAME = 40
MAX_SENTENCE = 200


def load_lexicon(name_or_path: str | Path) -> Lexicon:
    if name_or_path in BUILT_IN:
        return _built_in(str(name_or_path))
    if not Path(name_or_path).is_file():
        raise InputError(f"The lexicon '{name_or_path}' is not {', '.join(BUILT_IN)} or a file.")
    if Path(name_or_path).stat().st_size > MAX_BYTES:
        raise InputError(f"{name_or_path}: the lexicon is larger than the limit of {MAX_BYTES // 1000} kB.")
    return _parsed(Path(name_or_path).read_bytes(), name_or_path)


def optional_questions(lexicon: Lexicon) -> tuple[Descriptor, ...]:
    """Return those that a study with this lexicon may add, in the 2025 manual's words or else the 5th's."""
    is_latest = lexicon.title == _built_in("birads2025").title
    held = {descriptor.name for descriptor in lexicon.descriptors}
    offered = _built_in("optional2025" if is_latest else "optional5").descriptors
    return tuple(question for question in offered if question.name not in held)


def own_question(title: str, answers: Sequence[str], several: bool = False) -> Descriptor:
    """Make a question of the researcher's. With `several`, its answers may be chosen together."""
    where = f"The question '{title.strip()}'"
    title = _text(title, "title", MAX_NAME, where)
    # A column's name is plain, whatever script the title is in.
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", title.casefold()))
    name = "_".join(re.findall(r"[^\W_]+", unaccented))
    if not re.fullmatch("[a-z][a-z0-9_]*", name):
        name = f"question_{zlib.crc32(title.encode()):08x}"
    terms = [{"name": answer, "combines": several} for answer in answers if answer.strip()]
    return _descriptor({"name": name, "title": title, "terms": terms}, where)


def with_questions(lexicon: Lexicon, questions: Sequence[Descriptor]) -> Lexicon:
    descriptors = (*lexicon.descriptors, *questions)
    if len(descriptors) > MAX_QUESTIONS:
        raise InputError(f"A study may ask for at most {MAX_QUESTIONS} descriptors, not {len(descriptors)}.")
    _check_distinct(((question.name, question.title) for question in descriptors), "questions", "The study")
    return Lexicon(lexicon.title, descriptors)


@cache
def _built_in(name: str) -> Lexicon:
    return _parsed((files("sonocadx.resources") / "lexicons" / f"{name}.toml").read_bytes(), name)


def _parsed(content: bytes, name_or_path: str | Path) -> Lexicon:
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name_or_path}: this is not a TOML file in UTF-8 ({error}).") from None
    where = str(name_or_path)
    _check_fields(document, where, title=str, descriptors=list)
    entries = _between(document.get("descriptors", []), 1, MAX_DESCRIPTORS, "descriptors", where)
    descriptors = tuple(_descriptor(entry, f"{where}, descriptor {n}") for n, entry in enumerate(entries, 1))
    _check_distinct(((descriptor.name, descriptor.title) for descriptor in descriptors), "descriptors", where)
    title = _text(document.get("title", Path(name_or_path).stem), "title", MAX_SENTENCE, where)
    return Lexicon(title, descriptors)


def _descriptor(entry: Any, where: str) -> Descriptor:
    _check_fields(entry, where, name=str, title=str, terms=list)
    name = _text(entry.get("name", ""), "name", MAX_NAME, where)
    if not re.fullmatch("[a-z][a-z0-9_]*", name):
        raise InputError(
            f"{where}: the name '{name}' must be small letters, digits and _, as in echo_pattern."
        )
    title = _text(entry.get("title", name.replace("_", " ").capitalize()), "title", MAX_NAME, where)
    if taken := RESERVED & {words(name), words(title)}:
        raise InputError(f"{where}: '{min(taken)}' means something else in a ratings table. Rename it.")
    entries = _between(entry.get("terms", []), 2, MAX_TERMS, "terms", where)
    terms = tuple(_term(term, f"{where} ({name}), term {n}") for n, term in enumerate(entries, 1))
    _check_distinct(((term.name, *term.aliases) for term in terms), "terms", where, term_key)
    if sum(term.combines for term in terms) == 1:
        raise InputError(f"{where}: only one term combines, so it has none to combine with.")
    return Descriptor(name, title, terms)


def _term(entry: Any, where: str) -> Term:
    entry = {"name": entry} if isinstance(entry, str) else entry
    _check_fields(entry, where, name=str, definition=str, aliases=list, combines=bool)
    name = _text(entry.get("name", ""), "name", MAX_NAME, where)
    if re.search("[&;+,|]" if entry.get("combines") else "[&|]", name):
        raise InputError(f"{where}: '{name}' holds one of & ; + , | which stand between terms.")
    aliases = tuple(_text(alias, "alias", MAX_NAME, where) for alias in entry.get("aliases", []))
    if CANNOT_ASSESS in map(term_key, (name, *aliases)):
        raise InputError(f"{where}: '{CANNOT_ASSESS}' is always offered. Leave it out.")
    definition = entry.get("definition", "") and _text(entry["definition"], "definition", MAX_SENTENCE, where)
    return Term(name, definition, aliases, entry.get("combines", False))


def term_key(text: str) -> str:
    """'Not-parallel' and 'not parallel' are one term; '<5 mm' and '>5 mm' are two."""
    return " ".join(re.sub(r"(?<=[^\W\d])[-_–](?=\w)", " ", text.casefold()).split())


def _check_fields(entry: Any, where: str, **types: type) -> None:
    if not isinstance(entry, dict):
        raise InputError(f"{where}: expected a table with the keys {', '.join(types)}.")
    for key, value in entry.items():
        if key not in types:
            raise InputError(f"{where}: '{key}' is not one of the keys {', '.join(types)}.")
        if not isinstance(value, types[key]):
            kind = {str: "text in quotes", list: "a list", bool: "true or false"}[types[key]]
            raise InputError(f"{where}: '{key}' must be {kind}.")


def _between(items: list[Any], least: int, most: int, noun: str, where: str) -> list[Any]:
    if not least <= len(items) <= most:
        raise InputError(f"{where}: give from {least} to {most} {noun}, not {len(items)}.")
    return items


def _text(value: object, noun: str, longest: int, where: str) -> str:
    text = " ".join(value.split()) if isinstance(value, str) else ""
    if not 1 <= len(text) <= longest or not text.isprintable():
        raise InputError(f"{where}: the {noun} must be text of 1 to {longest} characters.")
    return text


def _check_distinct(
    spellings: Iterable[Iterable[str]], noun: str, where: str, key: Callable[[str], str] = words
) -> None:
    seen: set[str] = set()
    for group in spellings:
        keys = set(map(key, group))
        if keys & seen:
            raise InputError(f"{where}: two {noun} are called '{min(keys & seen)}'.")
        seen |= keys
