"""What each column of a ratings table holds, and whose reading it belongs to."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.lexicon import Descriptor
from sonocadx.engine.tables.reading import Table

# Each role, with the headings that mean it, the likeliest first.
OF_THE_ROW = {
    "case": ("case", "case id", "caseid", "case no", "case number", "lesion", "lesion id", "mass", "id"),
    "reader": ("reader", "reader id", "rater", "observer", "radiologist"),
    "session": ("session", "session id", "observation", "reading", "round"),
    "label": ("label",),
    "age": ("age", "age years"),
    "patient": ("patient", "patient id"),
    "histology": ("histology",),
    "verification": ("verification",),
}
OF_A_READING = {
    "birads": ("birads", "bi rads", "birads category", "bi rads category", "category", "assessment"),
    "likelihood": ("likelihood", "likelihood of malignancy"),
    "difficulty": ("difficulty",),
    "date": ("date", "reading date"),
    "comment": ("comment", "comments"),
}
_OTHER_NAMES = {
    "margin": ("margins",),
    "echo_pattern": ("echogenicity", "echopattern"),
    "posterior": ("posterior acoustic features", "posterior acoustic"),
}
RESERVED = {"overall"}.union(*OF_THE_ROW.values(), *OF_A_READING.values())

_SESSION = re.compile(r"\b(?:session|sess|observation|obs|reading|read|round|s|o|t) ?(\d+)(?= |r\d|$)", re.I)
_NAMED_SESSION = re.compile(r"\b(?:session|observation) (\w+)", re.I)
_READER = re.compile(r"\b(?:reader|rater|observer|radiologist|r) ?(\d+)(?= |[sot]\d|$)", re.I)
_NAMED_READER = re.compile(r"\b(?:reader|rater|observer|radiologist) ", re.I)


class Owner(NamedTuple):
    """The reader and session that a heading names. Empty where it names none."""

    reader: str = ""
    session: str = ""


class Columns(NamedTuple):
    of_row: dict[str, str]
    """The table's column for each role; empty if it has none."""
    readings: dict[Owner, dict[str, str]]
    unused: list[str]

    def has(self, role: str) -> bool:
        return any(role in columns for columns in self.readings.values())

    def all(self, *roles: str) -> list[str]:
        return [columns[role] for columns in self.readings.values() for role in roles if role in columns]


def words(text: str) -> str:
    return _spaced(text).casefold()


def _spaced(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text))


def find_columns(table: Table, descriptors: Iterable[Descriptor]) -> Columns:
    by_words = {words(key): key for key in reversed(table.columns)}
    of_row = {
        role: next((by_words[name] for name in names if name in by_words), "")
        for role, names in OF_THE_ROW.items()
    }
    named = {one.name: (*_OTHER_NAMES.get(one.name, ()), one.title, one.name) for one in descriptors}
    roles = {words(name): role for role, names in (OF_A_READING | named).items() for name in names}
    readings: dict[Owner, dict[str, str]] = {}
    for key in table.columns:
        role, owner = ("", Owner()) if key in of_row.values() else _parse(table.heading(key), roles)
        if role and not (owner.reader and of_row["reader"]) and not (owner.session and of_row["session"]):
            first = readings.setdefault(owner, {}).setdefault(role, key)
            if first != key:
                raise InputError(
                    f"{table.path}: the columns '{table.heading(first)}' and '{table.heading(key)}' "
                    f"both hold the {role} of one reading. Rename or remove one."
                )
    # 'Date of birth' reads as the date of a reader, but of one who described nothing.
    readings = {owner: columns for owner, columns in readings.items() if columns.keys() & named.keys()}
    _check_alike(table, readings)
    used = {*of_row.values(), *(key for columns in readings.values() for key in columns.values())}
    return Columns(of_row, readings, [table.heading(key) for key in table.columns if key not in used])


def _parse(heading: str, roles: dict[str, str]) -> tuple[str, Owner]:
    text = _spaced(heading)
    for name in sorted(roles, key=len, reverse=True):
        rest, found = re.subn(rf"\b{re.escape(name)}(?![^\W\d])", " ", text, count=1, flags=re.I)
        if found:
            # A scale, as in 'Likelihood (0-100)', names nobody.
            return roles[name], _owner(_spaced(re.sub(r"\b(0 100|1 5)\b", "", rest)))
    return "", Owner()


def _owner(text: str) -> Owner:
    reader, text = _take(_READER, text)
    session, text = _take(_SESSION, text)
    if not reader:
        reader, text = _take(_READER, text)  # As in s1r2.
    for pattern in (_NAMED_SESSION, re.compile(r"\b(\d+)$|^(\d+)\b")):
        if not session:
            session, text = _take(pattern, text)
    name = _spaced(f"{reader and 'r' + reader} {_NAMED_READER.sub('', text)}")
    return Owner(name, session)


def _take(pattern: re.Pattern[str], text: str) -> tuple[str, str]:
    found = pattern.search(text)
    return (found[found.lastindex or 0], _spaced(pattern.sub(" ", text, count=1))) if found else ("", text)


def _check_alike(table: Table, readings: dict[Owner, dict[str, str]]) -> None:
    """A heading that leaves out what the others say could belong to any of their readings."""
    examples = {
        (bool(owner.reader), bool(owner.session)): table.heading(next(iter(columns.values())))
        for owner, columns in readings.items()
    }
    if len(examples) > 1:
        first, second, *_ = examples.values()
        raise InputError(
            f"{table.path}: the columns '{first}' and '{second}' do not name their reader and session "
            "in the same way. Name all of them like shape_r1_s2."
        )
    if len({(words(reader), words(session)) for reader, session in readings}) < len(readings):
        raise InputError(
            f"{table.path}: two headings name a reader or session that differs only in letter case."
        )
