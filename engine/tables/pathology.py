"""The pathology sheet: a row for each lesion, or for each view of one."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.records import Truth
from sonocadx.engine.tables.clicks import read_spacing
from sonocadx.engine.tables.mapping import SheetMapping, suggest_mapping
from sonocadx.engine.tables.reading import Row
from sonocadx.engine.tables.values import MISSING, Ages, Names, Numbers, folded
from sonocadx.imaging.geometry import Point, Spacing
from sonocadx.imaging.io.deidentify import OLDEST_KEPT

__all__ = ["OLDEST_KEPT", "Entry", "Sheet", "read_mapped", "read_sheet"]

_SIDES = {
    **dict.fromkeys(["l", "lt", "left"], "L"),
    **dict.fromkeys(["r", "rt", "right"], "R"),
    **dict.fromkeys(["b", "both", "bilateral"], ""),
}


class Entry(NamedTuple):
    """One row: a lesion, or one view of it."""

    row: int
    case: str
    patient: str
    truth: Truth
    image: str
    mask: str
    other_masks: list[str]
    centre: Point | None
    spacing: Spacing | None
    side: str = ""
    accession: str = ""
    typed: str = ""
    """The case as the table has it, if its side had to be added."""

    @property
    def name(self) -> str:
        return self.typed or self.case


@dataclass(frozen=True)
class Sheet:
    path: Path = Path()
    entries: list[Entry] = field(default_factory=list)
    truth: dict[str, Truth] = field(default_factory=dict)
    """Of each case, from all its rows."""
    patients: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    credit: str = ""
    identifying: set[str] = field(default_factory=set)
    """The cells of its columns of names, birth dates and hospital numbers."""
    recode: bool = False
    """Whether its cases are themselves such cells, or file names."""


def read_sheet(path: Path) -> Sheet:
    """With the suggested mapping, if that leaves no doubt."""
    return read_mapped(suggest_mapping(path))


def read_mapped(mapping: SheetMapping) -> Sheet:
    mapping.require_settled()
    table, private = mapping.table, mapping.identifying_columns()
    sheet = Sheet(
        table.path,
        notes=_notes(mapping),
        credit=mapping.credit,
        identifying={table.text(row, column) for column in private for row in table.rows},
        recode=mapping.columns["case"]
        in (*private, *map(mapping.columns.get, ("image", "patient", "accession"))),
    )
    first_rows: dict[str, int] = {}
    conflicts = []
    for entry in _one_case_a_side(list(map(_EntryReader(mapping), table.rows))):
        earlier, first = sheet.truth.get(entry.case, Truth()), first_rows.setdefault(entry.case, entry.row)
        patient = sheet.patients.get(entry.case) or entry.patient
        if differing := earlier.conflicts(entry.truth) + ["patient"] * (entry.patient not in ("", patient)):
            cause = f"case '{entry.case}' has another {differing[0]} above, from row {first} on"
            conflicts.append(f"row {entry.row}: {cause}")
        sheet.entries.append(entry)
        sheet.truth[entry.case], sheet.patients[entry.case] = entry.truth.updated(earlier), patient
    if conflicts:
        more = f"; and {len(conflicts) - 20:,} more rows" * (len(conflicts) > 20)
        raise InputError(f"{table.path}, {'; '.join(conflicts[:20])}{more}.")
    return sheet


def _one_case_a_side(entries: list[Entry]) -> list[Entry]:
    """A case with rows for both breasts is two lesions."""
    sided = {(entry.case, entry.side) for entry in entries}
    return [
        entry._replace(case=f"{entry.case} {entry.side}", typed=entry.case)
        if entry.side and sided >= {(entry.case, "L"), (entry.case, "R")}
        else entry
        for entry in entries
    ]


def _notes(mapping: SheetMapping) -> list[str]:
    if mapping.credit and not mapping.remembered:  # A known layout is no surprise to anyone.
        return []
    table, said = mapping.table, mapping.describe()
    unused = [table.heading(key) for key in table.columns if key not in mapping.columns.values()]
    notes = [f"The table was read {'as before, ' * mapping.remembered}with {said}."] * bool(said)
    return notes + [f"Columns that were not used: {', '.join(unused)}."] * bool(unused and not mapping.credit)


class _EntryReader:
    def __init__(self, mapping: SheetMapping) -> None:
        self._mapping, self._table = mapping, mapping.table
        self._case, self._patient = (Names(self._table, self._column(role)) for role in ("case", "patient"))
        self._number = Numbers(self._table, map(self._column, ("x", "y", "spacing")))
        self._years = Ages(self._table, self._column("age"))

    def __call__(self, row: Row) -> Entry:
        table, column = self._table, self._column
        x, y = (self._number.optional(row, column(role)) for role in ("x", "y"))
        if (x is None) != (y is None):
            raise table.error(row, "a centre needs both x and y")
        label = self._mapping.labels.get(folded(table.text(row, column("label"))), Truth().pathology)
        return Entry(
            row.number,
            self._case.required(row),
            self._text(row, "patient") and self._patient(row),
            Truth(label, self._age(row), self._text(row, "histology"), self._text(row, "verification")),
            self._text(row, "image"),
            self._text(row, "mask"),
            [name.strip() for name in self._text(row, "other_masks").split("&") if name],
            None if x is None or y is None else Point(y, x),
            read_spacing(table, row, self._number, column("spacing"), self._mapping.unit_mm),
            self._side(row),
            self._text(row, "accession"),
        )

    def _side(self, row: Row) -> str:
        text = self._text(row, "side")
        sides = {_SIDES[word] for word in re.findall(r"[^\W\d_]+", text.casefold()) if word in _SIDES}
        if text and not sides:
            raise self._table.error(row, f"the side '{text}' is not left, right or both")
        return sides.pop() if len(sides) == 1 else ""

    def _age(self, row: Row) -> float | None:
        age = self._years(row)
        return None if age is None else min(age, OLDEST_KEPT)

    def _column(self, role: str) -> str:
        return self._mapping.columns.get(role, "")

    def _text(self, row: Row, role: str) -> str:
        text = self._table.text(row, self._column(role))
        return "" if text.casefold() in MISSING else text
