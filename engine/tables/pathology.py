"""The pathology sheet has a row for each lesion, or for each view of one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.records import Pathology, Truth
from sonocadx.engine.tables.categories import parse_category
from sonocadx.engine.tables.clicks import read_spacing
from sonocadx.engine.tables.layouts import Layout
from sonocadx.engine.tables.mapping import VARIABLES, SheetMapping, suggest_mapping
from sonocadx.engine.tables.table import Row
from sonocadx.engine.tables.values import Ages, Names, Numbers
from sonocadx.engine.tables.vocabulary import MISSING, folded, is_placeholder
from sonocadx.imaging.geometry import Point, Spacing
from sonocadx.imaging.io.identity import OLDEST_KEPT

__all__ = ["OLDEST_KEPT", "Entry", "Sheet", "read_mapped", "read_sheet"]

_SIDES = {
    **dict.fromkeys(["l", "lt", "left"], "L"),
    **dict.fromkeys(["r", "rt", "right"], "R"),
    **dict.fromkeys(["b", "both", "bilateral"], ""),
}
_MOST_CONFLICTS = 20


class Entry(NamedTuple):
    """An entry is one row: a lesion, or one view of it."""

    row: int
    case: str
    patient: str = ""
    truth: Truth = Truth()
    image: str = ""
    mask: str = ""
    other_masks: Sequence[str] = ()
    centre: Point | None = None
    spacing: Spacing | None = None
    side: str = ""
    accession: str = ""
    variables: Mapping[str, str] = {}
    typed: str = ""
    """This is the case as the table has it, if its side or its site had to be added."""

    @property
    def name(self) -> str:
        return self.typed or self.case


@dataclass(frozen=True)
class Sheet:
    path: Path = Path()
    entries: list[Entry] = field(default_factory=list)
    truth: dict[str, Truth] = field(default_factory=dict)
    """This, `patients` and `variables` give what all the rows of each case say."""
    patients: dict[str, str] = field(default_factory=dict)
    variables: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    layout: Layout = field(default_factory=Layout)
    identifying: set[str] = field(default_factory=set)
    """These are the cells of its columns of names, birth dates and hospital numbers."""
    recode: bool = False
    """This says whether its cases are themselves such cells, or file names."""
    disagreeing: list[str] = field(default_factory=list)
    """These are the rows that give a variable another value than an earlier row of their case."""


def read_sheet(path: Path) -> Sheet:
    """Read a sheet with the suggested mapping, if that leaves no doubt."""
    return read_mapped(suggest_mapping(path))


def read_mapped(mapping: SheetMapping) -> Sheet:
    mapping.require_settled()
    table, private = mapping.table, mapping.identifying_columns()
    naming_people = (*private, *map(mapping.columns.get, ("image", "patient", "accession")))
    sheet = Sheet(
        path=table.path,
        notes=_notes(mapping),
        layout=mapping.layout,
        identifying={table.text(row, column) for column in private for row in table.rows},
        recode=mapping.columns["case"] in naming_people and not mapping.layout.name,
    )
    first_rows: dict[str, int] = {}
    conflicts = []
    for entry in _one_case_a_side(list(map(_EntryReader(mapping), table.rows))):
        first = first_rows.setdefault(entry.case, entry.row)
        if differing := _add(sheet, entry):
            cause = f"case '{entry.case}' has another {differing[0]} above, from row {first} on"
            conflicts.append(f"row {entry.row}: {cause}")
    if len(conflicts) > _MOST_CONFLICTS:
        conflicts[_MOST_CONFLICTS:] = [f"and {len(conflicts) - _MOST_CONFLICTS:,} more rows"]
    if conflicts:
        raise InputError(f"{table.path}, {'; '.join(conflicts)}.")
    return sheet


def _add(sheet: Sheet, entry: Entry) -> list[str]:
    """Add a row to its case, and return what it contradicts."""
    earlier = sheet.truth.get(entry.case, Truth())
    differing = earlier.conflicts(entry.truth)
    sheet.entries.append(entry)
    sheet.truth[entry.case] = entry.truth.updated(earlier)
    sheet.patients[entry.case] = sheet.patients.get(entry.case) or entry.patient
    if entry.patient not in ("", sheet.patients[entry.case]):
        differing.append("patient")
    variables = sheet.variables.setdefault(entry.case, {})
    for name, value in entry.variables.items():
        if folded(variables.setdefault(name, value)) == folded(value):
            continue
        if name == "site":
            differing.append(name)
        elif name == "birads":
            variables[name] = max(variables[name], value)
        sheet.disagreeing.append(f"row {entry.row} ({name})")
    return differing


def _one_case_a_side(entries: list[Entry]) -> list[Entry]:
    """Make two lesions of a case that has rows for both breasts."""
    sided = {(entry.case, entry.side) for entry in entries}
    return [
        entry._replace(case=f"{entry.case} {entry.side}", typed=entry.case)
        if entry.side and sided >= {(entry.case, "L"), (entry.case, "R")}
        else entry
        for entry in entries
    ]


def _notes(mapping: SheetMapping) -> list[str]:
    table, notes = mapping.table, []
    if mapping.layout.name and not mapping.remembered:  # A known layout is no surprise to anyone.
        return sorted(table.notes)
    if said := mapping.describe():
        notes.append(f"The table was read {'as before, ' if mapping.remembered else ''}with {said}.")
    used = {*mapping.columns.values(), *mapping.kept}
    unused = [table.heading(key) for key in table.columns if key not in used]
    if unused and not mapping.layout.name:
        notes.append(f"Columns that were not used: {', '.join(unused)}.")
    return notes + sorted(table.notes)


class _EntryReader:
    def __init__(self, mapping: SheetMapping) -> None:
        self._mapping, self._table = mapping, mapping.table
        self._case, self._patients = (Names(self._table, self._column(role)) for role in ("case", "patient"))
        self._number = Numbers(self._table, map(self._column, ("x", "y", "spacing")))
        self._years = Ages(self._table, self._column("age"))

    def __call__(self, row: Row) -> Entry:
        table, column = self._table, self._column
        x, y = (self._number.optional(row, column(role)) for role in ("x", "y"))
        if (x is None) != (y is None):
            raise table.error(row, "a centre needs both x and y")
        age = self._years(row)
        truth = Truth(
            pathology=self._mapping.labels.get(folded(table.text(row, column("label"))), Pathology.UNKNOWN),
            age=None if age is None else min(age, OLDEST_KEPT),
            histology=self._text(row, "histology"),
            verification=self._text(row, "verification"),
        )
        return Entry(
            row=row.number,
            case=self._case.required(row),
            patient=self._patient(row),
            truth=truth,
            image=self._text(row, "image"),
            mask=self._text(row, "mask"),
            other_masks=[name.strip() for name in self._text(row, "other_masks").split("&") if name],
            centre=None if x is None or y is None else Point(y, x),
            spacing=read_spacing(table, row, self._number, column("spacing"), self._mapping.unit_mm),
            side=self._side(row),
            accession=self._text(row, "accession"),
            variables=self._variables(row),
        )

    def _patient(self, row: Row) -> str:
        text = self._text(row, "patient")
        # In a table, 0 is the first of the patients' numbers.
        if not text or (is_placeholder(text) and not text.isdigit()):
            return ""
        patient, end = self._patients(row), self._mapping.layout.patient_ends_at
        return patient.partition(end)[0] if end else patient

    def _side(self, row: Row) -> str:
        text = self._text(row, "side")
        sides = {_SIDES[word] for word in re.findall(r"[^\W\d_]+", text.casefold()) if word in _SIDES}
        if text and not sides:
            hint = "If the column does not give the breast, pass it over: --column side="
            raise self._table.error(row, f"the side '{text}' is not left, right or both. {hint}''")
        return sides.pop() if len(sides) == 1 else ""

    def _variables(self, row: Row) -> dict[str, str]:
        table = self._table
        variables = {table.heading(column): table.text(row, column) for column in self._mapping.kept}
        variables |= {role: self._text(row, role) for role in VARIABLES if self._column(role)}
        if self._column("birads"):
            category = parse_category(variables["birads"])
            if category is None:
                raise table.error(row, f"'{variables['birads']}' is not a BI-RADS category")
            variables["birads"] = category
        return {
            name: " ".join(text.split()) for name, text in variables.items() if folded(text) not in MISSING
        }

    def _column(self, role: str) -> str:
        return self._mapping.columns.get(role, "")

    def _text(self, row: Row, role: str) -> str:
        text = self._table.text(row, self._column(role))
        return "" if text.casefold() in MISSING else text
