"""A ratings table has a row for each answer, or a row for each case with columns for each reading."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.study.lexicon import Descriptor, Lexicon
from sonocadx.engine.study.ratings import Rating, RatingSet
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.categories import Categories
from sonocadx.engine.tables.dates import Dates
from sonocadx.engine.tables.features import SIMULATED_PREFIX
from sonocadx.engine.tables.lexicons import load_lexicon
from sonocadx.engine.tables.pathology import read_sheet
from sonocadx.engine.tables.rating_columns import OF_THE_ROW, Columns, find_columns, is_named, owner_of
from sonocadx.engine.tables.rating_terms import Terms, with_ticks_joined
from sonocadx.engine.tables.reading import read_table
from sonocadx.engine.tables.table import Row, Table, column_key
from sonocadx.engine.tables.truth import table_truth
from sonocadx.engine.tables.values import Names, Numbers

_LARGEST_MM = 300


def read_ratings(path: Path, lexicon: Lexicon | None = None) -> RatingSet:
    """Read a table's answers. With no lexicon, the oldest edition that fits the table is taken."""
    if known := sheet_reading(path, lexicon):
        return known
    table = read_table(path, ("case",), optional=OF_THE_ROW, sheets_as="reader")
    if table.sheets and not any(owner_of(title).reader for title in table.values(table.sheets)):
        table = read_table(path, ("case",), optional=OF_THE_ROW, sheets_as="session")
    if lexicon:
        return _ratings(table, lexicon)
    ratings = _in_any_edition(table)
    if not ratings.lexicon.descriptors:
        return ratings
    return replace(ratings, notes=[f"Read as {ratings.lexicon.title}.", *ratings.notes])


def sheet_reading(path: Path, lexicon: Lexicon | None = None) -> RatingSet | None:
    """Read the descriptors in a pathology sheet, if its layout is one of those in `resources/readings`."""
    for layout in _layouts():
        try:
            table = read_table(path, [*layout["header"], *layout["columns"].values()])
        except InputError:  # It has another layout. Its faults are for `read_sheet` to name.
            continue
        return _known_reading(table, layout, lexicon)
    return None


def _in_any_edition(table: Table) -> RatingSet:
    fourth, fifth = load_lexicon("birads4"), load_lexicon("birads5")
    present = {descriptor.name for descriptor in fourth.descriptors if is_named(table, descriptor)}
    of_fifth = {descriptor.name for descriptor in fifth.descriptors}
    if present - of_fifth or not present:
        return _ratings(table, fourth)
    if present != of_fifth:
        with suppress(InputError):
            return _ratings(table, fourth)
    try:
        return _ratings(table, fifth)
    except InputError:
        with suppress(InputError):
            return _ratings(table, load_lexicon("birads2025"))
        raise


def _layouts() -> list[dict[str, Any]]:
    folder = files("sonocadx.resources") / "readings"
    return [
        tomllib.loads(file.read_text("utf-8")) for file in folder.iterdir() if file.name.endswith(".toml")
    ]


def _known_reading(table: Table, layout: dict[str, Any], lexicon: Lexicon | None) -> RatingSet:
    """Rewrite the sheet as a long table, and read that."""
    sheet = read_sheet(table.path)
    normal = {entry.row for entry in sheet.entries if entry.truth.pathology is Pathology.NORMAL}

    def cell(row: Row, role: str) -> str:
        text = table.text(row, column_key(layout["columns"][role]))
        text = text.removeprefix(layout["prefixes"].get(role, ""))
        return str(layout["values"].get(role, {}).get(text, text))

    header = ["reader", "session", *layout["columns"]]
    rows = [
        Row(
            row.number,
            [layout["reader"], layout["session"], *(cell(row, role) for role in layout["columns"])],
        )
        for row in table.rows
        if row.number not in normal
    ]
    long = Table(table.path, header, {role: place for place, role in enumerate(header)}, rows)
    ratings = _ratings(long, lexicon or load_lexicon(layout["lexicon"]))
    notes = [f"Read as {ratings.lexicon.title}.", layout["note"], *sorted(long.notes)]
    if normal:
        notes.append(f"Left out {count_of(len(normal), 'normal scan')}: there is no lesion.")
    return replace(
        ratings, truth={rating.case: sheet.truth[rating.case] for rating in ratings.ratings}, notes=notes
    )


def _ratings(table: Table, lexicon: Lexicon) -> RatingSet:
    # The notes are copied, since an edition that does not fit must leave none behind.
    table = with_ticks_joined(replace(table, notes=set(table.notes)), lexicon.descriptors)
    columns = find_columns(table, lexicon.descriptors)
    if not columns.readings:
        names = ", ".join(descriptor.name for descriptor in lexicon.descriptors)
        raise InputError(
            f"{table.path}: no column is a descriptor of {lexicon.title} ({names}), "
            "nor is any called birads, likelihood or size_mm."
        )
    reader = _RatingReader(table, columns, [asked for asked in lexicon.descriptors if columns.of(asked.name)])
    ratings = _each_once(table, reader)
    truth, patients = table_truth(_without_repeated_truth(table))
    if _sizes_are_the_lesions(ratings):
        ratings = [rating._replace(size_mm=None) for rating in ratings]
        table.notes.add(
            "The sizes are the same in every reading, so they are not taken for readers' measurements."
        )
    return RatingSet(
        lexicon=Lexicon(lexicon.title, reader.descriptors),
        ratings=ratings,
        truth=truth,
        patients=patients,
        notes=[*_layout_notes(table, columns, lexicon, ratings), *sorted(table.notes)],
        simulated=any(rating.case.startswith(SIMULATED_PREFIX) for rating in ratings),
    )


def _each_once(table: Table, reader: "_RatingReader") -> list[Rating]:
    rows: dict[tuple[str, str, str], Row] = {}
    ratings = []
    for row in table.rows:
        for rating in reader(row):
            first = rows.setdefault((rating.case, rating.reader, rating.session), row)
            if first is not row:
                raise table.error(
                    row,
                    f"reader '{rating.reader}' already rated case '{rating.case}' "
                    f"in session '{rating.session}', in row {first.number}",
                )
            ratings.append(rating)
    if not ratings:
        raise InputError(f"{table.path}: there are no answers under the header.")
    return ratings


def _without_repeated_truth(table: Table) -> Table:
    """A long table says the same of a case in each of its rows, and reading that once is enough."""
    columns = [table.texts(role) for role in OF_THE_ROW if role not in ("reader", "session")]
    first: dict[tuple[str, ...], Row] = {}
    for cells, row in zip(zip(*columns, strict=True), table.rows, strict=True):
        first.setdefault(cells, row)
    return replace(table, rows=list(first.values()))


def _sizes_are_the_lesions(ratings: Sequence[Rating]) -> bool:
    """A size that is copied into each of a case's rows would pass for perfect agreement."""
    sizes = [(rating.case, rating.size_mm) for rating in ratings if rating.size_mm is not None]
    return len(sizes) > len(set(sizes)) == len(dict(sizes))


def _layout_notes(
    table: Table, columns: Columns, lexicon: Lexicon, ratings: Sequence[Rating]
) -> Iterator[str]:
    if columns.unused:
        yield f"Columns not used: {some(columns.unused, 10)}."
    if len(columns.readings) > 1:
        readers, sessions = (
            some(list(dict.fromkeys(names)), 10) for names in zip(*columns.readings, strict=True)
        )
        yield f"The headings name these readers: {readers or 'none'}; and sessions: {sessions or 'none'}."
    if blank := sorted(set(table.texts("case")) - {rating.case for rating in ratings}):
        yield f"Left out {count_of(len(blank), 'case')} that nobody rated: {some(blank)}."
    absent = [descriptor.name for descriptor in lexicon.descriptors if not columns.of(descriptor.name)]
    if 0 < len(absent) < len(lexicon.descriptors):
        yield f"The table has no column for {', '.join(absent)}."


class _RatingReader:
    def __init__(self, table: Table, columns: Columns, descriptors: Sequence[Descriptor]) -> None:
        self._table, self._columns = table, columns
        self._names = {role: Names(table, role) for role in ("case", "reader", "session")}
        self._terms = {asked.name: Terms(table, asked, columns.of(asked.name)) for asked in descriptors}
        self._category = Categories(table, columns.of("birads"))
        self._number = Numbers(table, columns.of("likelihood", "difficulty", "size_mm"))
        self._date = Dates(table, columns.of("date"))
        self.descriptors = tuple(terms.descriptor for terms in self._terms.values())

    def __call__(self, row: Row) -> Iterator[Rating]:
        case = self._names["case"].required(row)
        for owner, columns in self._columns.readings.items():
            texts = {role: self._table.text(row, column) for role, column in columns.items()}
            if not any(texts.values()):
                continue  # This reading has not come to this case.
            yield Rating(
                case=case,
                reader=owner.reader or self._name(row, "reader", "r1"),
                session=owner.session or self._name(row, "session", "1"),
                terms={name: terms(row, texts.get(name, "")) for name, terms in self._terms.items()},
                category=self._category(row, columns.get("birads", "")),
                likelihood=self._within(row, columns, "likelihood", 100),
                difficulty=self._difficulty(row, columns),
                time=self._date(row, columns.get("date", "")),
                comment=texts.get("comment", ""),
                size_mm=self._within(row, columns, "size_mm", _LARGEST_MM),
            )

    def _name(self, row: Row, role: str, only: str) -> str:
        if role not in self._table.columns:
            return only
        name = self._names[role].required(row)
        whole = name.removesuffix(".0")  # As pandas writes a whole number.
        return whole if whole.isdecimal() else name

    def _within(self, row: Row, columns: dict[str, str], role: str, most: float) -> float | None:
        if role not in columns:
            return None
        if role == "size_mm":
            row = Row(row.number, [cell.removesuffix("mm").rstrip() for cell in row.cells])
        value = self._number.optional(row, columns[role])
        if value is not None and not 0 <= value <= most:
            raise self._table.error(row, f"the {role} {value:g} is not from 0 to {most}")
        return value

    def _difficulty(self, row: Row, columns: dict[str, str]) -> int | None:
        value = self._number.optional(row, columns["difficulty"]) if "difficulty" in columns else None
        if value is not None and value not in range(1, 6):
            raise self._table.error(row, f"the difficulty {value:g} is not 1, 2, 3, 4 or 5")
        return None if value is None else int(value)
