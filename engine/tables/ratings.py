"""Ratings tables: a row for each answer, or a row for each case with columns for each reading."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.study.lexicon import CATEGORIES, Descriptor, Lexicon
from sonocadx.engine.study.ratings import Rating, RatingSet
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.dates import Dates
from sonocadx.engine.tables.features import SIMULATED_PREFIX
from sonocadx.engine.tables.lexicons import CANNOT_ASSESS, load_lexicon, term_key
from sonocadx.engine.tables.pathology import read_sheet
from sonocadx.engine.tables.rating_columns import OF_THE_ROW, Columns, find_columns
from sonocadx.engine.tables.reading import Row, Table, column_key, read_table
from sonocadx.engine.tables.stacked import read_stacked
from sonocadx.engine.tables.truth import table_truth
from sonocadx.engine.tables.values import MISSING, Names, Numbers

_HEADERS = [(name,) for name in OF_THE_ROW["case"]]
_NO_ANSWER = {*MISSING, CANNOT_ASSESS, "can't assess", "not assessable", "—"}


def read_ratings(path: Path, lexicon: Lexicon | None = None) -> RatingSet:
    """With no lexicon: the 4th edition, unless the table fits only the 5th."""
    if known := sheet_reading(path, lexicon):
        return known
    table = _read(path, lexicon or load_lexicon("birads4"))
    if lexicon:
        return _ratings(table, lexicon)
    ratings = _in_either_edition(table)
    return replace(ratings, notes=[f"Read as {ratings.lexicon.title}.", *ratings.notes])


def sheet_reading(path: Path, lexicon: Lexicon | None = None) -> RatingSet | None:
    """The descriptors in a pathology sheet, if its layout is one of those in `resources/readings`."""
    for layout in _layouts():
        try:
            table = read_table(path, [*layout["header"], *layout["columns"].values()])
        except InputError:  # It has another layout. Its faults are for `read_sheet` to name.
            continue
        return _known_reading(table, layout, lexicon)
    return None


def _read(path: Path, lexicon: Lexicon) -> Table:
    """Read by one row alone, a header of several has blank or repeated headings, or no descriptors."""
    try:
        table = read_table(path, *_HEADERS)
    except InputError as error:
        if str(error).startswith(f"{path}, row ") and (stacked := read_stacked(path, _HEADERS)):
            return stacked
        raise
    if find_columns(table, lexicon.descriptors).readings:
        return table
    return read_stacked(path, _HEADERS) or table


def _in_either_edition(table: Table) -> RatingSet:
    fourth, fifth = load_lexicon("birads4"), load_lexicon("birads5")
    columns = find_columns(table, fourth.descriptors)
    present = {one.name for one in fourth.descriptors if columns.has(one.name)}
    of_fifth = {one.name for one in fifth.descriptors}
    if present == of_fifth:
        return _ratings(table, fifth)
    try:
        return _ratings(table, fourth)
    except InputError:
        if present - of_fifth or not present:
            raise
        return _ratings(table, fifth)


def _layouts() -> list[dict[str, Any]]:
    folder = files("sonocadx.resources") / "readings"
    return [tomllib.loads(one.read_text("utf-8")) for one in folder.iterdir() if one.name.endswith(".toml")]


def _known_reading(table: Table, layout: dict[str, Any], lexicon: Lexicon | None) -> RatingSet:
    """Rewrite the sheet as a long table, and read that."""
    sheet = read_sheet(table.path)
    normal = {one.row for one in sheet.entries if one.truth.pathology is Pathology.NORMAL}

    def cell(row: Row, role: str) -> str:
        text = table.text(row, column_key(layout["columns"][role]))
        text = text.removeprefix(layout["prefixes"].get(role, ""))
        return str(layout["values"].get(role, {}).get(text, text))

    header = ["reader", "session", *layout["columns"]]
    rows = [
        Row(row.number, [layout["reader"], layout["session"], *(cell(row, role) for role in header[2:])])
        for row in table.rows
        if row.number not in normal
    ]
    long = Table(table.path, header, {role: place for place, role in enumerate(header)}, rows)
    ratings = _ratings(long, lexicon or load_lexicon(layout["lexicon"]))
    notes = [f"Read as {ratings.lexicon.title}.", layout["note"]]
    notes += [f"Left out {count_of(len(normal), 'normal scan')}: there is no lesion."] * bool(normal)
    return replace(ratings, truth={one.case: sheet.truth[one.case] for one in ratings.ratings}, notes=notes)


def _ratings(table: Table, lexicon: Lexicon) -> RatingSet:
    columns = find_columns(table, lexicon.descriptors)
    descriptors = tuple(one for one in lexicon.descriptors if columns.has(one.name))
    if not descriptors:
        names = ", ".join(one.name for one in lexicon.descriptors)
        raise InputError(f"{table.path}: no column is a descriptor of {lexicon.title} ({names}).")
    read = _RatingReader(table, columns, descriptors)
    rows: dict[tuple[str, ...], int] = {}
    ratings = []
    for row in table.rows:
        for rating in read(row):
            first = rows.setdefault((rating.case, rating.reader, rating.session), row.number)
            if first != row.number:
                raise table.error(
                    row,
                    f"reader '{rating.reader}' already rated case '{rating.case}' "
                    f"in session '{rating.session}', in row {first}",
                )
            ratings.append(rating)
    if not ratings:
        raise InputError(f"{table.path}: there are no answers under the header.")
    notes = [f"Columns not used: {some(columns.unused, 10)}."] * bool(columns.unused)
    if len(columns.readings) > 1:
        readers, sessions = (
            some(list(dict.fromkeys(names)), 10) for names in zip(*columns.readings, strict=True)
        )
        notes.append(
            f"The headings name these readers: {readers or 'none'}; and sessions: {sessions or 'none'}."
        )
    rated = {one.case for one in ratings}
    if blank := sorted({table.text(row, columns.of_row["case"]) for row in table.rows} - rated):
        notes.append(f"Left out {count_of(len(blank), 'case')} that nobody rated: {some(blank)}.")
    if absent := [one.name for one in lexicon.descriptors if one not in descriptors]:
        notes.append(f"The table has no column for {', '.join(absent)}.")
    truth, patients = table_truth(table)
    simulated = any(one.case.startswith(SIMULATED_PREFIX) for one in ratings)
    notes += sorted(table.notes)
    return RatingSet(Lexicon(lexicon.title, descriptors), ratings, truth, patients, {}, notes, simulated)


class _RatingReader:
    def __init__(self, table: Table, columns: Columns, descriptors: tuple[Descriptor, ...]) -> None:
        self._table, self._columns, self._descriptors = table, columns, descriptors
        self._names = {role: Names(table, columns.of_row[role]) for role in ("case", "reader", "session")}
        self._number = Numbers(table, columns.all("likelihood", "difficulty"))
        self._date = Dates(table, columns.all("date"))
        self._known: dict[tuple[str, str], frozenset[str]] = {}

    def __call__(self, row: Row) -> Iterator[Rating]:
        case = self._names["case"].required(row)
        for owner, columns in self._columns.readings.items():
            texts = {role: self._table.text(row, column) for role, column in columns.items()}
            if not any(texts.values()):
                continue  # This reading has not come to this case.
            yield Rating(
                case,
                owner.reader or self._name(row, "reader", "r1"),
                owner.session or self._name(row, "session", "1"),
                {one.name: self._terms(row, one, texts.get(one.name, "")) for one in self._descriptors},
                self._category(row, texts.get("birads", "")),
                self._likelihood(row, columns.get("likelihood", "")),
                self._difficulty(row, columns.get("difficulty", "")),
                self._date(row, columns.get("date", "")),
                texts.get("comment", ""),
            )

    def _name(self, row: Row, role: str, only: str) -> str:
        name = self._names[role].required(row) if self._columns.of_row[role] else only
        return re.sub(r"^(\d+)\.0$", r"\1", name)  # As pandas writes a whole number.

    def _terms(self, row: Row, descriptor: Descriptor, text: str) -> frozenset[str]:
        if (descriptor.name, text) not in self._known:
            self._known[descriptor.name, text] = self._parse_terms(row, descriptor, text)
        return self._known[descriptor.name, text]

    def _parse_terms(self, row: Row, descriptor: Descriptor, text: str) -> frozenset[str]:
        terms = {term_key(name): term for term in descriptor.terms for name in (term.name, *term.aliases)}
        whole = term_key(text)
        if whole in _NO_ANSWER and whole not in terms:
            return frozenset()
        parts = [whole] if whole in terms else [term_key(part) for part in re.split("[&;+,]", text)]
        if not terms.keys() >= set(parts):
            names = ", ".join(term.name for term in descriptor.terms)
            raise self._table.error(row, f"'{text}' is not a term for {descriptor.name} ({names})")
        chosen = {terms[part] for part in parts}
        if len(chosen) > 1 and (alone := sorted(term.name for term in chosen if not term.combines)):
            raise self._table.error(
                row, f"{descriptor.name} is '{text}', but in this lexicon '{alone[0]}' stands alone"
            )
        return frozenset(term.name for term in chosen)

    def _category(self, row: Row, text: str) -> str:
        if term_key(text) in _NO_ANSWER:
            return ""
        category = re.sub(r"bi[- ]?rads|\s|[.,]0+$", "", text.casefold())
        if category not in CATEGORIES:
            raise self._table.error(row, f"'{text}' is not one of the categories {', '.join(CATEGORIES)}")
        return category

    def _likelihood(self, row: Row, column: str) -> float | None:
        without_sign = (
            Row(row.number, [cell.removesuffix("%").strip() for cell in row.cells]) if column else row
        )
        value = self._number.optional(without_sign, column)
        if value is not None and not 0 <= value <= 100:
            raise self._table.error(row, f"the likelihood {value:g} is not from 0 to 100")
        return value

    def _difficulty(self, row: Row, column: str) -> int | None:
        value = self._number.optional(row, column)
        if value is not None and value not in range(1, 6):
            raise self._table.error(row, f"the difficulty {value:g} is not 1, 2, 3, 4 or 5")
        return None if value is None else int(value)
