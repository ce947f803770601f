"""This finds what each column of a ratings table holds, and whose reading it belongs to."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.lexicon import Descriptor
from sonocadx.engine.tables.categories import holds_categories, parse_category
from sonocadx.engine.tables.table import Table
from sonocadx.engine.tables.vocabulary import roles_of

OF_THE_ROW = ("case", "reader", "session", "label", "age", "patient", "histology", "verification")
# These may stand in a heading beside a reader's name, so they are looked for word by word.
OF_A_READING = {
    "birads": ("birads", "bi rads", "birads category", "bi rads category", "category", "assessment"),
    "likelihood": ("likelihood", "likelihood of malignancy"),
    "size_mm": ("size mm", "diameter mm", "longest diameter mm"),
    "difficulty": ("difficulty",),
    "date": ("date", "reading date"),
    "comment": ("comment", "comments"),
}
JUDGEMENTS = {"birads", "likelihood", "size_mm"}
RESERVED = {"overall", "lesion", "id", *OF_THE_ROW}.union(*OF_A_READING.values())
_OTHER_NAMES = {
    "margin": ("margins",),
    "echo_pattern": ("echogenicity", "echopattern"),
    "posterior": ("posterior acoustic features", "posterior acoustic"),
}

_SESSION = re.compile(r"\b(?:session|sess|observation|obs|reading|read|round|s|o|t) ?(\d+)(?= |r\d|$)", re.I)
_NAMED_SESSION = re.compile(r"\b(?:session|observation) (\w+)", re.I)
_BARE_NUMBER = re.compile(r"\b(\d+)$|^(\d+)\b")
_READER = re.compile(r"\b(?:reader|rater|observer|radiologist|r) ?(\d+)(?= |[sot]\d|$)", re.I)
_NAMED_READER = re.compile(r"\b(?:reader|rater|observer|radiologist) ", re.I)


class Owner(NamedTuple):
    """This is the reader and session that a heading names. Each is empty if it names none."""

    reader: str = ""
    session: str = ""


class Columns(NamedTuple):
    readings: dict[Owner, dict[str, str]]
    """These are each reading's columns, by their role."""
    unused: list[str]

    def of(self, *roles: str) -> list[str]:
        return [columns[role] for columns in self.readings.values() for role in roles if role in columns]


def words(text: str) -> str:
    return _spaced(text).casefold()


def headings_of(descriptor: Descriptor) -> tuple[str, ...]:
    return (*_OTHER_NAMES.get(descriptor.name, ()), descriptor.title, descriptor.name)


def is_named(table: Table, descriptor: Descriptor) -> bool:
    """Say whether any heading speaks of this descriptor."""
    names = {words(name): descriptor.name for name in headings_of(descriptor)}
    return any(_parse(heading, names)[0] == descriptor.name for heading in table.header)


def find_columns(table: Table, descriptors: Iterable[Descriptor]) -> Columns:
    """Sort the columns into readings. Those of `OF_THE_ROW` must be named for their roles already."""
    named = {descriptor.name: headings_of(descriptor) for descriptor in descriptors}
    roles = {words(name): role for role, names in (OF_A_READING | named).items() for name in names}
    others = [column for column in table.columns if column not in OF_THE_ROW]
    readings = _by_owner(table, {column: _parse(table.heading(column), roles) for column in others})
    # 'Date of birth' reads as the date of a reader, and 'Clinical BI-RADS' as the category of one.
    readings = (
        _holding(readings, named)
        or _holding(readings, JUDGEMENTS)
        or _by_owner(table, _categories_under_names(table, others))
    )
    _check_alike(table, readings)
    used = {column for columns in readings.values() for column in columns.values()}
    return Columns(readings, [table.heading(column) for column in others if column not in used])


def owner_of(heading: str) -> Owner:
    reader, text = _take(_READER, _spaced(heading))
    session, text = _take(_SESSION, text)
    if not reader:
        reader, text = _take(_READER, text)  # As in s1r2.
    for pattern in (_NAMED_SESSION, _BARE_NUMBER):
        if not session:
            session, text = _take(pattern, text)
    return Owner(_spaced(f"{reader and 'r' + reader} {_NAMED_READER.sub('', text)}"), session)


def _spaced(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text))


def _by_owner(table: Table, parsed: dict[str, tuple[str, Owner]]) -> dict[Owner, dict[str, str]]:
    readings: dict[Owner, dict[str, str]] = {}
    for column, (role, owner) in parsed.items():
        names_again = (owner.reader and "reader" in table.columns) or (
            owner.session and "session" in table.columns
        )
        if role and not names_again:
            first = readings.setdefault(owner, {}).setdefault(role, column)
            if first != column:
                raise InputError(
                    f"{table.path}: the columns '{table.heading(first)}' and '{table.heading(column)}' "
                    f"both hold the {role} of one reading. Rename or remove one."
                )
    return readings


def _holding(readings: dict[Owner, dict[str, str]], roles: Iterable[str]) -> dict[Owner, dict[str, str]]:
    return {owner: columns for owner, columns in readings.items() if columns.keys() & roles}


def _categories_under_names(table: Table, columns: list[str]) -> dict[str, tuple[str, Owner]]:
    """A table of categories alone may head each column with nothing but its reader."""
    possible = [column for column in columns if None not in map(parse_category, table.values(column))]
    spelled = any(holds_categories(table, column) for column in possible)
    return {
        column: ("birads", owner_of(table.heading(column)))
        for column in possible
        if holds_categories(table, column) or (spelled and _READER.search(_spaced(table.heading(column))))
    }


def _parse(heading: str, roles: dict[str, str]) -> tuple[str, Owner]:
    if "birads" in roles_of(heading):
        return "birads", Owner()
    text = _spaced(heading)
    for name in sorted(roles, key=len, reverse=True):
        rest, found = re.subn(rf"\b{re.escape(name)}(?![^\W\d])", " ", text, count=1, flags=re.I)
        if found:
            # A scale, as in 'Likelihood (0-100)', names nobody.
            return roles[name], owner_of(re.sub(r"\b(0 100|1 5)\b", "", rest))
    return "", Owner()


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
